"""What the executor is given, and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from forestlab.publish.execute.kernels import PYTHON_KERNEL


@dataclass(frozen=True)
class Step:
    """Code to run as one cell."""

    code: str
    line: int = 1  # where `code` starts in the job's file
    description: str = "the cell"
    allow_errors: bool = False
    # The page's cell that gets the outputs. Other steps are kept out of `In` and `Out`.
    cell_index: int | None = None


@dataclass(frozen=True)
class Job:
    """Steps to run in one fresh kernel."""

    name: str  # the cache keeps the latest result for each name
    path: str  # of the source file, relative to the course's root
    steps: list[Step]
    # The first in which no file or module is missing is used. None is a temporary one.
    working_directories: list[Path | None]
    timeout: int = -1  # seconds for each step, or -1
    kernel_name: str = PYTHON_KERNEL
    use_cache: bool = True


@dataclass(frozen=True)
class StepResult:
    outputs: list[NotebookNode]
    files: list[str]  # the absolute paths of the project files that it used


@dataclass(frozen=True)
class JobResult:
    steps: list[StepResult]
    working_directory: str
    metadata: dict[str, object] = field(default_factory=dict)  # for the notebook
