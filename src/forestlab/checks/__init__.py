"""Feedback on a student's answer. Imports nothing heavier than numpy."""

from forestlab.checks.runner import check
from forestlab.checks.verdict import Verdict

__all__ = ["Verdict", "check"]
