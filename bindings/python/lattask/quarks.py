"""Staggered and Wilson quarks on a gauge field. docs/conventions.md defines their operators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._core import calls
from ._core.native import Native, choice, defaults, described, ffi, fill, items, lib, options, real, require
from ._core.resource import Resource, call
from ._core.session import Handle
from ._fields.arrays import Parity
from .errors import ArgumentError
from .fields import Field
from .gauge_fields import Boundary, Gauge
from .operators import Operator

_STAGGERED, _WILSON = defaults("lattask_staggered_options"), defaults("lattask_wilson_options")


def _across(x: Field) -> Field:
    """Zeros on the sites that a hop from x reaches."""
    other: Parity = "both" if require("x", x, Field).parity == "both" else "odd" if x.parity == "even" else "even"
    return Field(x.lattice, x.kind, other, precision=x.precision, batch=x.batch)


def _dirac_operator(function: Native, quarks: Resource, *arguments: object) -> Operator:
    made = Operator._blank(quarks.lattice)._make(function, quarks, *arguments, lowest="half")
    made._only_submits = True
    return made


class Staggered(Resource):
    """The fat and long links of a staggered action, built from a gauge field as it is now.

    Args:
        action: "naive", "asqtad" or "hisq".
        u0: asqtad's tadpole factor.
        naik_epsilon: HISQ's correction to the Naik term.
        time_boundary: "antiperiodic" or "periodic".
        twist: angles along x, y and z, in units of π.
        link_reals: 18, 13 or 12 are stored of each long link; 0 is as suits the action.
    """

    def __init__(
        self,
        links: Gauge,
        action: Literal["naive", "asqtad", "hisq"] = _STAGGERED.action,
        *,
        u0: float = _STAGGERED.u0,
        naik_epsilon: float = _STAGGERED.naik_epsilon,
        time_boundary: Boundary = _STAGGERED.time_boundary,
        twist: Sequence[float] = _STAGGERED.twist,
        link_reals: int = _STAGGERED.link_reals,
    ) -> None:
        self._begin(require("links", links, Gauge).lattice)
        chosen = options(
            "lattask_staggered_options",
            action=action,
            u0=u0,
            naik_epsilon=naik_epsilon,
            time_boundary=time_boundary,
            twist=twist,
            link_reals=link_reals,
        )
        self._action: str = action
        self._precision = links.precision
        self._create(lib.lattask_staggered_create, links, chosen, free=lib.lattask_staggered_free)

    @classmethod
    def from_links(cls, fat: Gauge, long: Gauge | None = None) -> Staggered:
        """From links of your own, which include the phases, the boundary's sign and their weights."""
        made = cls._blank(require("fat", fat, Gauge).lattice)
        made._action, made._precision = "given", fat.precision
        naik = ffi.NULL if long is None else require("long", long, Gauge)
        made._create(lib.lattask_staggered_adopt, fat, naik, ffi.NULL, free=lib.lattask_staggered_free)
        return made

    def links(self) -> tuple[Gauge, Gauge]:
        """The fat and the long links, as `from_links` takes them."""
        fat, long = (Gauge(self._lattice, precision=self._precision) for _ in range(2))
        call(self._lattice, lib.lattask_staggered_extract, self, fat, long)
        return fat, long

    def hop(self, x: Field) -> Field:
        """D x, which for a vector of one parity is on the other."""
        made = _across(x)
        call(self._lattice, lib.lattask_staggered_apply, self, made, 1.0, x, 0.0, ffi.NULL)
        return made

    def operator(self, mass: float, parity: Parity = "both") -> Operator:
        """M = 2 mass + D. On one parity it is the positive 4 mass² - D², and the mass may be zero."""
        arguments = real("mass", mass), choice("parity", parity, "lattask_parity")
        made = _dirac_operator(lib.lattask_staggered_operator, self, *arguments)
        made._has_positive_half = True
        return made

    def _summary(self) -> str:
        return f"{self._action} links"


