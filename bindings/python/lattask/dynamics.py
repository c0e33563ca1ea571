"""Molecular dynamics and hybrid Monte Carlo, for any actions. docs/conventions.md defines the quantities."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ._core import calls
from ._core.native import Native, defaults, described, ffi, fill, items, lib, options, real, reals, require, whole
from ._core.resource import Resource, call
from .actions import Action
from .errors import ArgumentError
from .fields import Field
from .gauge_fields import Gauge
from .runtime import Lattice

_SCALE, _HMC = defaults("lattask_time_scale"), defaults("lattask_hmc_options")


def momenta(lattice: Lattice, seed: int = 1) -> Field:
    """A traceless antihermitian P on each link, drawn with the weight exp(-K). `Gauge.moved` follows them."""
    made = Field(lattice, "algebra", batch=4)
    call(lattice, lib.lattask_momenta_refresh, made, whole("seed", seed, "uint64_t"))
    return made


def kinetic_energy(momenta: Field) -> float:
    """K, the sum of Tr P†P / 2."""
    place = ffi.new("double *")
    call(require("momenta", momenta, Field).lattice, lib.lattask_kinetic_energy, momenta, place)
    return float(place[0])


class Integrator(Resource):
    """Reversible steps through the molecular dynamics of some actions, on one time scale or several.

    Args:
        actions: whose forces kick the momenta on this scale. None may come twice, nor within `inner` too.
        scheme: "leapfrog", "omelyan" or "force-gradient". A step takes 1, 2 or 3 forces, and the error of H falls as
            its power 2, 2 or 4.
        inner: the next scale, for cheap and large forces. Between two kicks of this one, it takes `inner_steps` steps.
    """

    def __init__(
        self,
        actions: Action | Iterable[Action],
        scheme: Literal["leapfrog", "omelyan", "force-gradient"] = _SCALE.scheme,
        *,
        inner: Integrator | None = None,
        inner_steps: int = _SCALE.inner_steps,
    ) -> None:
        given = [actions] if isinstance(actions, Action) else items("actions", actions)
        own = [require("an action", action, Action) for action in given]
        if not own:
            raise ArgumentError("a time scale needs at least one action")
        self._begin(own[0].lattice)
        scale = options("lattask_time_scale", scheme=scheme, action_count=len(own), inner_steps=inner_steps)
        self._description: str = f"{described(scale[0])['scheme']} for {', '.join(action._name for action in own)}"
        with self._session.lock:
            pointers = ffi.new("lattask_action *[]", [action._handle_in(self._session).pointer for action in own])
            scale.actions = pointers
            if inner is not None:
                scale.inner = require("inner", inner, Integrator)._handle_in(self._session).pointer
                self._description += f", around {scale.inner_steps} x {inner._description}"
            self._create(lib.lattask_integrator_create, scale, free=lib.lattask_integrator_free, needs=[*own, inner])

    def refresh(self, links: Gauge, seed: int = 1) -> None:
        """Refresh the actions of all scales, each with a seed of its own that is drawn from this one."""
        arguments = require("links", links, Gauge), whole("seed", seed, "uint64_t")
        call(self._lattice, lib.lattask_integrator_refresh, self, *arguments, activity="refreshing the actions")

    def hamiltonian(self, links: Gauge, momenta: Field) -> float:
        """H: the kinetic energy, and that of all the actions."""
        fields, place = (require("links", links, Gauge), require("momenta", momenta, Field)), ffi.new("double *")
        call(self._lattice, lib.lattask_hamiltonian, self, *fields, place, activity="computing H")
        return float(place[0])

    def integrate(self, links: Gauge, momenta: Field, length: float, steps: int) -> tuple[Gauge, Field]:
        """New links and momenta, after the time `length` in so many steps. A negative length leads back."""
        settings = real("length", length), whole("steps", steps)
        moved = require("links", links, Gauge)._copy_as(Gauge), require("momenta", momenta, Field).copy()
        call(self._lattice, lib.lattask_integrate, self, *moved, *settings, activity="integrating")
        return moved

    def _summary(self) -> str:
        return self._description


class Trajectory(NamedTuple):
    """What a chain has done in one update. The plaquette is that of the field which it goes on from."""

    delta_h: float
    plaquette: float
    steps: int
    accepted: bool


class Chain(Resource):
    """A Markov chain of hybrid Monte Carlo, for the actions of an integrator.

    Its `links` and `history` are all its state: a chain that is made from them, with the same options, goes on with the
    same bits. After a failure or Ctrl-C they are those of the last whole trajectory.

    Args:
        links: to start from. Without a history they are reunitarized.
        length: of a trajectory.
        thermalization: the number of trajectories that lead to equilibrium. The first quarter skip the accept test.
        steps: in each trajectory. With 0, thermalization finds the fewest that reach the `acceptance`, and they stay
            fixed from then on.
        history: the trajectories that have led to the links, or their numbers in the rows of an array.
    """

    def __init__(
        self,
        integrator: Integrator,
        links: Gauge,
        *,
        seed: int = _HMC.seed,
        length: float = _HMC.length,
        thermalization: int = _HMC.thermalization,
        steps: int = _HMC.steps,
        acceptance: float = _HMC.acceptance,
        history: Iterable[Trajectory | Sequence[float]] = (),
    ) -> None:
        self._begin(require("integrator", integrator, Integrator).lattice)
        self._options = options(
            "lattask_hmc_options",
            seed=seed,
            length=length,
            thermalization=thermalization,
            steps=steps,
            acceptance=acceptance,
        )
        records = [_record(entry) for entry in items("history", history)]
        start = require("links", links, Gauge).astype("double")
        if start.lattice != self._lattice:
            raise ArgumentError(f"the links are on {start.lattice}, but the actions on {self._lattice}")
        self._records = ffi.new("lattask_trajectory[]", records)  # with room for more than the state counts
        self._state = start if records else start.reunitarized(), len(records)
        self._needs = [integrator]
        with self._session.lock:
            self._take(integrator._handle_in(self._session))

    @property
    def links(self) -> Gauge:
        """The field as it is now. It stays so when the chain goes on."""
        with self._session.lock:
            self._check(self._session)
            return Gauge._of(self._lattice, self._state[0]._handle_in(self._session))

    @property
    def history(self) -> list[Trajectory]:
        """All its trajectories so far."""
        with self._session.lock:
            return [_trajectory(self._records[number]) for number in range(self._state[1])]

    def update(self, count: int = 1) -> list[Trajectory]:
        """Run so many trajectories, and return them."""
        total = whole("count", count)
        if total < 0:
            raise ArgumentError(f"count is {total}, but cannot be negative")
        made: list[Trajectory] = []

        def work() -> None:
            while len(made) < total:
                made.append(self._next())

        calls.run(self._session, work, [self], lambda: f"trajectory {len(made) + 1} of {total}")
        return made

    def _next(self) -> Trajectory:
        links, number = self._state[0]._copy_as(Gauge), self._state[1]
        if number == len(self._records):
            self._records = ffi.new("lattask_trajectory[]", [*self._records, *[()] * (number + 1)])
        call(self._lattice, lib.lattask_hmc_update, self, links, self._options, self._records, number)
        self._state = links, number + 1  # at once, so that no Ctrl-C can part them
        return _trajectory(self._records[number])

    def close(self) -> None:
        super().close()
        self._state[0].close()

    def _summary(self) -> str:
        return f"{self._state[1]} trajectories"


def _trajectory(record: Native) -> Trajectory:
    return Trajectory(*(getattr(record, name) for name in Trajectory._fields))


def _record(entry: object) -> Native:
    delta_h, plaquette, steps, accepted = reals("a trajectory of the history", entry, len(Trajectory._fields))
    if not steps.is_integer():
        raise ArgumentError(f"a trajectory of the history has {steps} steps, which is not a whole number")
    made = ffi.new("lattask_trajectory *")
    fill(made[0], delta_h=delta_h, plaquette=plaquette, steps=int(steps), accepted=bool(accepted))
    return made[0]
