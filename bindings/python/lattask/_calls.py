"""Calls that may wait: they keep their operands, show progress, and end when a Python callback or Ctrl-C raises.

cffi releases the GIL for every call. While one waits, the library asks `_gives_up` now and then. That is Python code,
so it runs the pending signal handlers, and whatever those raise is raised again once the call has returned.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Protocol, TypeAlias, TypeVar

from ._native import Native, ffi, lib, require
from ._session import Handle, Session

T = TypeVar("T")
Activity: TypeAlias = str | Callable[[], str]

_QUIET_SECONDS, _TERMINAL_SECONDS, _LOG_SECONDS = 2.0, 1.0, 15.0
_shows_progress = True


def show_progress(shown: bool) -> bool:
    """Choose whether calls that last longer than two seconds say on stderr what they do. Returns the earlier choice."""
    global _shows_progress
    before, _shows_progress = _shows_progress, require("shown", shown, bool)
    return before


class Operand(Protocol):
    def _handle_in(self, session: Session) -> Handle: ...


class _Watch:
    """A thread's outermost call, and those that its callbacks make."""

    def __init__(self, session: Session, activity: Activity) -> None:
        self.session, self.activity = session, activity
        self.failure: BaseException | None = None
        self.started = time.monotonic()
        self.due = self.started + _QUIET_SECONDS
        self.is_drawn = False

    def draw(self) -> None:
        now = time.monotonic()
        if now < self.due or not _shows_progress or not self.activity or sys.stderr is None:
            return
        if self.session.only_thread is not None or lib.lattask_runtime_describe(self.session.runtime).rank > 0:
            return
        line = f"[{now - self.started:.0f} s] {self.activity() if callable(self.activity) else self.activity}"
        with contextlib.suppress(OSError, ValueError):  # the work can do without its progress
            self.is_drawn = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
            self.due = now + (_TERMINAL_SECONDS if self.is_drawn else _LOG_SECONDS)
            columns = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
            sys.stderr.write(f"\r{line[:columns]}\033[K" if self.is_drawn else f"lattask: {line}\n")
            sys.stderr.flush()

    def erase(self) -> None:
        if self.is_drawn:
            with contextlib.suppress(OSError, ValueError):
                print("\r\033[K", end="", file=sys.stderr, flush=True)


class _Thread(threading.local):
    watch: _Watch | None = None


_thread = _Thread()


def _keep_failure(_kind: type[BaseException], failure: BaseException, trace: TracebackType | None) -> None:
    if _thread.watch is not None and _thread.watch.failure is None:
        _thread.watch.failure = failure.with_traceback(trace)


def callback(ctype: str, function: Callable[..., object], on_failure: int | None = None) -> Native:
    """A C function for use within `run`. Where it raises, it returns `on_failure`, and `run` raises in the end."""
    return ffi.callback(ctype, function, on_failure, _keep_failure)


def _ask(_context: Native) -> bool:
    watch = _thread.watch
    if watch is None:
        return False
    try:
        watch.session.is_asked = True
        watch.draw()
    finally:
        watch.session.is_asked = False
    return watch.failure is not None


_gives_up = callback("bool(void *)", _ask, on_failure=True)


def reporter(ctype: str, wording: Callable[..., str]) -> Native:
    """A progress function for a struct of options. `wording` gets its arguments but the first, and says what goes on."""

    def report(_context: Native, *figures: float) -> None:
        if _thread.watch is not None:
            _thread.watch.activity = wording(*figures)

    return callback(ctype, report)


def run(session: Session, work: Callable[[], T], using: Iterable[Operand] = (), activity: Activity = "") -> T:
    """Do work that calls the library and may wait. Nothing that it is `using` is freed or changed meanwhile."""
    with session.lock:
        session.check()
        session.settle()
        held: list[Handle] = []
        for operand in using:
            handle = operand._handle_in(session)
            handle.users += 1
            held.append(handle)
        outer, calls = _thread.watch, session.calls
        watch = outer or _Watch(session, activity)
        try:
            _thread.watch, session.calls = watch, calls + 1
            if outer is None:
                lib.lattask_watch(_gives_up, ffi.NULL)
            return work()
        finally:
            _thread.watch, session.calls = outer, calls
            failure, watch.failure = watch.failure, None
            if outer is None:
                lib.lattask_watch(ffi.NULL, ffi.NULL)
                watch.erase()
            session.let_go(held)
            if failure is not None:
                raise failure from failure.__cause__  # in place of the library's word that it was given up