class Wilson(Resource):
    """Wilson or clover quarks on a gauge field as it is now, with the operator M = A - kappa D.

    Args:
        csw: the clover term's coefficient; with 0, A is 1.
        time_boundary: "antiperiodic" or "periodic".
        twist: angles along x, y and z, in units of π.
        link_reals: 12 for links within 1e-10 of SU(3), or 18 for those within 1e-4.
    """

    def __init__(
        self,
        links: Gauge,
        kappa: float,
        *,
        csw: float = _WILSON.csw,
        time_boundary: Boundary = _WILSON.time_boundary,
        twist: Sequence[float] = _WILSON.twist,
        link_reals: int = _WILSON.link_reals,
    ) -> None:
        self._begin(require("links", links, Gauge).lattice)
        self._options = options(
            "lattask_wilson_options",
            kappa=real("kappa", kappa),
            csw=csw,
            time_boundary=time_boundary,
            twist=twist,
            link_reals=link_reals,
        )
        self._create(lib.lattask_wilson_create, links, self._options, free=lib.lattask_wilson_free)

    def hop(self, x: Field, *, dagger: bool = False) -> Field:
        """D x or D† x, which for a spinor of one parity is on the other."""
        made = _across(x)
        call(self._lattice, lib.lattask_wilson_hop, self, made, 1.0, x, bool(dagger))
        return made

    def clover(self, x: Field, *, inverse: bool = False) -> Field:
        """A x, or A⁻¹ x."""
        made = require("x", x, Field).zeros_like()
        call(self._lattice, lib.lattask_wilson_clover, self, made, x, bool(inverse))
        return made

    def operator(self, parity: Parity = "both") -> Operator:
        """M. On one parity it is the Schur complement A - kappa² D A⁻¹ D."""
        return _dirac_operator(lib.lattask_wilson_operator, self, choice("parity", parity, "lattask_parity"))

    def _summary(self) -> str:
        return f"kappa {self._options.kappa:g}, csw {self._options.csw:g}"


class Multigrid(Resource):
    """A multigrid set-up, which serves every kappa on the same links, and is best made at the largest.

    `Solver(wilson.operator(), preconditioner=multigrid.cycle(wilson))` solves with it.

    Args:
        levels: their number, or for each a dict with any of "blocks", "vectors", "setup_iterations", "smoothing",
            "iterations" and "tolerance", which docs/multigrid.md explains. By default lattask chooses.
    """

    def __init__(self, wilson: Wilson, levels: int | Sequence[Mapping[str, Any]] = 0) -> None:
        self._begin(require("wilson", wilson, Wilson).lattice)
        progress = calls.reporter("void(void *, double)", "multigrid set-up: {:.0%}".format)
        each = items("levels", levels) if isinstance(levels, Sequence) else []
        chosen = options("lattask_multigrid_options", levels=len(each) or levels, progress=progress)
        if len(each) > len(chosen.level):
            raise ArgumentError(f"there are {len(each)} levels, but at most {len(chosen.level)} are possible")
        for level, values in zip(chosen.level, each, strict=False):
            fill(level, **values)
        free: Native = lib.lattask_multigrid_free
        self._create(lib.lattask_multigrid_create, wilson, chosen, free=free, activity="multigrid set-up")

    def _take(self, handle: Handle) -> None:
        super()._take(handle)
        info = described(lib.lattask_multigrid_describe(handle.pointer)[0])
        self._levels = [{"dims": info["extents"][k], **info["level"][k]} for k in range(info["levels"])]

    @property
    def levels(self) -> list[dict[str, Any]]:
        """What has been chosen for each level, and its "dims"."""
        return self._levels

    def cycle(self, wilson: Wilson) -> Operator:
        """The preconditioner for those quarks, on the even sites."""
        quarks = require("wilson", wilson, Wilson)
        return Operator._blank(self._lattice)._make(lib.lattask_multigrid_operator, self, quarks, lowest="single")

    def _summary(self) -> str:
        return f"{len(self._levels)} levels"
