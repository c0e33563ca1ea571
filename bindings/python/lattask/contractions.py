"""From two propagators to a correlator: first a density, which is a complex field, and then its sums over slices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy
from numpy.typing import NDArray

from ._core.native import ffi, items, lib, options, require, wholes
from ._core.resource import call
from .fields import Field
from .sources import gamma_number


def dot_density(first: Field, second: Field) -> Field:
    """first† second at each site, summed over the members of two vectors or spinors."""
    density = Field(require("first", first, Field).lattice, "complex", precision=first.precision)
    call(first.lattice, lib.lattask_dot_density, density, first, require("second", second, Field))
    return density


def meson_densities(
    first: Field, second: Field, gammas: Sequence[int | str | tuple[int | str, int | str]] = range(16)
) -> Field:
    """The mesons of two Wilson propagators from `point_source`, with a member for each of `gammas`.

    Each is a product of gamma matrices such as "5" or "xt", its number with the bits 1, 2, 4 and 8 for x, y, z and t,
    or a pair of those for the source and the sink.
    """
    ends = [items("a pair", g, 2) if isinstance(g, tuple | list) else [g, g] for g in items("gammas", gammas)]
    pairs = ffi.new("lattask_gamma_pair[]", [[gamma_number(gamma) for gamma in pair] for pair in ends])
    densities = Field(require("first", first, Field).lattice, "complex", precision=first.precision, batch=len(ends))
    call(first.lattice, lib.lattask_meson_densities, densities, first, require("second", second, Field), pairs)
    return densities


def slice_sums(
    densities: Field, momenta: Sequence[Sequence[int]] | None = None, *, origin: Sequence[int] = (0, 0, 0, 0)
) -> NDArray[numpy.complex128]:
    """The sums of exp(-i p x) times a complex field over each time slice, with x and t counted from `origin`.

    The axes are the momentum if `momenta` are given, the member if there are several, and t.
    """
    listed = [[0, 0, 0]] if momenta is None else [wholes("a momentum", p, 3) for p in items("momenta", momenta)]
    flat = ffi.new("int[]", [component for momentum in listed for component in momentum])
    chosen = options("lattask_slice_options", origin=origin, momentum_count=len(listed), momenta=flat)
    lattice = require("densities", densities, Field).lattice
    sums = numpy.empty((len(listed), *[densities.batch] * (densities.batch > 1), lattice.dims[3]), complex)
    values = ffi.from_buffer("double[]", sums)
    call(lattice, lib.lattask_slice_sums, densities, chosen, values, activity="summing over time slices")
    return sums[0] if momenta is None else sums
