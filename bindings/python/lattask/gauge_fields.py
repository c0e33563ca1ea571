"""Gauge fields: their observables, and the fields that smearing, the flow, gauge fixing and updates make of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

import numpy
from numpy.typing import NDArray

from ._core import calls
from ._core.native import choice, defaults, described, ffi, lib, options, real, require, whole, wholes
from ._core.resource import call
from ._fields import smoothing
from ._fields.arrays import Array, Form, Precision
from .errors import ArgumentError, NotConverged
from .fields import Field, field
from .runtime import Lattice
from .sums import measured

Made = TypeVar("Made", bound="Gauge")
Boundary: TypeAlias = Literal["antiperiodic", "periodic"]
Condition: TypeAlias = Literal["landau", "coulomb"]

_FLOW, _FIX = defaults("lattask_flow_options"), defaults("lattask_fix_options")


def steps_of(path: str | Sequence[int]) -> list[int]:
    """The library's numbers for a path such as "xtXT", whose capitals go backwards."""
    if not isinstance(path, str):
        return wholes("path", path)
    if set(path) - set("xyztXYZT"):
        raise ArgumentError(f"the path is {path!r}, but its steps must be x, y, z or t, or backwards X, Y, Z or T")
    return [("xyzt".index(step.lower()) + lib.LATTASK_X) * (1 if step.islower() else -1) for step in path]


