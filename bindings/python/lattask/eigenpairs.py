"""The lowest eigenvalues of a hermitian operator, and their vectors."""

from __future__ import annotations

import os
from typing import Literal

import numpy
from numpy.typing import NDArray

from ._core import calls
from ._core.native import FilePath, Native, characters, defaults, ffi, file_name, lib, options, require, whole
from ._core.resource import Resource, call
from ._core.session import Handle
from .errors import NotConverged
from .operators import Operator
from .runtime import Lattice
from .subspaces import Subspace

_USUAL = defaults("lattask_eigen_options")


class Eigenpairs(Resource):
    """What `eigensolve` finds. A `Solver` deflates with them.

    Attributes:
        values: ascending, each as often as its multiplicity.
        residuals: |A v - λ v|, recomputed in double precision.
        converged: how many meet the tolerance.
    """

    values: NDArray[numpy.float64]
    residuals: NDArray[numpy.float64]
    converged: int

    def __init__(self) -> None:
        raise TypeError("eigenpairs come from eigensolve() or Eigenpairs.load()")

    def _take(self, handle: Handle) -> None:
        super()._take(handle)
        info = lib.lattask_eigenpairs_describe(handle.pointer)
        self.values, self.residuals = (numpy.array(ffi.unpack(a, info.count)) for a in (info.values, info.residuals))
        self.converged = info.converged

    @classmethod
    def _adopt(cls, lattice: Lattice, pointer: Native) -> Eigenpairs:
        """Take over those that have been found on this lattice."""
        with lattice._session.lock:
            lattice._session.check()
            made = cls._blank(lattice)
            made._take(lattice._session.own(pointer, lib.lattask_eigenpairs_free))
            return made

    @classmethod
    def load(cls, path: FilePath, operator: Operator) -> Eigenpairs:
        """From a file, which is refused unless they are the operator's, or those of it plus a constant."""
        made = cls._blank(require("operator", operator, Operator).lattice)
        free, activity = lib.lattask_eigenpairs_free, f"reading {os.fsdecode(path)}"
        made._create(lib.lattask_eigenpairs_read, file_name(path), operator, free=free, activity=activity)
        return made

    def save(self, path: FilePath, info: str | None = None) -> None:
        """Write a SciDAC file, in which `info` says in words what the operator is."""
        arguments = self, file_name(path), characters("info", info)
        call(self._lattice, lib.lattask_eigenpairs_write, *arguments, activity=f"writing {os.fsdecode(path)}")

    @property
    def vectors(self) -> Subspace:
        """Orthonormal, in the order of the values."""
        with self._session.lock:
            pairs, made = self._handle_in(self._session), Subspace._blank(self._lattice)
            made._take(self._session.own(lib.lattask_eigenpairs_vectors(pairs.pointer), lambda _: None, [pairs]))
            made._is_read_only = True
            made._describe()
            return made

    def __len__(self) -> int:
        return len(self.values)

    def _summary(self) -> str:
        return f"{len(self)} from {self.values[0]:.6g} to {self.values[-1]:.6g}"


def eigensolve(
    operator: Operator,
    count: int,
    *,
    tolerance: float = _USUAL.tolerance,
    precision: Literal["double", "single"] = _USUAL.precision,
    max_restarts: int = _USUAL.max_restarts,
) -> Eigenpairs:
    """Find the `count` lowest eigenpairs of a hermitian operator, or else raise `NotConverged`.

    `tolerance` is on |A v - λ v|; with 0 it suits the precision of the vectors.
    """
    progress = calls.reporter("void(void *, int64_t, int)", "eigensolver: {} products, {} converged".format)
    chosen = options(
        "lattask_eigen_options", tolerance=tolerance, precision=precision, max_restarts=max_restarts, progress=progress
    )
    made = Eigenpairs._blank(require("operator", operator, Operator).lattice)
    arguments = operator, whole("count", count), chosen
    made._create(lib.lattask_eigensolve, *arguments, free=lib.lattask_eigenpairs_free, activity="eigensolver")
    if made.converged < len(made):
        raise NotConverged(f"only {made.converged} of {len(made)} eigenpairs have converged", made)
    return made
