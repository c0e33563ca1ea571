"""Lets Python code that the library calls use what the library owns: a field, or all that a campaign has."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from .. import runtime
from .._core import lifetime
from .._core.native import Native, check, ffi, lib
from ..fields import Field
from ..runtime import Lattice, Runtime

T = TypeVar("T")
Lent = TypeVar("Lent", bound=Field)

_POLLING_SECONDS = 0.1


def lend_field(kind: type[Lent], lattice: Lattice, native: Native, use: Callable[[Lent], object]) -> None:
    """Show the function a field that it cannot change. If it keeps that, or a combination of it, that gets a copy."""
    session, field = lattice._session, kind._borrow(lattice, native)
    handle, model = field._stored, field._like(field._form)
    try:
        use(field)
    finally:
        handle.pointer = ffi.NULL
        del field
        session.settle()
        if handle.users > 1:
            session.replace(handle, model._allocate())
            check(lib.lattask_field_copy(handle.pointer, native))


@contextlib.contextmanager
def lend(native_runtime: Native, native_lattice: Native) -> Iterator[Lattice]:
    """Within the block they are this thread's current runtime, and its lattice of those extents.

    `Gauge._borrow` and `Eigenpairs._borrow` add the campaign's products. When the block ends, all that was made or
    borrowed on that runtime is closed.
    """
    session, outer = lifetime.borrow(native_runtime), runtime._thread.lent
    try:
        runtime._thread.lent = Runtime._of(session)
        yield Lattice._lent(runtime._thread.lent, native_lattice)
        session.conclude()
    finally:
        runtime._thread.lent = outer
        with session.lock:
            session.end("the campaign's step that this belonged to has ended")


def until_stopped(native_runtime: Native, work: Callable[[], T]) -> T:
    """Raises KeyboardInterrupt within the work if its campaign is stopped, as Ctrl-C would on the main thread."""
    worker, has_ended = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        while not has_ended.wait(_POLLING_SECONDS):
            if lib.lattask_is_interrupted(native_runtime):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(KeyboardInterrupt))
                return

    watcher = threading.Thread(target=watch, name="lattask step", daemon=True)
    try:
        watcher.start()
        found = work()
    finally:
        has_ended.set()
        watcher.join()  # so that nothing is raised later
    if lib.lattask_is_interrupted(native_runtime):  # the work may have caught it, and be incomplete
        raise KeyboardInterrupt
    return found
