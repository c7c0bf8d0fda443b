"""A setting is honoured or refused, and never ignored."""

import pytest

from forestlab.publish.errors import CourseError
from forestlab.publish.source.course import load_course
from forestlab.publish.source.settings import load_settings
from tests.support import write_course


def load_config(directory, text):
    (directory / "_config.yml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return load_settings(directory)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\nexecute:\n  timout: 5", ":3: .*Did you mean `execute.timeout`"),
        (
            "launch_buttons:\n  thebe: true",
            ":2: .*does not support `launch_buttons.thebe`",
        ),
        ("html:\n  comments:\n    hypothesis: true", ":3: .*does not support"),
        ("titel: A", ":1: .*does not support"),
        ("execute:\n  timeout: long", ":2: execute.timeout"),
        ("execute:\n  execute_notebooks: sometimes", ":2: execute.execute_notebooks"),
        ("parse:\n  myst_enable_extensions: [nonsense]", "nonsense"),
        ("parse:\n  myst_nonsense: true", "nonsense"),
        ("title: A\nhtml:\n\tbaseurl: x", ":3: not valid YAML"),
        ("title: A\ntitle: B", ":2: `title` is already set"),
        ("", ":1: must be a table"),
    ],
)
def test_bad_setting_is_an_error(tmp_path, text, message):
    with pytest.raises(CourseError, match=rf"^_config\.yml.*{message}"):
        load_config(tmp_path, text)


def test_parse_and_execute_settings_are_read(tmp_path):
    settings = load_config(
        tmp_path,
        "copyright: 2027\nlaunch_buttons: {thebe: false}\n"
        "parse: {myst_dmath_allow_digits: true, myst_enable_extensions: [deflist]}\n"
        "execute: {timeout: -1, allow_errors: true}",
    )
    assert settings.markdown.dmath_allow_digits
    assert settings.markdown.enable_extensions == {"deflist"}
    assert settings.notebook.execution_timeout == -1
    assert settings.notebook.execution_allow_errors


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("\t- file: a", ":4: not valid YAML"),
        ("- file:", ":4: `file` is ''"),
        ("- file: ./a", ":4: .*such as a"),
        ("- file: a\n- file: missing", ":5: there is no page missing"),
        ("- glob: labs/*.md", ":4: no page matches"),
        ("- file: a\n- file: a", "multiple times"),
        ("- a", "entry"),
        ("- file: a\n  file: b", ":5: `file` is already set"),
    ],
)
def test_bad_contents_are_an_error(tmp_path, entries, message):
    write_course(tmp_path, {"a": "# A"})
    (tmp_path / "_toc.yml").write_text(
        f"format: jb-book\nroot: home\nchapters:\n{entries}"
    )
    with pytest.raises(CourseError, match=rf"^_toc\.yml.*{message}"):
        load_course(tmp_path)


def test_globs_suffixes_and_sections_give_the_reading_order(tmp_path):
    write_course(
        tmp_path, dict.fromkeys(["labs/2", "labs/1", "a", "b", "draft"], "# T")
    )
    entries = "- file: b.md\n  sections: [{file: a}]\n- glob: labs/*"
    (tmp_path / "_toc.yml").write_text(
        f"format: jb-book\nroot: home\nchapters:\n{entries}"
    )
    assert list(load_course(tmp_path).pages) == ["home", "b", "a", "labs/1", "labs/2"]
