"""Actions: the terms S of the weight exp(-S) that molecular dynamics samples. rhmc.py has that of sea quarks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy

from ._core import calls
from ._core.native import Native, characters, check, described, ffi, fill, lib, options, real, require, whole
from ._core.resource import Resource, call
from ._fields import lending
from ._fields.arrays import Array
from .errors import ArgumentError
from .fields import Field, field
from .gauge_fields import Gauge
from .runtime import Lattice
from .sums import Sum


class Action(Resource):
    """A term S of the weight exp(-S). This makes one from functions, and `slopes` checks them against each other.

    Each function gets links that it cannot change. Whatever it raises ends the call that has asked for it.

    Args:
        energy: returns S.
        force: returns F, which is added to the momenta. For U -> exp(s X) U, dS/ds is the sum of Tr X F. It is a field
            or an array with four members at each site: of the Lie algebra, or 3 x 3 matrices, of which the traceless
            antihermitian part is taken on the host.
        refresh: gets the links and a seed, and draws the action's own fields afresh from that seed alone.
        name: for messages.
    """

    _name: str

    def __init__(
        self,
        lattice: Lattice,
        energy: Callable[[Gauge], float | Sum],
        force: Callable[[Gauge], Field | Array],
        *,
        refresh: Callable[[Gauge, int], object] | None = None,
        name: str = "an action",
    ) -> None:
        if not callable(energy) or not callable(force) or not (refresh is None or callable(refresh)):
            raise TypeError("an action is made from functions that take the links")
        self._begin(require("lattice", lattice, Lattice))
        self._name = require("name", name, str)

        def give_energy(links: Gauge, place: Native) -> None:
            place[0] = real(f"the energy of {name}", energy(links))

        def kick(links: Gauge, step: float, native_momenta: Native) -> None:
            value = _as_force(f"the force of {name}", force(links), lattice)
            (Field._borrow(lattice, native_momenta) + step * value)._store_in(native_momenta)

        self._callbacks = {
            "energy": _callback(lattice, "double *", give_energy),
            "force": _callback(lattice, "double, lattask_field *", kick),
            "refresh": None if refresh is None else _callback(lattice, "uint64_t", refresh),
        }
        label = characters("name", name)
        definition = options("lattask_action_definition", lattice=lattice._address, name=label, **self._callbacks)
        self._create(lib.lattask_action_create, definition, free=lib.lattask_action_free)

    def _ask(self, function: Native, links: Gauge, *arguments: object) -> None:
        call(self._lattice, function, self, require("links", links, Gauge), *arguments, activity=self._name)

    def refresh(self, links: Gauge, seed: int = 1) -> None:
        """Draw the action's own fields afresh, if it has any, such as pseudofermions."""
        self._ask(lib.lattask_action_refresh, links, whole("seed", seed, "uint64_t"))

    def energy(self, links: Gauge) -> float:
        """S."""
        place = ffi.new("double *")
        self._ask(lib.lattask_action_energy, links, place)
        return float(place[0])

    def force(self, links: Gauge) -> Field:
        """F, as four members of the Lie algebra."""
        made = Field(self._lattice, "algebra", batch=4)
        self._ask(lib.lattask_action_force, links, 1.0, made)
        return made

    def slopes(self, links: Gauge, *, seed: int = 1, spacing: float = 1e-3) -> tuple[float, float]:
        """dS/ds along a random X: from the force, and from the energies at four points that are `spacing` apart.

        They agree if the force is right. A wrong one leaves a chain exact, and only lowers its acceptance.
        An action that has fields of its own must have been refreshed. Sea quarks agree only as far as their
        `force_tolerance` and `force_fit_error` allow.
        """
        found = ffi.new("double[2]")
        settings = whole("seed", seed, "uint64_t"), real("spacing", spacing)
        self._ask(lib.lattask_action_slopes, links, *settings, found, found + 1)
        return found[0], found[1]

    def _summary(self) -> str:
        return self._name


