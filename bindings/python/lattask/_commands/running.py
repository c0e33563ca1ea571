"""Runs a command within this process: on a field and its runtime, or on files with a runtime of its own."""

from __future__ import annotations

import atexit
import contextlib
import inspect
import os
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from .. import runtime
from .._core import calls, lifetime, mpi
from .._core.native import Native, characters, ffi, is_own
from .._core.progress import Progress
from ..eigenpairs import Eigenpairs
from ..errors import ArgumentError, Error, LattaskWarning, NotConverged, Unfinished
from ..gauge_fields import Gauge
from ..reports import Report, with_arrays
from .host import decoded, host
from .options import as_keywords

_POLLING_SECONDS, _PATIENCE_SECONDS = 0.1, 10.0
_WRONG_USAGE = 2
_BY_INTERRUPT, _AT_LIMIT, _AT_EXIT = (ffi.new("char[]", why) for why in (b"by Ctrl-C", b"at time_limit", b"at exit"))


class _Thread(threading.local):
    warn: Callable[[str], None] | None = None  # within a step, which stores its warnings
    is_loading = False  # a workflow's Python file


thread = _Thread()


class Call:
    """Keeps all that the command borrows, for as long as anything can still run it."""

    def __init__(self, words: Sequence[str], wording: Callable[[str], str] = as_keywords, **members: object) -> None:
        self.command, self.wording = words[0], wording
        self._words = [characters("an option", word) for word in words]
        self._members = {"word_count": len(words), "words": ffi.new("char *[]", self._words), **members}
        self._request = ffi.new("lattask_host_request *", self._members)
        self._pointer = ffi.gc(host.lattask_host_open(self._request), host.lattask_host_close)
        self.gauge_left, self.modes_left = ffi.new("lattask_field **"), ffi.new("lattask_eigenpairs **")
        self.owners: object = None
        self.answer: dict[str, Any] = {}
        self._warnings: list[tuple[str, str]] = []

    def run(self) -> None:
        self.answer = decoded(host.lattask_host_run(self._pointer, self.gauge_left, self.modes_left))

    @property
    def has_used_a_gpu(self) -> bool:
        return bool(self.answer["report"] and self.answer["report"]["run"]["devices"]["gpu"])

    def stop(self, reason: Native) -> None:
        host.lattask_host_stop(self._pointer, reason)

    def activity(self) -> str:
        news = decoded(host.lattask_host_news(self._pointer))
        self._warnings += news["warnings"]
        return str(news["activity"])

    def pass_warnings_on(self) -> None:
        self.activity()
        while self._warnings:
            subject, text = self._warnings.pop(0)
            if thread.warn is not None:
                thread.warn(text)
            else:
                warnings.warn(self.wording(f"{subject}: {text}"), LattaskWarning, stacklevel=_depth_of_user())

    def conclude(self, report: Report) -> Report:
        self.pass_warnings_on()
        report.update(with_arrays(self.answer["report"] or {}))
        message = self.wording(self.answer["message"])
        if self.answer["status"] == 0:
            return report
        if self.answer["status"] == _WRONG_USAGE:
            raise ArgumentError(message)
        if self.answer["report"] is None:
            raise Error(message, "command")
        raise Unfinished(message, report) if self.command == "run" else NotConverged(message, report)


def _depth_of_user() -> int:
    depth, frame = 0, inspect.currentframe()
    while frame is not None and is_own(frame.f_globals.get("__package__") or ""):
        depth, frame = depth + 1, frame.f_back
    return depth


def run_on_field(words: Sequence[str], gauge: Gauge, modes: Eigenpairs | None) -> Report:
    lattice, report = gauge.lattice, Report()
    begun: list[Call] = []

    def work() -> None:
        lent = {"runtime": lattice.runtime._pointer, "gauge": gauge._pointer}
        call = Call(words, **lent, modes=ffi.NULL if modes is None else modes._pointer)
        begun.append(call)
        try:
            call.run()
        finally:  # a Ctrl-C may come as the call returns
            if call.gauge_left[0] != ffi.NULL:
                report._gauge = Gauge._adopt(lattice, call.gauge_left[0])
            if call.modes_left[0] != ffi.NULL:
                report._eigenpairs = Eigenpairs._adopt(lattice, call.modes_left[0])

    if modes is not None and modes.lattice != lattice:
        raise ArgumentError("the eigenpairs are of another lattice or runtime than the gauge field")
    calls.run(gauge._session, work, [gauge] if modes is None else [gauge, modes], lambda: begun[0].activity())
    return begun[0].conclude(report)


_CAMPAIGNS_TURN, _OTHERS_TURN = threading.Lock(), threading.Lock()
_running: dict[threading.Thread, Call] = {}


def _turns(command: str, has_ranks: bool) -> list[threading.Lock]:
    """HDF5 serves one campaign at a time, and a command's ranks are those of the whole process."""
    if has_ranks:
        return [_CAMPAIGNS_TURN, _OTHERS_TURN]
    return [_CAMPAIGNS_TURN if command == "run" else _OTHERS_TURN]


def run_on_files(
    words: Sequence[str],
    communicator: Any = None,  # noqa: ANN401
    seconds: float | None = None,
    wording: Callable[[str], str] = as_keywords,
    owners: object = None,
    **members: object,
) -> Report:
    """On a thread, so that this one can take signals and show progress.

    `seconds` is a time limit, and `owners` keep alive what the request's `members` point to.
    """
    if runtime._thread.lent is not None:
        raise RuntimeError("within a step, commands take fields: read_gauge() gives one")
    if thread.is_loading:
        raise RuntimeError('a file cannot run commands while a workflow loads it: guard them by __name__ == "__main__"')
    if lifetime._obstacle:
        raise Error(lifetime._obstacle, "device")
    if communicator is not None:
        members["communicator"] = mpi.address_of(communicator)
    call = Call(words, wording, **members)
    has_begun, is_given_up, has_ended = threading.Event(), threading.Event(), threading.Event()
    call.owners = owners, communicator

    def work() -> None:
        try:
            with contextlib.ExitStack() as held:
                for turn in _turns(call.command, communicator is not None):
                    held.enter_context(turn)
                has_begun.set()
                if communicator is not None or not is_given_up.is_set():  # other ranks may be waiting for this one
                    call.run()
                    lifetime._has_used_a_gpu |= call.has_used_a_gpu
        finally:
            del _running[worker]
            has_ended.set()

    worker = threading.Thread(target=work, name="lattask command", daemon=True)
    progress, started = Progress(call.activity), time.monotonic()
    try:
        _running[worker] = call
        worker.start()
        while not has_ended.wait(_POLLING_SECONDS):
            call.pass_warnings_on()
            if communicator is None or communicator.rank == 0:
                progress.draw()
            if seconds is not None and time.monotonic() - started > seconds:
                call.stop(_AT_LIMIT)
    except BaseException:
        call.stop(_BY_INTERRUPT)
        is_given_up.set()
        if has_begun.is_set():
            has_ended.wait()  # which a second Ctrl-C cuts short
        raise
    finally:
        progress.erase()
    if communicator is not None:
        call.answer = communicator.bcast(call.answer)
    return call.conclude(Report())


@atexit.register
def _stop_all() -> None:
    for worker, call in list(_running.items()):
        call.stop(_AT_EXIT)
        if worker.is_alive():
            worker.join(_PATIENCE_SECONDS)


def _forget_all() -> None:
    """A forked child has none of the command's threads."""
    if _running:
        lifetime._obstacle = "lattask cannot be used in a process that was forked while a command ran"
    _running.clear()


os.register_at_fork(after_in_child=_forget_all)
