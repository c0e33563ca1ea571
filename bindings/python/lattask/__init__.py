"""Lattice QCD on CPUs and GPUs.

    import lattask, numpy
    u = lattask.read_gauge("gauge.0000.ildg")
    m = lattask.Staggered(u, "hisq").operator(mass=0.05)
    x = lattask.solve(m, lattask.point_source(u.lattice))
    pion = lattask.slice_sums(lattask.dot_density(x, x)).real

docs/python.md is the reference.
"""

from ._native import lib as _lib
from ._native import text_of as _text_of
from ._progress import show_progress
from .contractions import dot_density, meson_densities, slice_sums
from .eigenpairs import Eigenpairs, eigensolve
from .errors import ArgumentError, Error, LattaskWarning, NotConverged
from .fields import Field, Space, dot, field, norm2
from .files import read_gauge, read_propagator, write_gauge, write_propagator
from .gauge_fields import FixedGauge, FlowedGauge, Gauge, gauge
from .operators import Operator
from .quarks import Multigrid, Staggered, Wilson
from .runtime import Lattice, Runtime, current_runtime
from .solvers import Solution, Solver, solve
from .sources import (
    corner_wall_source,
    gauge_transform,
    gaussian_smear,
    noise,
    plane_wave,
    point_source,
    sequential_source,
    spin_taste,
    transport,
    wall_source,
)
from .subspaces import Subspace
from .sums import Sum

__version__ = _text_of(_lib.lattask_version())

__all__ = [
    "ArgumentError",
    "Eigenpairs",
    "Error",
    "Field",
    "FixedGauge",
    "FlowedGauge",
    "Gauge",
    "LattaskWarning",
    "Lattice",
    "Multigrid",
    "NotConverged",
    "Operator",
    "Runtime",
    "Solution",
    "Solver",
    "Space",
    "Staggered",
    "Subspace",
    "Sum",
    "Wilson",
    "corner_wall_source",
    "current_runtime",
    "dot",
    "dot_density",
    "eigensolve",
    "field",
    "gauge",
    "gauge_transform",
    "gaussian_smear",
    "meson_densities",
    "noise",
    "norm2",
    "plane_wave",
    "point_source",
    "read_gauge",
    "read_propagator",
    "sequential_source",
    "show_progress",
    "slice_sums",
    "solve",
    "spin_taste",
    "transport",
    "wall_source",
    "write_gauge",
    "write_propagator",
]
