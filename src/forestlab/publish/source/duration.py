"""Estimates how long a lab takes."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from nbformat import NotebookNode

from forestlab.publish.source.page import Page, get_info

WORDS_PER_MINUTE = 130


@dataclass(frozen=True)
class Duration:
    reading_minutes: int
    core_exercise_minutes: int
    optional_minutes: int

    @property
    def core_minutes(self) -> int:
        return self.reading_minutes + self.core_exercise_minutes


def estimate_duration(page: Page) -> Duration:
    """Add up the text outside exercises and the quiz, and each `:minutes:`."""
    lesson = (cell for cell in page.select_cells("text") if not get_info(cell).label)
    exercises = page.exercises.values()
    return Duration(
        math.ceil(count_words(lesson) / WORDS_PER_MINUTE),
        sum(exercise.minutes for exercise in exercises if not exercise.is_optional),
        sum(exercise.minutes for exercise in exercises if exercise.is_optional),
    )


def count_words(cells: Iterable[NotebookNode]) -> int:
    words = (word for cell in cells for word in cell.source.split())
    return sum(bool(re.search(r"\w", word)) for word in words)
