"""The exceptions and the warning."""

from __future__ import annotations

from typing import Any


class Error(Exception):
    """A failure of the library. `status` names its kind, such as "format", "checksum", "numeric" or "memory"."""

    def __init__(self, message: str, status: str = "numeric") -> None:
        super().__init__(message)
        self.status = status


class ArgumentError(Error, ValueError):
    """A value out of range, operands that do not match, or an object that has been closed."""

    def __init__(self, message: str, status: str = "argument") -> None:
        super().__init__(message, status)


class NotConverged(Error):
    """An iteration fell short of its tolerance. `result` is what it has reached."""

    def __init__(self, message: str, result: Any = None) -> None:  # noqa: ANN401
        super().__init__(message)
        self.result = result


class Unfinished(Error):
    """Some of a campaign's configurations have failed, or are left for the next run. `result` is the run's report."""

    def __init__(self, message: str, result: Any = None) -> None:  # noqa: ANN401
        super().__init__(message, "campaign")
        self.result = result


class LattaskWarning(UserWarning):
    """Something that the library has changed, ignored, or could not verify."""
