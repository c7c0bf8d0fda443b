"""Reads the course's text files, with errors that give the file and line."""

from pathlib import Path

import yaml

from forestlab.publish.errors import CourseError


def read_text(root: Path, path: str) -> str:
    try:
        return (root / path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CourseError(f"{path}:{line}: not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise CourseError(f"{path}: cannot be read: {error.strerror}.") from None


def read_yaml(root: Path, path: str) -> tuple[dict[str, object], yaml.Node]:
    """Return the file's mapping, and its syntax tree, which has the lines."""
    text = read_text(root, path)
    try:
        data, tree = yaml.safe_load(text), yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CourseError(
            f"{path}:{line}: not valid YAML: {error.problem}. Indent with spaces, not "
            "tabs, and put quotes around a value that contains a colon."
        ) from None
    except (ValueError, yaml.YAMLError) as error:
        raise CourseError(f"{path}: not valid YAML: {error}.") from None
    if tree is None or not isinstance(data, dict):
        raise CourseError(f"{path}:1: must be a table of `name: value` entries.")
    lines: dict[tuple[str, ...], int] = {}
    for keys, _, line in list_entries(tree):
        # YAML would keep the last value, and drop the other without a message.
        if keys in lines:
            raise CourseError(
                f"{path}:{line}: `{keys[-1]}` is already set on line {lines[keys]}. "
                "Keep one, or start a new entry with `- `."
            )
        lines[keys] = line
    return data, tree


def list_entries(
    node: yaml.Node, parents: tuple[str, ...] = ()
) -> list[tuple[tuple[str, ...], str, int]]:
    """List every key as written, repeats included: its path, scalar value and line."""
    entries = []
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            entries += list_entries(item, (*parents, str(index)))
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            key_path = (*parents, str(key.value))
            scalar = value.value if isinstance(value, yaml.ScalarNode) else ""
            entries.append((key_path, scalar, key.start_mark.line + 1))
            entries += list_entries(value, key_path)
    return entries
