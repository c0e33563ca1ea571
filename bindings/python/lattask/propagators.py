"""The propagators that a workflow hands to a step of one's own."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from ._core.native import Native, described, ffi
from .fields import Field
from .runtime import Lattice

_SOURCES: tuple[Literal["point", "wall", "corner-wall"], ...] = ("point", "wall", "corner-wall")


class Propagator(NamedTuple):
    """The solutions for one quark and one source, from a step of `pion` or `hadrons`.

    Attributes:
        solution: to be read only. A random wall has one member, and any other source one for each colour and spin.
        mass: or kappa.
        quarks: the keywords that give its `Staggered` links, or its `Wilson` quarks.
        site: x, y, z and t of the source.
        seed: of a random wall.
        source_width: of its Gaussian smearing.
    """

    solution: Field
    mass: float
    quarks: dict[str, Any]
    source: Literal["point", "wall", "corner-wall"]
    site: tuple[int, ...]
    hit: int
    seed: int
    source_width: float


def borrowed(lattice: Lattice, native: Native) -> Propagator:
    quarks = described((native.wilson if native.staggered == ffi.NULL else native.staggered)[0])
    members = described(native) | {"source": _SOURCES[native.source]}
    return Propagator(Field._borrow(lattice, native.solution), quarks=quarks, **members)