class Gauge(Field):
    """A field of links, which start as unit matrices. Its array has the shape (t, z, y, x, 4, 3, 3).

    The directions are x, y, z and t. Methods such as `smeared` give a new field, and leave this one as it is.
    docs/conventions.md defines the quantities.
    """

    def __init__(self, lattice: Lattice, *, precision: Precision = "double") -> None:
        self._begin(require("lattice", lattice, Lattice))
        self._form = self._form_in(precision)
        arguments = lattice._address, choice("precision", precision, "lattask_precision")
        self._create(lib.lattask_gauge_create, *arguments, free=lib.lattask_field_free)

    @staticmethod
    def _form_in(precision: Precision) -> Form:
        return Form("links", "both", precision, 4)

    def _copy_as(self, kind: type[Made]) -> Made:
        with self._session.lock, self.copy() as copy:
            return kind._of(self._lattice, copy._stored)

    def matrices(self) -> Field:
        """The links as a batch of four site matrices, which have arithmetic. `assign` takes such a field back."""
        return self._converted(self._form._replace(kind="matrix"))

    def plaquettes(self) -> tuple[float, float]:
        """The spatial and the temporal plaquette."""
        spatial, temporal = measured(self, 2, lib.lattask_plaquette).tolist()
        return spatial, temporal

    def plaquette(self) -> float:
        """The mean of Re Tr / 3 over all plaquettes."""
        return sum(self.plaquettes()) / 2

    def link_trace(self) -> float:
        return float(measured(self, 1, lib.lattask_link_trace)[0])

    def polyakov_loop(self) -> complex:
        return complex(*measured(self, 2, lib.lattask_polyakov_loop))

    def topology(self, *, five_loop: bool = False) -> dict[str, Any]:
        """The "energy" density and the topological "charge", and the arrays "energy_by_slice" and "charge_by_slice"."""
        strength = lib.LATTASK_FIVE_LOOP if five_loop else lib.LATTASK_CLOVER_LEAF
        values = measured(self, 2 + 2 * self._lattice.dims[3], lib.lattask_topology_by_slice, strength)
        energy, charge = values[:2].tolist()
        return {"energy": energy, "charge": charge, "energy_by_slice": values[2::2], "charge_by_slice": values[3::2]}

    def su3_distance(self) -> float:
        """The largest distance of a link from SU(3)."""
        return float(measured(self, 2, lib.lattask_su3_distance, 1.0)[0])

    def theta(self, condition: Condition) -> float:
        """How far it is from Landau or Coulomb gauge."""
        chosen = choice("condition", condition, "lattask_gauge_condition")
        return float(measured(self, 3, lib.lattask_gauge_theta, chosen)[1])

    def loop(self, path: str | Sequence[int]) -> complex:
        """The mean of Tr / 3 round a closed path, whose capitals go backwards: "xtXT" is a plaquette."""
        steps = steps_of(path)
        return complex(*measured(self, 2, lib.lattask_loop_trace, len(steps), ffi.new("int[]", steps)))

    def wilson_loops(self, r_max: int, t_max: int) -> NDArray[numpy.float64]:
        """The planar loops of r spatial by t temporal steps, at [r - 1, t - 1]."""
        sizes = whole("r_max", r_max), whole("t_max", t_max)
        loops = numpy.empty(numpy.clip(sizes, 1, max(self._lattice.dims)))  # the library refuses any other
        values = ffi.from_buffer("double[]", loops)
        call(self._lattice, lib.lattask_wilson_loops, self, *sizes, values, activity="measuring Wilson loops")
        return loops

    def action_loops(self) -> dict[str, float]:
        """The "plaquette", "rectangle" and "parallelogram" of improved gauge actions."""
        loops = ffi.new("double[3]")
        call(self._lattice, lib.lattask_action_loops, self, loops, activity="measuring loops")
        return dict(zip(("plaquette", "rectangle", "parallelogram"), loops, strict=True))

    def reunitarized(self) -> Gauge:
        """With each link made SU(3) from its first two rows, as `read_gauge` does."""
        made = self._copy_as(Gauge)
        call(self._lattice, lib.lattask_reunitarize, made)
        return made

    def unitarized(self, *, special: bool = False) -> Gauge:
        """With each link V replaced by the nearest unitary matrix, V (V†V)^(-1/2), or if `special` by one in SU(3)."""
        made = Gauge(self._lattice, precision=self.precision)
        chosen = options("lattask_unitarize_options", special=special)
        call(self._lattice, lib.lattask_unitarize, made, self, chosen, ffi.NULL)
        return made.wait()

    def smeared(
        self,
        method: Literal["stout", "overimproved", "ape", "hyp"],
        steps: int = 1,
        *,
        dims: Literal[3, 4] = 4,
        rho: float | None = None,
        epsilon: float | None = None,
        alpha: float | Sequence[float] | None = None,
        project: Literal["polar", "maxtrace"] | None = None,
    ) -> Gauge:
        """After so many steps of smearing. Each method has the defaults of `lattask smear`.

        Args:
            dims: 3 neither changes nor uses the time links.
            rho: of "stout" and "overimproved".
            epsilon: of "overimproved".
            alpha: one for "ape"; for "hyp" one for each level, the outermost first.
            project: of "ape" and "hyp".
        """
        chosen = smoothing.smear_options(method, dims, alpha, project, rho=rho, epsilon=epsilon)
        made = self._copy_as(Gauge)
        smoothing.smear(made, chosen, whole("steps", steps))
        return made

    def flowed(
        self,
        time: float,
        *,
        action: Literal["wilson", "symanzik"] = _FLOW.action,
        dt: float = _FLOW.dt,
        adaptive: float = _FLOW.tolerance,
        stop_at: float = _FLOW.stop_at,
        reference: float = _FLOW.reference,
        observe: Callable[[float, Gauge], object] | None = None,
    ) -> FlowedGauge:
        """After the gradient flow to that time, with the scales t0 and w0.

        Args:
            dt: the step; with `adaptive`, the first.
            adaptive: unless 0, the most that a step's estimated error may be.
            stop_at: unless 0, it ends where t²E reaches this.
            reference: the value that defines t0 and w0.
            observe: is called with the time and a copy of the field, at the start and after each step.
        """
        chosen = options(
            "lattask_flow_options",
            time=time,
            action=action,
            dt=dt,
            tolerance=real("adaptive", adaptive),
            stop_at=stop_at,
            reference=reference,
        )
        made = self._copy_as(FlowedGauge)
        report = smoothing.flow(made, chosen, observe and (lambda now: observe(now, made.copy())))
        made.time, made.steps, made.t0, made.w0 = report.time, report.steps, report.t0, report.w0
        return made

    def fixed(
        self,
        condition: Condition,
        *,
        tolerance: float = _FIX.tolerance,
        max_iterations: int = _FIX.max_iterations,
        omega: float = _FIX.omega,
    ) -> FixedGauge:
        """In Landau or Coulomb gauge, with theta below `tolerance` on every time slice, or else `NotConverged`.

        `omega` is a fixed over-relaxation parameter; with 0 it rises as the sweeps go on.
        """
        progress = calls.reporter("void(void *, int, double)", "fixing the gauge: sweep {}, theta {:.1e}".format)
        chosen = options(
            "lattask_fix_options",
            condition=condition,
            tolerance=tolerance,
            max_iterations=max_iterations,
            omega=omega,
            progress=progress,
        )
        made, report = self._copy_as(FixedGauge), ffi.new("lattask_fix_report *")
        made.transformation = Field(self._lattice, "matrix")
        call(
            self._lattice, lib.lattask_gauge_fix, made, chosen, made.transformation, report, activity="fixing the gauge"
        )
        made.report = described(report[0])
        if not report.converged:
            raise NotConverged(f"theta is {report.worst_slice_theta:.2e} after {report.iterations} sweeps", made)
        return made

    def moved(self, momenta: Field, step: float) -> Gauge:
        """exp(step P) U, for momenta P or a force."""
        made = Gauge(self._lattice)
        call(self._lattice, lib.lattask_move_links, made, self, real("step", step), require("momenta", momenta, Field))
        return made

    def updated(self, beta: float, count: int = 1, *, seed: int = 1, first: int = 0) -> Gauge:
        """After so many updates of the quenched Markov chain: a heat-bath sweep and four of over-relaxation each.

        Random numbers depend on the seed and the update's number, which starts at `first`. To go on with a chain, pass
        the number of updates that it has had.
        """
        made, total = self._copy_as(Gauge), whole("count", count)
        settings = real("beta", beta), whole("seed", seed, "uint64_t")
        start = whole("first", first, "uint32_t")
        whole("the last update's number", start + max(total - 1, 0), "uint32_t")

        def update(number: int) -> None:
            call(self._lattice, lib.lattask_chain_update, made, *settings, start + number)

        smoothing.repeat(made, update, total, "update")
        return made


class FlowedGauge(Gauge):
    """What `Gauge.flowed` gives. `t0` and `w0` are NaN where the flow has not reached them."""

    time: float
    steps: int
    t0: float
    w0: float


class FixedGauge(Gauge):
    """What `Gauge.fixed` gives.

    Attributes:
        transformation: the site matrices that `gauge_transform` takes, to bring other fields into this gauge.
        report: the "iterations", "functional", "theta", "worst_slice_theta", "theta_start" and "converged".
    """

    transformation: Field
    report: dict[str, Any]


Field._links_class = Gauge


def gauge(
    links: Array,
    *,
    precision: Precision = "double",
    lattice: Lattice | None = None,
    origin: Sequence[int] | None = None,
) -> Gauge:
    """A gauge field with exactly these links, from an array of shape (t, z, y, x, 4, 3, 3) on the host or a GPU.

    With a `lattice` and an `origin`, the array is this rank's block, which starts at that x, y, z and t.
    """
    return require("links", field(links, "links", precision=precision, lattice=lattice, origin=origin), Gauge)
