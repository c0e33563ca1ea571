"""Arrays on a GPU, through DLPack's capsules."""

from __future__ import annotations

import ctypes
import math
from typing import Any, NamedTuple

import numpy
from numpy.typing import DTypeLike

from ._native import Native, check, ffi, lib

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

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


def is_on_gpu(array: object) -> bool:
    device = getattr(array, "__dlpack_device__", None)
    return device is not None and device()[0] in (CUDA, CUDA_MANAGED)


def _is_dense(tensor: Native, shape: tuple[int, ...]) -> bool:
    dense = 1
    for axis in reversed(range(len(shape)) if tensor.strides else ()):
        if shape[axis] > 1 and tensor.strides[axis] != dense:
            return False
        dense *= shape[axis]
    return True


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
    shape = tuple(ffi.unpack(tensor.shape, tensor.dimensions)) if tensor.dimensions > 0 else ()
    return Memory(
        capsule,
        ffi.cast("char *", tensor.data) + tensor.byte_offset,
        shape,
        dtype,
        tensor.device,
        _is_dense(tensor, shape),
        not (is_versioned and managed.flags & lib.DLPACK_READ_ONLY),
    )


def _address(pointer: Native) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def allocate(gpu: int, shape: tuple[int, ...], dtype: DTypeLike, is_versioned: bool) -> Memory:
    """A new array, whose owner is a capsule for its consumer."""
    kind, extents, place = numpy.dtype(dtype), ffi.new("int64_t[]", shape), ffi.new("void **")
    size = math.prod(shape) * kind.itemsize
    check(lib.lattask_device_array_create(gpu, size, place))
    tensor = [place[0], CUDA, gpu, len(shape), _CODES[kind.kind], 8 * kind.itemsize, 1, extents]
    managed = lib.dlpack_manage(ffi.new("struct dlpack_tensor *", tensor), size, is_versioned)
    if managed == ffi.NULL:
        raise MemoryError
    name, destructor = lib.dlpack_capsule_name(is_versioned), lib.dlpack_destroy_capsule
    return Memory(_new_capsule(_address(managed), _address(name), _address(destructor)), place[0], shape, kind, gpu)
