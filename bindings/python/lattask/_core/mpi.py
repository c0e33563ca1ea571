"""mpi4py's communicators as the library takes them."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from typing import Any, Protocol

from ..errors import ArgumentError, Error
from .native import LIBRARY_FOLDER, Native, ffi


class Communicator(Protocol):
    """One of mpi4py's, for type checkers, which may not have that."""

    def Get_rank(self) -> int: ...


def _mpi_of(library: object) -> int | None:
    """Tells one MPI from another, by where a function of it lies."""
    function = getattr(ctypes.CDLL(str(library)), "PMPI_Comm_rank", None)
    return function and ctypes.cast(function, ctypes.c_void_p).value


def address_of(communicator: object) -> Native:
    mpi: Any = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(communicator, mpi.Intracomm):
        raise TypeError(f"communicator must be an Intracomm of mpi4py, not {type(communicator).__name__}")
    own = _mpi_of(LIBRARY_FOLDER / "liblattask_python.so")
    if own is None:
        raise Error("this build of lattask has no MPI: install it from its source, where MPI is found", "argument")
    if own != _mpi_of(mpi.__file__):
        raise Error("mpi4py and lattask use different MPI libraries: build both with the same", "argument")
    if communicator == mpi.COMM_NULL or not mpi.Is_initialized() or mpi.Is_finalized():
        raise ArgumentError("the communicator has been freed, or MPI is not running")
    return ffi.cast("void *", mpi._addressof(communicator))


def before_finalize(action: Callable[[], None]) -> None:
    """For a program that calls MPI.Finalize() itself, which begins by deleting the attributes of COMM_SELF."""
    mpi: Any = sys.modules["mpi4py.MPI"]
    mpi.COMM_SELF.Set_attr(mpi.Comm.Create_keyval(delete_fn=lambda *_: action()), True)
