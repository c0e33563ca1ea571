"""Arrays on a GPU, through DLPack's capsules."""

from __future__ import annotations

import ctypes
import functools
import math
from typing import Any, NamedTuple

import numpy

from .._core.native import Native, check, ffi, lib

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
_DEFAULT_STREAM = 1
_CODES = {"f": 2, "c": 5}
_DTYPES = {(_CODES[t.kind], 8 * t.itemsize, 1): t for t in map(numpy.dtype, ("f4", "f8", "c8", "c16"))}
_IS_VERSIONED = {ffi.string(lib.dlpack_capsule_name(is_versioned)): is_versioned for is_versioned in (False, True)}


def _python_function(name: str, result: Any, *arguments: Any) -> Any:  # noqa: ANN401
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


_new_capsule = _python_function("PyCapsule_New", ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_capsule_name = _python_function("PyCapsule_GetName", ctypes.c_char_p, ctypes.py_object)
_capsule_pointer = _python_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)


class Memory(NamedTuple):
    """An array's numbers, which last as long as `owner`."""

    owner: object
    pointer: Native
    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]
    gpu: int | None = None
    is_dense: bool = True  # and in C's order
    is_writable: bool = True


def is_on_gpu(array: object) -> bool:
    device = getattr(array, "__dlpack_device__", None)
    return device is not None and device()[0] in (CUDA, CUDA_MANAGED)


@functools.lru_cache
def _is_dense(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    return all(shape[axis] <= 1 or stride == math.prod(shape[axis + 1 :]) for axis, stride in enumerate(strides))


def _along_axes(tensor: Native, numbers: Native) -> tuple[int, ...]:
    return tuple(ffi.unpack(numbers, tensor.dimensions)) if numbers else ()


def borrow(array: Any) -> Memory:  # noqa: ANN401
    """The producer orders its work before the default stream, for which the library waits.

    The capsule is not marked as used, so it deletes the tensor itself.
    """
    try:
        capsule = array.__dlpack__(stream=_DEFAULT_STREAM, max_version=(1, 0))
    except TypeError:  # a producer from before DLPack 1
        capsule = array.__dlpack__(stream=_DEFAULT_STREAM)
    name = _capsule_name(capsule)
    if name not in _IS_VERSIONED:
        raise BufferError(f"a capsule named {name!r} holds no unused DLPack tensor")
    is_versioned = _IS_VERSIONED[name]
    struct = "struct dlpack_versioned *" if is_versioned else "struct dlpack_legacy *"
    managed = ffi.cast(struct, _capsule_pointer(capsule, name))
    if is_versioned and managed.major != 1:
        raise BufferError(f"the array is in DLPack {managed.major}, but lattask knows version 1")
    tensor = managed.tensor
    dtype = _DTYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if dtype is None:
        raise TypeError("an array on a GPU must hold real or complex numbers in single or double precision")
    shape = _along_axes(tensor, tensor.shape)
    return Memory(
        capsule,
        ffi.cast("char *", tensor.data) + tensor.byte_offset,
        shape,
        dtype,
        tensor.device,
        _is_dense(shape, _along_axes(tensor, tensor.strides)),
        not (is_versioned and managed.flags & lib.DLPACK_READ_ONLY),
    )


def _address(pointer: Native) -> int:
    return int(ffi.cast("uintptr_t", pointer))


@functools.cache
def _capsule_parts(is_versioned: bool) -> tuple[int, int]:
    return _address(lib.dlpack_capsule_name(is_versioned)), _address(lib.dlpack_destroy_capsule)


@functools.lru_cache
def _tensor(gpu: int, shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> tuple[Native, Native]:
    """One without data, and the extents that it points to."""
    extents = ffi.new("int64_t[]", shape)
    members = [ffi.NULL, CUDA, gpu, len(shape), _CODES[dtype.kind], 8 * dtype.itemsize, 1, extents]
    return ffi.new("struct dlpack_tensor *", members), extents


def allocate(gpu: int, shape: tuple[int, ...], dtype: numpy.dtype[Any], is_versioned: bool) -> Memory:
    """A new array, whose owner is a capsule for its consumer."""
    size, place = math.prod(shape) * dtype.itemsize, ffi.new("void **")
    check(lib.lattask_device_array_create(gpu, size, place))
    tensor, _extents = _tensor(gpu, shape, dtype)
    managed = lib.dlpack_manage(tensor, place[0], size, is_versioned)
    if managed == 0:
        raise MemoryError
    return Memory(_new_capsule(managed, *_capsule_parts(is_versioned)), place[0], shape, dtype, gpu)
