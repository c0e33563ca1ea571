"""The arrays that fields are read from and written to, whether NumPy's or another library's."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from .._core.native import Native, ffi, lib, options, require, wholes
from .._core.resource import Resource, call
from ..errors import ArgumentError
from . import dlpack
from .dlpack import Memory

Kind: TypeAlias = Literal["scalar", "complex", "vector", "spinor", "matrix", "links", "algebra"]
Parity: TypeAlias = Literal["both", "even", "odd"]
Precision: TypeAlias = Literal["double", "single", "half"]
Basis: TypeAlias = Literal["degrand-rossi", "ukqcd", "chiral"]

Array: TypeAlias = Any
"""Whatever NumPy takes, or any array with DLPack's methods."""

_MEMBER_SHAPES = {"vector": (3,), "spinor": (4, 3), "matrix": (3, 3), "links": (3, 3), "algebra": (8,)}


def is_real(kind: Kind) -> bool:
    return kind in ("scalar", "algebra")


class Form(NamedTuple):
    """What a field is, apart from its lattice."""

    kind: Kind
    parity: Parity
    precision: Precision
    batch: int

    @property
    def site_shape(self) -> tuple[int, ...]:
        return (self.batch,) * (self.batch > 1) + _MEMBER_SHAPES.get(self.kind, ())

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return _dtype(self.kind, self.precision == "double")


@functools.cache
def _dtype(kind: Kind, is_double: bool) -> numpy.dtype[Any]:
    size = 8 if is_double else 4
    return numpy.dtype(f"f{size}" if is_real(kind) else f"c{2 * size}")


def on_host(array: NDArray[Any]) -> Memory:
    pointer = ffi.cast("void *", array.ctypes.data)
    return Memory(array, pointer, array.shape, array.dtype, None, array.flags.c_contiguous, array.flags.writeable)


def _numpy_view(array: Array) -> NDArray[Any]:
    is_foreign = hasattr(array, "__dlpack__") and not isinstance(array, numpy.ndarray)
    return numpy.from_dlpack(array) if is_foreign else numpy.asarray(array)


def source(array: Array, kind: Kind) -> Memory:
    """Its numbers, or a copy on the same device that the library can read."""
    if dlpack.is_on_gpu(array):
        memory = dlpack.borrow(array)
        if memory.is_dense:
            return memory
        compact = getattr(array, "contiguous", None) or getattr(array, "copy", None)  # PyTorch's name, and CuPy's
        return memory if compact is None else dlpack.borrow(compact())
    view = _numpy_view(array)
    if view.dtype.kind not in ("iuf" if is_real(kind) else "iufc"):
        raise TypeError(f"a field of kind {kind!r} cannot be made from {type(array).__name__} of {view.dtype}")
    return on_host(numpy.ascontiguousarray(view, _dtype(kind, view.dtype != _dtype(kind, is_double=False))))


def target(array: Array) -> Memory:
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"out must be an array, not {type(array).__name__}")
    memory = dlpack.borrow(array) if dlpack.is_on_gpu(array) else on_host(_numpy_view(array))
    if not memory.is_writable:
        raise ArgumentError("the array is read-only")
    return memory


@functools.lru_cache
def form_of(shape: tuple[int, ...], kind: Kind, parity: Parity, precision: Precision) -> Form:
    """For an array that has four axes for the sites, and then one for the members or none."""
    member, rest = _MEMBER_SHAPES.get(kind, ()), shape[4:]
    if len(shape) >= 4 and rest == member and kind != "links":
        return Form(kind, parity, precision, 1)
    if rest and rest[1:] == member and (kind != "links" or rest[0] == 4):
        return Form(kind, parity, precision, rest[0])
    axes = ", ".join(["t, z, y, x", "4" if kind == "links" else "[members]", *map(str, member)])
    raise ArgumentError(f"the array's shape is {shape}, but must be ({axes}) for a field of kind {kind!r}")


@functools.lru_cache
def _layout(
    dims: tuple[int, ...],
    form: Form,
    shape: tuple[int, ...],
    dtype: numpy.dtype[Any],
    origin: tuple[int, ...] | None,
    basis: str,
) -> tuple[int, Native]:
    """The array's bytes, and its layout. Working those out takes as long as a GPU takes for a small field."""
    if dtype not in (_dtype(form.kind, True), _dtype(form.kind, False)):
        raise TypeError(f"the array holds {dtype}, but a field of kind {form.kind!r} takes {form.dtype}")
    extent = shape[3::-1]
    is_packed = origin is None and form.parity != "both" and extent == (dims[0] // 2, *dims[1:])
    is_block = origin is not None and 0 not in extent
    if form_of(shape, form.kind, form.parity, form.precision) != form or not (is_packed or is_block or extent == dims):
        raise ArgumentError(f"the array's shape is {shape}, but the field's is {dims[::-1] + form.site_shape}")
    return math.prod(shape) * dtype.itemsize, options(
        "lattask_layout",
        precision="double" if dtype == _dtype(form.kind, True) else "single",
        parity=form.parity if is_packed else "both",
        basis=basis,
        origin=origin,
        extent=extent if is_block else None,
    )


def exchange(
    field: Resource, form: Form, memory: Memory, origin: Sequence[int] | None, basis: Basis, *, inwards: bool
) -> None:
    lattice, corner = field._lattice, None if origin is None else tuple(wholes("origin", origin, 4))
    size, layout = _layout(lattice._dims, form, memory.shape, memory.dtype, corner, require("basis", basis, str))
    if not memory.is_dense:
        raise ArgumentError("the array must be contiguous, in C's order")
    if memory.gpu is None:
        function = lib.lattask_field_import if inwards else lib.lattask_field_export
        call(lattice, function, field, memory.pointer, size, layout, activity="waiting for a field")
    else:
        function = lib.lattask_field_import_device if inwards else lib.lattask_field_export_device
        call(lattice, function, field, memory.gpu, memory.pointer, size, layout, activity="waiting for a field")
