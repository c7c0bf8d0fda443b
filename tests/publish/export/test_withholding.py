"""A search of the real course's whole site, with its zip, for withheld text."""

import gzip
import html
import json
import re
import shutil

from forestlab.publish.source.course import load_course
from forestlab.publish.source.page import get_info
from tests.sample_course import configure, contents
from tests.support import build

MIN_WORD_COUNT = 9  # so that nothing else says the line by chance


def normalize_words(text):
    return " ".join(re.findall(r"\w+", text))


def extract_words(path, content):
    if re.search(r"\.(wasm|whl|webp|woff2|ttf|zip)$|python_stdlib", path):
        return ""
    if path.endswith(".pf_fragment"):
        content = gzip.decompress(content)
    text = content.decode(errors="replace")
    if path.endswith(".ipynb"):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    if path.endswith(".html"):
        text = html.unescape(re.sub(r"</?(span|code|em|strong)\b[^>]*>", "", text))
    return normalize_words(text)


def list_solution_lines(page):
    cells = [c for c in page.select_cells("text", "code") if get_info(c).in_solution]
    # A role is replaced by its value, so it ends the text that can be searched for.
    parts = (part for c in cells for part in re.split(r"\n|\{[\w:]+\}`.*?`", c.source))
    lines = set(map(normalize_words, parts))
    return {line for line in lines if len(line.split()) >= MIN_WORD_COUNT}


def test_no_output_holds_a_line_of_a_withheld_solution(site, tmp_path):
    """`site` has filled the execution cache, so this build runs no code."""
    root = site.parents[1]
    course = load_course(root)
    first, *others = course.labs
    config_file = shutil.copy(root / "_config.yml", tmp_path)
    configure(tmp_path, {str(first.name): "open"})
    result = build(root, "--config", config_file, "--path-output", tmp_path)
    assert result.returncode == 0, result.stdout

    files = contents(tmp_path / "_build/html")
    texts = {path: extract_words(path, content) for path, content in files.items()}
    released = list_solution_lines(first)
    # The search does find solutions where they are meant to be.
    zipped = (
        f"downloads/forestlab-notebooks.zip/forestlab-notebooks/solutions/{first.stem}"
    )
    for path in (f"{first.name}.html", f"{zipped}.ipynb"):
        assert sum(line in texts[path] for line in released) > len(released) / 3

    public_pages = (
        p if p not in others else p.remove_solutions() for p in course.pages.values()
    )
    public = normalize_words(" ".join(c.source for p in public_pages for c in p.cells))
    secrets = {
        s for page in others for s in list_solution_lines(page) if s not in public
    }
    assert len(secrets) > 10 * len(others)
    assert not [(path, s) for path, text in texts.items() for s in secrets if s in text]