class GaugeAction(Action):
    """The sum of weight (1 - Re Tr U / 3) over all plaquettes, rectangles and parallelograms.

    Args:
        action: "wilson", with beta = 6 / g², or the one-loop "symanzik", with beta = 10 / g².
        u0: Symanzik's tadpole factor. With 1 the action is the tree-level one.
        flavours: of HISQ sea quarks, whatever their masses, for Symanzik's coefficients.

    Attributes:
        weights: of the "plaquette", the "rectangle" and the "parallelogram". They hold beta.
    """

    weights: dict[str, float]

    def __init__(
        self,
        lattice: Lattice,
        beta: float,
        action: Literal["wilson", "symanzik"] = "wilson",
        *,
        u0: float = 1,
        flavours: float = 0,
    ) -> None:
        self._begin(require("lattice", lattice, Lattice))
        physics = real("beta", beta), real("u0", u0), real("flavours", flavours)
        weights = ffi.new("lattask_loop_weights *", physics[:1])
        if require("action", action, str) == "symanzik":
            check(lib.lattask_symanzik_weights(*physics, weights))
        elif action != "wilson":
            raise ArgumentError(f"action is {action!r}, but must be one of 'wilson', 'symanzik'")
        elif physics[1:] != (1, 0):
            raise ArgumentError("u0 and flavours apply only to 'symanzik'")
        self._weigh(weights)

    @classmethod
    def from_weights(
        cls, lattice: Lattice, plaquette: float, rectangle: float = 0, parallelogram: float = 0
    ) -> GaugeAction:
        """Any other, such as Iwasaki's, which has the weights 3.648 beta and -0.331 beta."""
        made, weights = cls._blank(require("lattice", lattice, Lattice)), ffi.new("lattask_loop_weights *")
        fill(weights[0], plaquette=plaquette, rectangle=rectangle, parallelogram=parallelogram)
        made._weigh(weights)
        return made

    def _weigh(self, weights: Native) -> None:
        self._name, self.weights = "the gauge action", described(weights[0])
        self._create(lib.lattask_gauge_action, self._lattice._address, weights, free=lib.lattask_action_free)


def _callback(lattice: Lattice, more_parameters: str, function: Callable[..., object]) -> Native:
    def with_links(_context: Native, native_links: Native, *others: object) -> int:
        lending.lend_field(Gauge, lattice, native_links, lambda links: function(links, *others))
        return int(lib.LATTASK_OK)

    signature = f"lattask_status(void *, lattask_field *, {more_parameters})"
    return calls.callback(signature, with_links, lib.LATTASK_ERROR_INTERRUPTED)


def _as_force(name: str, value: Field | Array, lattice: Lattice) -> Field:
    sites = lattice.dims[::-1]
    if not hasattr(value, "shape"):
        raise TypeError(f"{name} must be a field or an array, not {type(value).__name__}")
    if tuple(value.shape) not in ((*sites, 4, 8), (*sites, 4, 3, 3)):
        raise ArgumentError(
            f"{name} has the shape {tuple(value.shape)}, but must have {(*sites, 4, 8)} or {(*sites, 4, 3, 3)}"
        )
    if not isinstance(value, Field):
        value = field(value, "algebra" if value.shape[-1] == 8 else "matrix", lattice=lattice)
    if value.kind == "algebra":
        return value
    matrices = numpy.asarray(value)
    x = (matrices - matrices.conj().swapaxes(-1, -2)) / 2
    diagonal = x.diagonal(axis1=-2, axis2=-1).imag
    above = numpy.ascontiguousarray(x[..., [1, 0, 0], [2, 2, 1]]).view(diagonal.dtype)
    reals = numpy.concatenate([above, diagonal[..., :2] - diagonal.mean(axis=-1, keepdims=True)], axis=-1)
    return field(reals, "algebra", lattice=lattice)
