"""Starts the library's runtimes, and sees that each is stopped: by its owner, after its death, or at exit."""

from __future__ import annotations

import atexit
import os
import threading
import weakref

from ..errors import Error
from .native import Native, check, ffi, lib
from .session import Session

_TIDYING_SECONDS, _PATIENCE_SECONDS = 0.2, 10.0

lock = threading.RLock()
_owners: dict[Session, weakref.ref[object]] = {}
_loans: weakref.WeakSet[Session] = weakref.WeakSet()
_obstacle = ""  # why no runtime can start
_has_used_a_gpu = False


def start(owner: object, options: Native) -> Session:
    global _has_used_a_gpu
    if _obstacle:
        raise Error(_obstacle, "device")
    with lock:
        for session, earlier_owner in list(_owners.items()):
            if earlier_owner() is None:  # its workers would stand in for those that are asked for
                stop(session)
        place = ffi.new("lattask_runtime **")
        try:
            check(lib.lattask_start(options, place))
        finally:  # a Ctrl-C may come as the call returns
            if place[0] != ffi.NULL:
                session = Session(place[0])
                _owners[session] = weakref.ref(owner)
        _has_used_a_gpu |= lib.lattask_runtime_describe(session.runtime).gpus > 0
        threading.Thread(target=_tidy, args=(session,), name="lattask", daemon=True).start()
        return session


def borrow(runtime: Native) -> Session:
    """A session for this thread alone, on a runtime that C code owns."""
    session = Session(runtime, only_thread=threading.get_ident())
    _loans.add(session)
    return session


def stop(session: Session, drops_work: bool = False) -> None:
    if session not in _owners:
        return
    with session.lock:
        if session.calls > 0:
            raise RuntimeError("a runtime cannot be closed from within one of its own calls")
        if drops_work:
            _interrupt(session)
        session.conclude()
        session.end("the runtime has been closed")
        if session in _owners:
            try:
                lib.lattask_stop(session.runtime)
            finally:
                del _owners[session]


def _interrupt(session: Session) -> None:
    """Ranks must stay in step, so theirs go on."""
    if not session.obstacle and lib.lattask_runtime_describe(session.runtime).ranks == 1:
        lib.lattask_interrupt(session.runtime)


def _tidy(session: Session) -> None:
    """Free what has died since the last call, in case no other follows."""
    pause = threading.Event()
    while not pause.wait(_TIDYING_SECONDS) and (owner := _owners.get(session)) is not None:
        with session.lock:
            session.settle()
            session.drop_spares()
            if owner() is None:
                stop(session)


@atexit.register
def _stop_all() -> None:
    """A daemon thread may be in a call, which the interrupt ends. One that is stuck keeps its runtime."""
    global _obstacle
    _obstacle = "Python is exiting"
    for session in reversed(list(_owners)):
        if session.calls > 0:
            _interrupt(session)
        if session.lock.acquire(timeout=_PATIENCE_SECONDS):
            try:
                stop(session, drops_work=True)
            finally:
                session.lock.release()


def _forget_all() -> None:
    """A forked child has none of StarPU's threads, and any lock may have been taken."""
    global _obstacle, lock
    if _has_used_a_gpu or _owners or any(not loan.obstacle for loan in _loans):
        _obstacle = (
            "lattask cannot be used in a process that was forked after a runtime had started: "
            'start processes by multiprocessing.get_context("spawn")'
        )
    if _has_used_a_gpu:
        lib.forking_skip_exit_handlers()
    lock = threading.RLock()
    for session in [*_owners, *_loans]:
        session.obstacle = session.obstacle or _obstacle
        session.lock = threading.RLock()
    _owners.clear()


os.register_at_fork(after_in_child=_forget_all)
