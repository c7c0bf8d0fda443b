"""The one kind of failure that is shown as a message, without a traceback."""


class CourseError(Exception):
    """A mistake in the course's sources or settings. The message names its location."""
