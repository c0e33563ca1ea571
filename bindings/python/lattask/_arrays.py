"""The arrays that fields are read from and written to, whether NumPy's or another library's."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _dlpack
from ._dlpack import Memory
from ._native import Native, ffi, fill, lib, options, require
from ._resource import Resource, call
from .errors import ArgumentError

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
    if _dlpack.is_on_gpu(array):
        memory = _dlpack.borrow(array)
        compact = getattr(array, "contiguous", None) or getattr(array, "copy", None)  # PyTorch's name, and CuPy's
        return memory if memory.is_dense or compact is None else _dlpack.borrow(compact())
    view = _numpy_view(array)
    if view.dtype.kind not in ("iuf" if is_real(kind) else "iufc"):
        raise TypeError(f"a field of kind {kind!r} cannot be made from {type(array).__name__} of {view.dtype}")
    return on_host(numpy.ascontiguousarray(view, _dtype(kind, view.dtype != _dtype(kind, is_double=False))))


def target(array: Array) -> Memory:
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"out must be an array, not {type(array).__name__}")
    memory = _dlpack.borrow(array) if _dlpack.is_on_gpu(array) else on_host(_numpy_view(array))
    if not memory.is_writable:
        raise ArgumentError("the array is read-only")
    return memory


def batch_of(memory: Memory, kind: Kind) -> int:
    """The members of an array that has four axes for the sites, and then one for those or none."""
    member, rest = _MEMBER_SHAPES.get(kind, ()), memory.shape[4:]
    if len(memory.shape) >= 4 and rest == member and kind != "links":
        return 1
    if rest and rest[1:] == member and (kind != "links" or rest[0] == 4):
        return rest[0]
    axes = ", ".join(["t, z, y, x", "4" if kind == "links" else "[members]", *map(str, member)])
    raise ArgumentError(f"the array's shape is {memory.shape}, but must be ({axes}) for a field of kind {kind!r}")


def _layout(field: Resource, form: Form, memory: Memory, origin: Sequence[int] | None, basis: Basis) -> Native:
    if memory.dtype not in (_dtype(form.kind, True), _dtype(form.kind, False)):
        raise TypeError(f"the array holds {memory.dtype}, but a field of kind {form.kind!r} takes {form.dtype}")
    if not memory.is_dense:
        raise ArgumentError("the array must be contiguous, in C's order")
    dims, extent = field.lattice.dims, memory.shape[3::-1]
    is_packed = origin is None and form.parity != "both" and extent == (dims[0] // 2, *dims[1:])
    is_block = origin is not None and 0 not in extent
    if batch_of(memory, form.kind) != form.batch or not (is_packed or is_block or extent == dims):
        raise ArgumentError(f"the array's shape is {memory.shape}, but the field's is {dims[::-1] + form.site_shape}")
    precision = "double" if memory.dtype == _dtype(form.kind, True) else "single"
    whole = _whole_layout(precision, form.parity if is_packed else "both", require("basis", basis, str))
    if origin is None:
        return whole
    block = ffi.new("lattask_layout *", whole[0])
    fill(block[0], origin=origin, extent=extent)
    return block


@functools.cache
def _whole_layout(precision: str, parity: str, basis: str) -> Native:
    return options("lattask_layout", precision=precision, parity=parity, basis=basis)


def exchange(
    field: Resource, form: Form, memory: Memory, origin: Sequence[int] | None, basis: Basis, *, inwards: bool
) -> None:
    arguments = (memory.pointer, memory.size, _layout(field, form, memory, origin, basis))
    if memory.gpu is None:
        function = lib.lattask_field_import if inwards else lib.lattask_field_export
        call(field.lattice, function, field, *arguments, activity="waiting for a field")
    else:
        function = lib.lattask_field_import_device if inwards else lib.lattask_field_export_device
        call(field.lattice, function, field, memory.gpu, *arguments, activity="waiting for a field")
