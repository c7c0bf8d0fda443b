"""Copies the installed course, and merges a later release into such a copy.

Each release is a commit that holds its files unchanged, whose parent is the release
before. git then has the common ancestor that a merge needs. Only the standard library
is imported, so that a release installed with `--no-deps` can do this.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from forestlab.paths import COURSE, PACKAGE
from forestlab.publish.errors import CourseError
from forestlab.publish.export.course_files import list_course_files, list_package_files
from forestlab.publish.export.git import GitError, run_git

_RELEASE_SUBJECT = "Import an unchanged release of Forestlab"
_RELEASE_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Forestlab"), ("EMAIL", ""))
}


def create_course(output_directory: Path) -> None:
    """Write the course as a new git repository."""
    if output_directory.exists() and (
        output_directory.is_file() or any(output_directory.iterdir())
    ):
        raise CourseError(
            f"{output_directory} is not an empty directory. Name a new one."
        )
    _copy_release(output_directory)
    print(f"Wrote the course to {output_directory}. Build it there with `make book`.")
    if not shutil.which("git"):
        print("git is not installed, so this copy cannot merge later releases.")
        return
    run_git(output_directory, "init", "--initial-branch=main")
    run_git(output_directory, "reset", _commit_release(output_directory, parent=""))


def upgrade_course(root: Path, base: str = "") -> None:
    """Merge the installed release into the copy in `root`.

    `base` is a commit that holds an unchanged release. The default is the last import.
    """
    root = root.resolve()
    if root == COURSE:
        raise CourseError(
            "this is the course's own `forestlab` command. Run the later release's "
            "(see Upgrade in docs/instructing.md)."
        )
    if not ((root / ".git").exists() and (root / "_config.yml").is_file()):
        raise CourseError(
            f"{root} needs both .git and _config.yml. Run this in the course's "
            "repository, or name that with --course."
        )
    if run_git(root, "status", "--porcelain", "--untracked-files=no"):
        raise CourseError(f"{root} has uncommitted changes. Commit them first.")
    last_import = run_git(
        root, "rev-list", "-1", f"--grep=^{_RELEASE_SUBJECT}$", "HEAD"
    )
    if not (base := base or last_import.strip()):
        raise CourseError(
            f"{root} has no commit from `forestlab new`. In a clone of Forestlab, use "
            "`git pull`. Otherwise, name a commit of an unchanged release with --base."
        )
    commit = _commit_release(root, parent=base)
    if not run_git(root, "diff", "--name-only", base, commit, "--"):
        print(f"{root} already has this release.")
        return
    try:
        run_git(root, "merge", "--message=Upgrade Forestlab", commit)
    except GitError:
        if conflicts := run_git(root, "diff", "--name-only", "--diff-filter=U"):
            raise CourseError(
                f"you and the release have both changed:\n{conflicts}Resolve these, "
                "then run `git commit -a`. To give up, run `git merge --abort`."
            ) from None
        raise
    print(f"Merged the release into {root}. Run `make book`.")


def _copy_release(output_directory: Path) -> None:
    package = list_package_files(PACKAGE)
    files = {f"src/forestlab/{path}": file for path, file in package.items()}
    for path, file in (list_course_files(COURSE) | files).items():
        (output_directory / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, output_directory / path)


def _commit_release(root: Path, parent: str) -> str:
    """Add a commit to the repository, leaving its branches, index and files alone."""
    git_directory = run_git(root, "rev-parse", "--absolute-git-dir").rstrip("\n")
    with TemporaryDirectory() as name:
        work_tree = Path(name, "release")
        _copy_release(work_tree)
        environment = _RELEASE_AUTHOR | {
            "GIT_DIR": git_directory,
            "GIT_WORK_TREE": str(work_tree),
            "GIT_INDEX_FILE": str(Path(name, "index")),
        }
        run_git(work_tree, "add", "--all", "--force", environment=environment)
        tree = run_git(work_tree, "write-tree", environment=environment).strip()
        arguments = [tree, "-m", _RELEASE_SUBJECT, *(["-p", parent] if parent else [])]
        return run_git(
            work_tree, "commit-tree", *arguments, environment=environment
        ).strip()
