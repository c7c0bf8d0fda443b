"""Decides what a submission can see, and starts the kernels that run submissions."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from forestlab.paths import COURSE, PACKAGE
from forestlab.publish.errors import CourseError
from forestlab.publish.execute.kernels import KernelLauncher
from forestlab.publish.export.lab_files import PACKAGE_DATA
from forestlab.publish.grading.rubric import Rubric

SCRATCH_BYTES = 256 * 2**20
_SYSTEM_PATHS = [
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"),
]
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    # Each further arena would take 64 MB of the address space limit.
    "MALLOC_ARENA_MAX": "1",
}
_NO_SANDBOX = (
    "To run the submissions with all of your own permissions, pass --no-sandbox."
)
_SELF_TEST = """import json, os, pathlib, sys
from forestlab.publish.grading.namespaces import enter_sandbox
os.chdir(sys.argv[2])
enter_sandbox(json.loads(sys.argv[1]), pathlib.Path.cwd())
import psutil"""


@dataclass(frozen=True)
class Sandbox:
    """The outer sandbox holds the fork server, and an inner one each kernel."""

    outer_command: list[str]
    inner_command: list[str]
    environment: dict[str, str]


def find_bubblewrap() -> Path:
    if program := shutil.which("bwrap"):
        return Path(program).resolve()
    raise CourseError(
        "Submissions run under bubblewrap, and `bwrap` is not on PATH. It needs Linux: "
        "install it with `sudo apt install bubblewrap` or `sudo dnf install "
        f"bubblewrap`. {_NO_SANDBOX}"
    )


def create_sandbox(
    run_directory: Path, private_paths: Iterable[Path], bushfire_file: Path | None
) -> Sandbox:
    """Build the bubblewrap commands, and verify that they work on this machine.

    Parameters
    ----------
    run_directory : Path
        Holds each kernel's input files and sockets. A kernel sees only its own.
    private_paths : iterable of Path
        Hidden even if they lie inside a system or Python directory.
    bushfire_file : Path or None
        Made readable for `load_bushfires`.
    """
    bubblewrap = find_bubblewrap()
    mounts = _list_mounts(private_paths, bubblewrap)
    environment = _ENVIRONMENT | {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "FORESTLAB_DATA": "/run/data",
    }
    outer = [str(bubblewrap), "--unshare-net", "--tmpfs", "/tmp", *mounts]
    outer += ["--bind", "/proc", "/proc", "--dev", "/dev", "--chdir", "/"]
    outer += ["--dir", str(run_directory.parent)]
    outer += ["--bind", str(run_directory), str(run_directory)]
    inner = [str(bubblewrap), "--unshare-all", "--unshare-user", "--disable-userns"]
    inner += ["--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    for directory in ("/tmp", "/dev/shm"):
        inner += ["--size", str(SCRATCH_BYTES), "--tmpfs", directory]
    inner += ["--remount-ro", "/dev", *mounts]
    if bushfire_file:
        target = f"/run/data/{bushfire_file.name}"
        copy = bushfire_file.copy_into(run_directory)
        copy.chmod(0o444)
        inner += ["--ro-bind", str(copy), target]
    if os.getuid() == 0:
        # A kernel switches to the user `nobody`, who must reach its directories.
        run_directory.chmod(0o711)
        outer += ["--cap-add", "ALL"]
    sandbox = Sandbox(outer, inner, environment)
    _verify_sandbox(sandbox, mkdtemp(dir=run_directory))
    return sandbox


def create_launcher(
    rubrics: list[Rubric], run_directory: Path, sandbox: Sandbox | None
) -> KernelLauncher:
    """Create a launcher whose kernels share the imports of the labs in `rubrics`."""
    names = sorted({name for rubric in rubrics for name in rubric.package_names})
    return KernelLauncher(
        {module for rubric in rubrics for module in rubric.modules},
        server_command=[
            *(sandbox.outer_command if sandbox else []),
            *[sys.executable, "-P", "-m", f"{__package__}.kernel_server"],
            json.dumps([names, sandbox.inner_command if sandbox else []]),
        ],
        environment=sandbox.environment if sandbox else os.environ | _ENVIRONMENT,
        socket_root=run_directory,
    )


def _list_mounts(private_paths: Iterable[Path], bubblewrap: Path) -> list[str]:
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), PACKAGE]
    visible = {*map(Path, _SYSTEM_PATHS), *prefixes, *(p.resolve() for p in prefixes)}
    # An installed wheel holds the whole course, with its solutions.
    private = {path.resolve() for path in [*private_paths, COURSE]}
    hidden = {
        directory / path.relative_to(directory.resolve())
        for directory in visible
        for path in private
        if path.is_relative_to(directory.resolve()) and path.exists()
    }
    visible |= {bubblewrap, *(COURSE / name for name in PACKAGE_DATA)}
    mounts = []
    # Sorting puts a directory before what is mounted inside it.
    for path in sorted(visible | hidden):
        # bubblewrap would create the parents of a private directory as private.
        mounts += ["--dir", str(path.parent)]
        if path not in hidden:
            mounts += ["--ro-bind-try", str(path), str(path)]
        elif path.is_dir():
            mounts += ["--tmpfs", str(path)]
        else:
            mounts += ["--ro-bind", os.devnull, str(path)]
    for path in filter(Path.is_dir, hidden):
        mounts += ["--remount-ro", str(path)]
    link = Path(sys.executable)
    while link.is_symlink():
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(map(link.is_relative_to, visible)):
            mounts += ["--symlink", str(link.resolve()), str(link)]
    return mounts


def _verify_sandbox(sandbox: Sandbox, directory: str) -> None:
    result = subprocess.run(
        [
            *[*sandbox.outer_command, sys.executable, "-P", "-c", _SELF_TEST],
            *[json.dumps(sandbox.inner_command), directory],
        ],
        env=sandbox.environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        lines = result.stderr.splitlines() or [f"exit status {result.returncode}"]
        reason = next((line for line in lines if line.startswith("bwrap")), lines[-1])
        raise CourseError(
            f"The sandbox could not start: {reason}\nIt needs bubblewrap 0.8 and Linux "
            "5.14 or later, with nested user namespaces allowed: see docs/grading.md. "
            f"{_NO_SANDBOX}"
        )
