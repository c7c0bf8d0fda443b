"""The outcome of grading, for a lab and for a student."""

from dataclasses import dataclass, field

from forestlab.checks import Verdict
from forestlab.publish.source.page import Exercise


@dataclass(frozen=True)
class CellFailure:
    number: int
    label: str  # of the exercise that the cell answers, if any
    first_line: str
    reason: str  # completes a sentence about the cell
    is_limit: bool  # it timed out, crashed or ran out of memory


@dataclass
class LabResult:
    # By exercise label. A student may read these.
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    failures: list[CellFailure] = field(default_factory=list)
    # For the instructor alone.
    private_verdicts: dict[str, Verdict] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def get_status(self, label: str) -> str:
        if not self.private_verdicts.get(label, True):
            return "wrong"
        return self.verdicts[label].status


@dataclass
class StudentResult:
    student: str
    lms_id: str = ""
    labs: dict[str, LabResult] = field(default_factory=dict)  # by the lab's stem
    file_names: dict[str, str] = field(default_factory=dict)  # by the lab's stem
    written_answers: dict[str, str] = field(default_factory=dict)  # by label
    problems: list[str] = field(default_factory=list)  # why a lab was not graded
    # The instructor must act before the total is final.
    is_pending: bool = False

    @property
    def status(self) -> str:
        notes = [
            f"{stem}: {note}" for stem, lab in self.labs.items() for note in lab.notes
        ]
        return "; ".join([*self.problems, *notes]) or "ok"

    def get_points(self, exercise: Exercise) -> float:
        is_right = any(
            exercise.label in lab.verdicts and lab.get_status(exercise.label) == "right"
            for lab in self.labs.values()
        )
        return exercise.points if is_right else 0

    def sum_points(self, exercises: list[Exercise], *, optional: bool = False) -> float:
        return sum(self.get_points(e) for e in exercises if e.is_optional == optional)


def sum_possible_points(exercises: list[Exercise], *, optional: bool = False) -> float:
    return sum(
        e.points for e in exercises if e.is_checked and e.is_optional == optional
    )


def format_points(points: float) -> str:
    return f"{round(points, 4):.10g}"
