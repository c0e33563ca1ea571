"""Sources and noise, and the maps that take a field to another. docs/conventions.md defines them.

Sites are x, y, z and t. Momenta are three whole numbers, in units of 2π over the extents.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeVar

from ._core.native import Native, characters, check, choice, ffi, lib, options, real, require, whole, wholes
from ._core.resource import call
from ._fields.arrays import Kind, Parity, Precision
from .errors import ArgumentError
from .fields import Field
from .gauge_fields import Boundary, Gauge, steps_of
from .runtime import Lattice

SomeField = TypeVar("SomeField", bound=Field)

_ORIGIN = (0, 0, 0, 0)


def _components(kind: Kind) -> int:
    return 12 if kind == "spinor" else 3


def _links(links: Gauge | None) -> Native:
    return ffi.NULL if links is None else require("links", links, Gauge)


def _changed(field: SomeField, function: Native, *arguments: object) -> SomeField:
    call(field.lattice, function, field, *arguments)
    return field


def _copy(field: SomeField) -> SomeField:
    require("field", field, Field)
    return field.copy()


def gamma_number(gamma: int | str) -> int:
    """The bits 1, 2, 4 and 8 for a product of gamma matrices such as "xt", or "5" for all four."""
    if not isinstance(gamma, str):
        return whole("gamma", gamma)
    axes = "xyzt" if gamma == "5" else gamma
    if axes != "".join(axis for axis in "xyzt" if axis in axes):
        raise ArgumentError(f'gamma is {gamma!r}, but must be "5", or some of x, y, z and t in that order')
    return sum(1 << "xyzt".index(axis) for axis in axes)


def point_source(
    lattice: Lattice, kind: Kind = "vector", site: Sequence[int] = _ORIGIN, *, batch: int | None = None
) -> Field:
    """Member k is 1 in component k at the site. By default there is a member for each of the 3 or 12 components."""
    source = Field(lattice, kind, batch=_components(kind) if batch is None else batch)
    return _changed(source, lib.lattask_point_source, wholes("site", site, 4))


def corner_wall_source(
    lattice: Lattice, kind: Kind = "vector", site: Sequence[int] = _ORIGIN, *, batch: int | None = None
) -> Field:
    """As `point_source`, at that corner of every cube of its time slice."""
    source = Field(lattice, kind, batch=_components(kind) if batch is None else batch)
    return _changed(source, lib.lattask_corner_wall_source, wholes("site", site, 4))


def wall_source(
    lattice: Lattice, kind: Kind = "vector", t: int = 0, *, seed: int = 1, first_hit: int = 0, batch: int = 1
) -> Field:
    """Random phases on time slice t. Member k is hit `first_hit` + k, which depends on the seed and the site alone."""
    hits = whole("seed", seed, "uint64_t"), whole("first_hit", first_hit, "uint32_t")
    return _changed(Field(lattice, kind, batch=batch), lib.lattask_wall_source, whole("t", t), *hits)


def noise(
    lattice: Lattice,
    kind: Kind = "vector",
    parity: Parity = "both",
    *,
    distribution: Literal["gaussian", "z2"] = "gaussian",
    seed: int = 1,
    first_hit: int = 0,
    precision: Precision = "double",
    batch: int = 1,
) -> Field:
    """Noise of variance 1 in each component. Member k is hit `first_hit` + k, which the seed and the site decide."""
    chosen = choice("distribution", distribution, "lattask_distribution")
    hits = whole("seed", seed, "uint64_t"), whole("first_hit", first_hit, "uint32_t")
    return _changed(Field(lattice, kind, parity, precision=precision, batch=batch), lib.lattask_noise, chosen, *hits)


def plane_wave(field: Field, momentum: Sequence[int]) -> Field:
    """exp(+i p x) times a vector or spinor."""
    return _changed(_copy(field), lib.lattask_plane_wave, wholes("momentum", momentum, 3))


def sequential_source(field: Field, t: int, gamma: int | str = "", momentum: Sequence[int] = (0, 0, 0)) -> Field:
    """exp(+i p x) Γ times the field on time slice t, and zero elsewhere.

    `gamma` is a product such as "xt" or "5". For staggered vectors, Γ is -1 to the sum of those coordinates.
    """
    made = _copy(field)
    arguments = whole("t", t), gamma_number(gamma), wholes("momentum", momentum, 3)
    return _changed(made, lib.lattask_sequential_source, made, *arguments)


def gaussian_smear(field: Field, links: Gauge, width: float, steps: int = 0) -> Field:
    """A vector or spinor smeared along x, y and z to that width; by default in 2 width² steps."""
    arguments = require("links", links, Gauge), real("width", width), whole("steps", steps)
    return _changed(_copy(field), lib.lattask_gaussian_smear, *arguments)


def transport(
    field: Field | None, links: Gauge | None, path: str | Sequence[int], *, time_boundary: Boundary = "antiperiodic"
) -> Field:
    """At each site, the product of the links along a path times the field at its end.

    A path is such as "xxT", whose capitals go backwards. Without links it is a plain shift. Without a field it is the
    product itself, as site matrices. A step across the time boundary takes its sign.
    """
    if field is None:
        model = require("links", links, Gauge)
        made = Field(model.lattice, "matrix", precision=model.precision)
    else:
        made = require("field", field, Field).zeros_like()
    steps, boundary = steps_of(path), choice("time_boundary", time_boundary, "lattask_boundary")
    operands = _links(links), ffi.NULL if field is None else field
    return _changed(made, lib.lattask_transport, *operands, len(steps), ffi.new("int[]", steps), boundary)


def gauge_transform(field: SomeField, g: Field) -> SomeField:
    """Links, site matrices, vectors or spinors after the gauge transformation by the site matrices g."""
    return _changed(_copy(field), lib.lattask_gauge_transform, require("g", g, Field))


def spin_taste(
    field: Field,
    name: str,
    links: Gauge | None = None,
    *,
    origin: Sequence[int] = _ORIGIN,
    time_boundary: Boundary = "antiperiodic",
    twist: Sequence[float] = (0, 0, 0),
) -> Field:
    """A staggered operator such as "G5-G5X" or "pion05" times a vector. Where it shifts, it needs the links."""
    found = ffi.new("lattask_spin_taste *")
    check(lib.lattask_spin_taste_named(characters("name", name), found))
    chosen = options("lattask_spin_taste_options", origin=origin, time_boundary=time_boundary, twist=twist)
    made = require("field", field, Field).zeros_like()
    return _changed(made, lib.lattask_spin_taste_apply, _links(links), field, found[0], chosen)
