"""Lattice QCD on CPUs and GPUs.

    import lattask
    u = lattask.read_gauge("gauge.0000.ildg")
    c = lattask.pion(u, action="hisq", mass=0.05)["correlators"][0]["values"]

The same from its parts:

    m = lattask.Staggered(u, "hisq").operator(mass=0.05)
    x = lattask.solve(m, lattask.point_source(u.lattice))
    pion = lattask.slice_sums(lattask.dot_density(x, x)).real

docs/python.md is the reference.
"""

from ._core.native import LIBRARY_FOLDER as _LIBRARY_FOLDER
from ._core.native import lib as _lib
from ._core.native import text_of as _text_of
from ._core.progress import show_progress
from .actions import Action, GaugeAction
from .campaigns import Campaign, run
from .commands import condensate, convert, eigen, fix, flow, generate, hadrons, info, lma, loops, pion, report, smear
from .contractions import dot_density, meson_densities, slice_sums
from .dynamics import Chain, Integrator, Trajectory, kinetic_energy, momenta
from .eigenpairs import Eigenpairs, eigensolve
from .errors import ArgumentError, Error, LattaskWarning, NotConverged, Unfinished
from .fields import Field, Space, dot, field, norm2
from .files import read_gauge, read_propagator, write_gauge, write_propagator
from .gauge_fields import FixedGauge, FlowedGauge, Gauge, gauge
from .operators import Operator
from .propagators import Propagator
from .quarks import Multigrid, Staggered, Wilson
from .reports import Report
from .results import Results, StepResults, read_results
from .rhmc import Pseudofermion, QuarkAction, Rational, hisq_force, pseudofermions, rational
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
from .steps import StepKind, step
from .subspaces import Subspace
from .sums import Sum

__version__ = _text_of(_lib.lattask_version())


def get_include() -> str:
    """The folder of the C headers, with which plug-ins for this lattask are compiled."""
    return str(_LIBRARY_FOLDER.parent / "include")


__all__ = [
    "Action",
    "ArgumentError",
    "Campaign",
    "Chain",
    "Eigenpairs",
    "Error",
    "Field",
    "FixedGauge",
    "FlowedGauge",
    "Gauge",
    "GaugeAction",
    "Integrator",
    "LattaskWarning",
    "Lattice",
    "Multigrid",
    "NotConverged",
    "Operator",
    "Propagator",
    "Pseudofermion",
    "QuarkAction",
    "Rational",
    "Report",
    "Results",
    "Runtime",
    "Solution",
    "Solver",
    "Space",
    "Staggered",
    "StepKind",
    "StepResults",
    "Subspace",
    "Sum",
    "Trajectory",
    "Unfinished",
    "Wilson",
    "condensate",
    "convert",
    "corner_wall_source",
    "current_runtime",
    "dot",
    "dot_density",
    "eigen",
    "eigensolve",
    "field",
    "fix",
    "flow",
    "gauge",
    "gauge_transform",
    "gaussian_smear",
    "generate",
    "get_include",
    "hadrons",
    "hisq_force",
    "info",
    "kinetic_energy",
    "lma",
    "loops",
    "meson_densities",
    "momenta",
    "noise",
    "norm2",
    "pion",
    "plane_wave",
    "point_source",
    "pseudofermions",
    "rational",
    "read_gauge",
    "read_propagator",
    "read_results",
    "report",
    "run",
    "sequential_source",
    "show_progress",
    "slice_sums",
    "smear",
    "solve",
    "spin_taste",
    "step",
    "transport",
    "wall_source",
    "write_gauge",
    "write_propagator",
]
