"""Calls that may wait: they keep their operands, show progress, and end when a Python callback or Ctrl-C raises.

cffi releases the GIL for every call. While one waits, the library asks `_gives_up` now and then. That is Python code,
so it runs the pending signal handlers, and whatever those raise is raised again once the call has returned.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import TypeVar

from .native import Native, ffi, lib
from .progress import Activity, Progress
from .session import Handle, Session

T = TypeVar("T")


class Operand:
    def _handle_in(self, session: Session) -> Handle:
        raise NotImplementedError


class _Watch:
    """A thread's outermost call, and those that its callbacks make."""

    failure: BaseException | None = None
    progress: Progress | None = None  # most calls end before anyone asks

    def __init__(self, session: Session, activity: Activity) -> None:
        self.session, self.activity = session, activity

    def draw(self) -> None:
        self.progress = self.progress or Progress(self.activity)
        self.progress.activity = self.activity
        self.progress.draw()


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
    if watch is not None and watch.session.shows_progress:
        watch.draw()
    return watch is not None and watch.failure is not None


_gives_up = callback("bool(void *)", _ask, on_failure=True)


def reporter(ctype: str, wording: Callable[..., str]) -> Native:
    """A progress function for a struct of options. `wording` says in words what its figures mean."""

    def report(_context: Native, *figures: float) -> None:
        if _thread.watch is not None:
            _thread.watch.activity = wording(*figures)

    return callback(ctype, report)


def run(session: Session, work: Callable[[], T], using: Iterable[Operand] = (), activity: Activity = "") -> T:
    """`watched`, for work that may need all the memory that there is."""
    with session.lock:
        session.check()
        session.settle()
        session.drop_spares(only_large=True)
        return watched(session, lambda *_: work(), using, activity)


def watched(session: Session, work: Callable[..., T], arguments: Iterable[object], activity: Activity) -> T:
    """Do work that calls the library and may wait. It gets pointers for the operands among its arguments.

    None of those is freed or changed meanwhile.
    """
    with session.lock:
        session.check()
        session.settle()
        held: list[Handle] = []
        natives = []
        for argument in arguments:
            if isinstance(argument, Operand):
                handle = argument._handle_in(session)
                handle.users += 1
                held.append(handle)
                natives.append(handle.pointer)
            else:
                natives.append(argument)
        outer, calls = _thread.watch, session.calls
        watch = outer or _Watch(session, activity)
        try:
            _thread.watch, session.calls = watch, calls + 1
            if outer is None:
                lib.lattask_watch(_gives_up, ffi.NULL)
            return work(*natives)
        finally:
            _thread.watch, session.calls = outer, calls
            failure, watch.failure = watch.failure, None
            if outer is None:
                lib.lattask_watch(ffi.NULL, ffi.NULL)
                if watch.progress is not None:
                    watch.progress.erase()
            session.let_go(held)
            if failure is not None:
                raise failure from failure.__cause__  # in place of the library's word that it was given up
