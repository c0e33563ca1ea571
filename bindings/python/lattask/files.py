"""Files of gauge fields and propagators. docs/formats.md describes them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from typing import Literal, get_args

from ._core import calls
from ._core.native import (
    FilePath,
    characters,
    check,
    defaults,
    ffi,
    file_name,
    lib,
    options,
    require,
    text_of,
    whole,
    wholes,
)
from ._core.resource import call
from .errors import ArgumentError, LattaskWarning
from .fields import Field
from .gauge_fields import Gauge
from .runtime import Lattice

Format = Literal["ildg", "milc", "nersc", "openqcd"]

_READING, _WRITING = defaults("lattask_gauge_read_options"), defaults("lattask_gauge_write_options")


def read_gauge(
    path: FilePath,
    *,
    lattice: Lattice | Sequence[int] | None = None,
    reunitarize: bool = _READING.reunitarize,
    ignore_checksum: bool = _READING.ignore_checksum,
) -> Gauge:
    """Read and verify a gauge file of any known format, as the command does.

    Args:
        lattice: the one to put it on, or the extents x, y, z and t of a file that lacks them. Any other must agree.
        reunitarize: make each link exactly SU(3).
        ignore_checksum: only warn of a wrong checksum, or plaquette or trace in the header.
    """
    chosen = options("lattask_gauge_read_options", reunitarize=reunitarize, ignore_checksum=ignore_checksum)
    dims = lattice.dims if isinstance(lattice, Lattice) else lattice
    extents, opened = ffi.NULL if dims is None else wholes("lattice", dims, 4), ffi.new("lattask_gauge_file **")
    try:
        status = lib.lattask_gauge_file_open_as(file_name(path), extents, opened)
        if status == lib.LATTASK_ERROR_ARGUMENT and dims is None:
            raise ArgumentError(f"{text_of(lib.lattask_error_message())} (lattice=(x, y, z, t) gives the extents)")
        check(status)
        info = lib.lattask_gauge_file_describe(opened[0])
        home = lattice if isinstance(lattice, Lattice) else Lattice(info.dims)
        links = Gauge._blank(home)
        links._form = Gauge._form_in("double")
        arguments = (opened[0], home._address, chosen)
        activity = f"reading {os.fsdecode(path)}"
        links._create(lib.lattask_gauge_file_read, *arguments, free=lib.lattask_field_free, activity=activity)
        if info.warning != ffi.NULL:
            warnings.warn(f"{os.fsdecode(path)}: {text_of(info.warning)}", LattaskWarning, stacklevel=2)
        return links
    finally:
        lib.lattask_gauge_file_close(opened[0])


def write_gauge(
    path: FilePath,
    links: Gauge,
    *,
    format: Format = _WRITING.format,
    bits: Literal[32, 64] | None = None,
    logical_name: str | None = None,
) -> None:
    """Write a gauge file, which replaces whatever is at `path` only once it is whole and has been read back.

    Args:
        bits: for each number; by default the most that the format holds.
        logical_name: ILDG's logical file name.
    """
    name = characters("logical_name", logical_name)
    chosen = options("lattask_gauge_write_options", format=format, bits=bits, logical_name=name)
    arguments = (require("links", links, Gauge), file_name(path), chosen)
    named = os.path.splitext(os.fsdecode(path))[1][1:].lower()
    if named != format and named in get_args(Format):
        warning = f"{os.fsdecode(path)}: the format will be {format}, despite the name; format={named!r} writes that"
        warnings.warn(warning, LattaskWarning, stacklevel=2)
    call(links.lattice, lib.lattask_gauge_file_write, *arguments, activity=f"writing {os.fsdecode(path)}")


def write_propagator(
    path: FilePath, source: Field, solution: Field, *, bits: Literal[32, 64] = 64, info: str | None = None
) -> None:
    """Write each member's source and solution to a SciDAC file, with `info` as its description."""
    fields = require("source", source, Field), require("solution", solution, Field)
    arguments = (file_name(path), whole("bits", bits), characters("info", info))

    def write() -> None:
        pairs = ffi.new("lattask_propagator *", (source._pointer, solution._pointer, 0, solution.batch))
        check(lib.lattask_propagator_write(pairs, *arguments))

    calls.run(solution._session, write, fields, f"writing {os.fsdecode(path)}")


def read_propagator(path: FilePath, lattice: Lattice) -> tuple[Field | None, Field]:
    """The sources and the solutions in a SciDAC file. One that holds solutions alone gives None for the first."""
    name, pairs = file_name(path), ffi.new("lattask_propagator *")

    def read() -> tuple[Field | None, Field]:
        check(lib.lattask_propagator_read(name, lattice._pointer, pairs))
        source = None if pairs.source == ffi.NULL else Field._adopt(lattice, pairs.source)
        return source, Field._adopt(lattice, pairs.solution)

    return calls.run(require("lattice", lattice, Lattice)._session, read, activity=f"reading {os.fsdecode(path)}")
