"""Lets Python code on one of a campaign's own threads use what the campaign owns."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from . import _lifetime, runtime
from ._native import Native
from .runtime import Lattice, Runtime


@contextlib.contextmanager
def lend(native_runtime: Native, native_lattice: Native) -> Iterator[Lattice]:
    """Within the block they are this thread's current runtime, and its lattice of those extents.

    `Gauge._borrow` and `Eigenpairs._borrow` add the campaign's products. When the block ends, all that was made or
    borrowed on that runtime is closed.
    """
    session, outer = _lifetime.borrow(native_runtime), runtime._thread.lent
    try:
        runtime._thread.lent = Runtime._of(session)
        yield Lattice._lent(runtime._thread.lent, native_lattice)
        session.conclude()
    finally:
        runtime._thread.lent = outer
        with session.lock:
            session.end("the campaign's step that this belonged to has ended")
