"""Rational functions, and the action of HISQ sea quarks that is made of them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import ArrayLike

from ._core.native import (
    Native,
    check,
    defaults,
    described,
    ffi,
    items,
    lib,
    options,
    real,
    reals,
    require,
    whole,
    wholes,
)
from ._core.resource import Resource, call
from .actions import Action
from .errors import ArgumentError
from .fields import Field
from .gauge_fields import Boundary, Gauge
from .runtime import Lattice

_RHMC, _HISQ = defaults("lattask_rhmc_options"), defaults("lattask_hisq_options")


@dataclasses.dataclass(frozen=True)
class Rational:
    """r(x) = constant + the sum of residue / (x + shift), as `rational` gives it. `Solver.solve_shifts` takes shifts.

    Attributes:
        error: the largest relative one from `low` to `high`.
        cancellation: the largest sum of the terms' sizes over r, which multiplies the errors of solves.
    """

    constant: float
    residues: tuple[float, ...]
    shifts: tuple[float, ...]
    low: float
    high: float
    error: float
    cancellation: float

    @classmethod
    def _of(cls, native: Native) -> Rational:
        values = described(native)
        poles = values.pop("poles")
        return cls(**{**values, "residues": values["residues"][:poles], "shifts": values["shifts"][:poles]})

    def __call__(self, x: ArrayLike) -> Any:  # noqa: ANN401
        """Its value at a number, or at those of an array."""
        return self.constant + (numpy.array(self.residues) / numpy.add.outer(x, self.shifts)).sum(axis=-1)


def rational(powers: Iterable[Sequence[float]], low: float, high: float, tolerance: float = 1e-10) -> Rational:
    """The function with the fewest poles that is within `tolerance`, relatively, of a product from `low` to `high`.

    Each of the `powers` is a shift and an exponent, for the factor (x + shift)^exponent. The exponents must add up to
    more than -2 and less than 1.
    """
    pairs = [reals("a power", pair, 2) for pair in items("powers", powers)]
    made = ffi.new("lattask_rational *")
    settings = real("low", low), real("high", high), real("tolerance", tolerance)
    check(lib.lattask_rational_fit(len(pairs), pairs, *settings, made))
    return Rational._of(made[0])


class Pseudofermion(NamedTuple):
    """Stands for det f(A), with A = -D² on the even sites and f the product of (A + 4 mass²)^(flavours / 4).

    Negative flavours make a divisor. All must add up to more than -4 and less than 8. For more, take copies, which are
    independent and are solved as a batch.
    """

    masses: Sequence[float]
    flavours: Sequence[float]
    naik_epsilon: float = 0
    copies: int = 1


def pseudofermions(
    masses: Sequence[float],
    flavours: Sequence[int],
    naik_epsilons: Sequence[float] | None = None,
    *,
    regulators: Sequence[float] | None = None,
) -> list[Pseudofermion]:
    """Divide sea quarks among pseudofermions, as `lattask generate` does.

    Lighter quarks are divided by as many flavours of each of the `regulators`, which are masses that get pseudofermions
    of their own. With None, lattask chooses them.
    """
    listed = reals("masses", masses)
    counts = wholes("flavours", flavours, len(listed))
    epsilons = ffi.NULL if naik_epsilons is None else reals("naik_epsilons", naik_epsilons, len(listed))
    chosen = options("lattask_rhmc_options")
    if regulators is not None:
        chosen.regulators = heavier = ffi.new("double[]", reals("regulators", regulators))
        chosen.regulator_count = len(heavier)
    plan, count = ffi.new("lattask_pseudofermion[]", lib.LATTASK_MAX_PSEUDOFERMIONS), ffi.new("int *")
    check(lib.lattask_rhmc_plan(len(listed), listed, counts, epsilons, chosen, plan, count))
    return [
        Pseudofermion(tuple(p.masses[0 : p.count]), tuple(p.flavours[0 : p.count]), p.naik_epsilon, p.copies)
        for p in plan[0 : count[0]]
    ]


class QuarkAction(Action):
    """The sum of φ† f(A)⁻¹ φ over pseudofermions of HISQ quarks, for rational hybrid Monte Carlo.

    They share their links and one pass through the force. To put some on another time scale, give them an action of
    their own. A solve that falls short, or an eigenvalue of A beyond a function's range, raises an `Error`.

    Args:
        pseudofermions: from `lattask.pseudofermions`, or your own.
        tolerance: on the residuals of the solves for `refresh` and `energy`; `force_tolerance` is for the force.
        fit_error: the same for the rational functions, with `force_fit_error`.
        filter: as for `hisq_force`.

    Attributes:
        fits: for each pseudofermion, the functions of its "heat_bath", "energy" and "force": f^(1/2), f^(-1/2) and 1/f.
    """

    fits: list[dict[str, Rational]]

    def __init__(
        self,
        lattice: Lattice,
        pseudofermions: Pseudofermion | Iterable[Pseudofermion],
        *,
        time_boundary: Boundary = _RHMC.time_boundary,
        tolerance: float = _RHMC.tolerance,
        force_tolerance: float = _RHMC.force_tolerance,
        max_iterations: int = _RHMC.max_iterations,
        fit_error: float = _RHMC.fit_error,
        force_fit_error: float = _RHMC.force_fit_error,
        filter: float = _RHMC.filter,
    ) -> None:
        self._begin(require("lattice", lattice, Lattice))
        chosen = options(
            "lattask_rhmc_options",
            time_boundary=time_boundary,
            tolerance=tolerance,
            force_tolerance=force_tolerance,
            max_iterations=max_iterations,
            fit_error=fit_error,
            force_fit_error=force_fit_error,
            filter=filter,
        )
        given = [pseudofermions] if isinstance(pseudofermions, Pseudofermion) else pseudofermions
        fitted = [_fitted(one, chosen) for one in items("pseudofermions", given)]
        self._name = "the sea quarks"
        self.fits = [{use: Rational._of(getattr(p, use)) for use in ("heat_bath", "energy", "force")} for p in fitted]
        natives = ffi.new("lattask_pseudofermion[]", [p[0] for p in fitted])
        arguments = lattice._address, len(natives), natives, chosen
        self._create(lib.lattask_rhmc_action, *arguments, free=lib.lattask_action_free)


def _fitted(given: object, chosen: Native) -> Native:
    p, made = require("a pseudofermion", given, Pseudofermion), ffi.new("lattask_pseudofermion *")
    masses = reals("masses", p.masses)
    if len(masses) > len(made.masses):
        raise ArgumentError(f"a pseudofermion has {len(masses)} masses, but may have at most {len(made.masses)}")
    made.count, made.masses, made.flavours = len(masses), masses, reals("flavours", p.flavours, len(masses))
    made.naik_epsilon, made.copies = real("naik_epsilon", p.naik_epsilon), whole("copies", p.copies)
    check(lib.lattask_pseudofermion_fit(made, chosen))
    return made


def hisq_force(
    links: Gauge,
    vectors: Iterable[Field],
    weights: Sequence[float],
    *,
    naik_epsilon: float = 0,
    time_boundary: Boundary = _HISQ.time_boundary,
    filter: float = _HISQ.filter,
) -> Field:
    """The force of the sum of weight |D x|², for HISQ's D and vectors x on the even sites that are held fixed.

    For the action φ† a / (b - D²) φ, x is the solution and its weight is -a.

    Args:
        filter: where the lowest eigenvalue of V†V is below this, it is added to V†V in the unitarization's derivative.
    """
    fields = [require("a vector", x, Field) for x in items("vectors", vectors)]
    factors, epsilon = reals("weights", weights, len(fields)), real("naik_epsilon", naik_epsilon)
    chosen = options("lattask_hisq_options", time_boundary=time_boundary, filter=filter)
    lattice = require("links", links, Gauge).lattice
    made = Field(lattice, "algebra", batch=4)

    def add_force(hisq: Native, momenta: Native, *natives: Native) -> int:
        terms = [(x, weight, epsilon) for x, weight in zip(natives, factors, strict=True)]
        return int(lib.lattask_hisq_force(hisq, len(terms), terms, 1.0, momenta))

    with Resource._blank(lattice) as levels:
        levels._create(lib.lattask_hisq_create, links, chosen, free=lib.lattask_hisq_free)
        call(lattice, add_force, levels, made, *fields, activity="computing a force")
    return made
