"""Which pages' solutions are released, by the setting `forestlab_solutions`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from forestlab.publish.errors import CourseError


@dataclass(frozen=True)
class Release:
    is_open: bool
    opens: datetime | None = None

    @property
    def notice(self) -> str:
        """What a page says in place of a solution."""
        if self.opens is None:
            return "The solution opens when your instructor releases it."
        when = self.opens
        return f"The solution opens on {when.day} {when:%B %Y at %H:%M} ({when:%Z})."


def resolve_releases(
    setting: object, lab_numbers: Mapping[str, int | None]
) -> dict[str, Release]:
    """Return each page's state now. A page that a table omits is withheld.

    `lab_numbers` has every page by name, with the number that the site shows for it.
    """
    if setting in ("open", "withheld"):
        return dict.fromkeys(lab_numbers, Release(setting == "open"))
    if not isinstance(setting, dict):
        raise CourseError(
            f"_config.yml: forestlab_solutions is {setting!r}. Set it to open, "
            "withheld, or a table such as {1: open, 2: 2027-03-01T09:00:00+11:00}."
        )
    table: dict[str, Release] = {}
    for key, value in setting.items():
        name = _find_page(str(key), lab_numbers)
        if name in table:
            raise CourseError(
                f"_config.yml: forestlab_solutions names {name} twice. Keep one."
            )
        table[name] = _parse_release(value, key)
    return {name: table.get(name, Release(is_open=False)) for name in lab_numbers}


def _find_page(key: str, lab_numbers: Mapping[str, int | None]) -> str:
    if key.isdecimal():
        names = [
            name
            for name, number in lab_numbers.items()
            if number == int(key) or re.match(rf"labs/0*{int(key)}(?!\d)", name)
        ]
    else:
        names = [name for name in lab_numbers if name in (key, f"labs/{key}")]
    if len(names) == 1:
        return names[0]
    if names:
        raise CourseError(
            f"_config.yml: in forestlab_solutions, {key} could be "
            f"{' or '.join(names)}, as the labs' numbers differ from their files'. "
            "Write the file's name."
        )
    stems = [PurePosixPath(name).name for name, n in lab_numbers.items() if n]
    raise CourseError(
        f"_config.yml: forestlab_solutions names an unknown lab, {key!r}. "
        f"Use a lab's number, or one of {', '.join(stems)}."
    )


def _parse_release(value: object, key: object) -> Release:
    if value in ("open", "withheld"):
        return Release(value == "open")
    clock, _, zone = str(value).rpartition(" ")
    try:
        if zone[:1].isalpha():
            local = datetime.fromisoformat(clock)
            if local.tzinfo:
                raise ValueError("two time zones")
            opens = local.replace(tzinfo=ZoneInfo(zone))
        else:
            opens = datetime.fromisoformat(str(value))
        if opens.tzinfo is None:
            raise ValueError("no time zone")
    except ValueError, KeyError, OSError:
        raise CourseError(
            f"_config.yml: forestlab_solutions gives lab {key} the value "
            f"{str(value)!r}. Use open, withheld, or a date and time with its zone: "
            "2027-03-01 09:00 Australia/Melbourne, or 2027-03-01T09:00:00+11:00."
        ) from None
    return Release(opens <= datetime.now(UTC), opens)
