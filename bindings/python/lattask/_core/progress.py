"""The line on stderr that says what a long call is doing."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Callable
from typing import TypeAlias

from .native import require

Activity: TypeAlias = str | Callable[[], str]

_QUIET_SECONDS, _TERMINAL_SECONDS, _LOG_SECONDS = 2.0, 1.0, 15.0
_is_shown = True


def show_progress(shown: bool) -> bool:
    """Choose whether calls that last longer than two seconds say on stderr what they do. Returns the earlier choice."""
    global _is_shown
    before, _is_shown = _is_shown, require("shown", shown, bool)
    return before


class Progress:
    """It is redrawn in place on a terminal, and otherwise written anew at longer intervals."""

    def __init__(self, activity: Activity) -> None:
        self.activity = activity
        self._started = time.monotonic()
        self._due = self._started + _QUIET_SECONDS
        self._is_drawn = False

    def draw(self) -> None:
        """Does nothing unless it is due."""
        now = time.monotonic()
        if now < self._due or not _is_shown or not self.activity or sys.stderr is None:
            return
        line = f"[{now - self._started:.0f} s] {self.activity() if callable(self.activity) else self.activity}"
        with contextlib.suppress(OSError, ValueError):  # the work can do without it
            self._is_drawn = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
            self._due = now + (_TERMINAL_SECONDS if self._is_drawn else _LOG_SECONDS)
            columns = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
            sys.stderr.write(f"\r{line[:columns]}\033[K" if self._is_drawn else f"lattask: {line}\n")
            sys.stderr.flush()

    def erase(self) -> None:
        if self._is_drawn:
            with contextlib.suppress(OSError, ValueError):
                print("\r\033[K", end="", file=sys.stderr, flush=True)
