"""Fields: their making, their arithmetic, and their exchange with arrays."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, cast

import numpy
from numpy.typing import DTypeLike, NDArray

from ._core.native import Native, check, choice, described, lib, require, whole, wholes
from ._core.resource import call
from ._core.session import Handle
from ._fields import arrays, dlpack
from ._fields.arrays import Array, Basis, Form, Kind, Parity, Precision
from ._fields.linear import Coefficient, Linear
from .errors import ArgumentError
from .runtime import Lattice
from .sums import Sum

if TYPE_CHECKING:
    from typing_extensions import Self


class Space(NamedTuple):
    """Where fields live and operators act. `Field(*space)` makes a field there."""

    lattice: Lattice
    kind: Kind
    parity: Parity


class Field(Linear):
    """A batch of members, such as the right-hand sides of a solve, with some numbers at each site. It starts as zeros.

    Fields add, subtract and multiply by numbers, or by an array with one for each member. That only submits tasks, and
    up to four terms take one pass over memory. As with NumPy's arrays, `x + y` is a new value, and `x += y` changes x.

    `numpy.asarray(field)` gives a copy with the axes t, z, y and x, then one for the members if there are several, and
    then those of the kind. So does `from_dlpack` of CuPy or PyTorch, on the GPU.

    Args:
        kind: "vector" (3 colours), "spinor" (4 spins, 3 colours), "matrix" (3, 3), "complex", the real "scalar", or
            "algebra" (8 reals).
        parity: the sites that it has: "both", "even" or "odd". Its arrays have zeros on the others.
        precision: "double", "single" or, for vectors and spinors, "half".
        batch: the number of members.
    """

    _links_class: ClassVar[type[Field]]

    def __init__(
        self,
        lattice: Lattice,
        kind: Kind = "vector",
        parity: Parity = "both",
        *,
        precision: Precision = "double",
        batch: int = 1,
    ) -> None:
        if kind == "links":
            raise ArgumentError("lattask.Gauge makes a field of links")
        self._begin(require("lattice", lattice, Lattice))
        self._form = Form(kind, parity, precision, whole("batch", batch))
        with self._session.lock:
            self._take(self._allocate())

    @classmethod
    def _of(cls, lattice: Lattice, handle: Handle) -> Self:
        """Around a native field. The caller holds the lock."""
        made = cls._blank(lattice)
        made._take(handle)
        info = described(lib.lattask_field_describe(handle.pointer)[0])
        made._form = Form(*(info[name] for name in Form._fields))
        return made

    @classmethod
    def _adopt(cls, lattice: Lattice, pointer: Native) -> Self:
        """Take over a native field that has been made on this lattice."""
        with lattice._session.lock:
            lattice._session.check()
            return cls._of(lattice, lattice._session.own(pointer, lib.lattask_field_free))

    @classmethod
    def _borrow(cls, lattice: Lattice, pointer: Native) -> Self:
        """Read a native field that C code owns, and that lasts as long as the session."""
        made = cls._of(lattice, Handle(pointer, None, ()))
        made._is_read_only = True
        return made

    def _like(self, form: Form) -> Field:
        return self._of_form(self._lattice, form)

    @classmethod
    def _of_form(cls, lattice: Lattice, form: Form) -> Field:
        made = (cls._links_class if form.kind == "links" else Field)._blank(lattice)
        made._form = form
        return made

    @property
    def kind(self) -> Kind:
        return self._form.kind

    @property
    def parity(self) -> Parity:
        return self._form.parity

    @property
    def precision(self) -> Precision:
        return self._form.precision

    @property
    def batch(self) -> int:
        return self._form.batch

    @property
    def space(self) -> Space:
        return Space(self._lattice, self.kind, self.parity)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of its array."""
        return self._lattice.dims[::-1] + self._form.site_shape

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """Of its array."""
        return self._form.dtype

    def copy(self) -> Self:
        return self.astype(self.precision)

    def astype(self, precision: Precision) -> Self:
        """A copy in that precision."""
        return cast("Self", self._converted(self._form._replace(precision=precision)))

    def on(self, parity: Parity) -> Field:
        """A copy on the "even" or the "odd" sites, or on "both", with zeros where this field has none."""
        return self._converted(self._form._replace(parity=parity))

    def zeros_like(self) -> Field:
        return Field(*self.space, precision=self.precision, batch=self.batch)

    def wait(self) -> Self:
        """Wait until it is computed, and raise any failure on the way there. Only timings need this."""
        call(self._lattice, lib.lattask_field_wait, self, activity="waiting for a field")
        return self

    def assign(
        self, values: Field | Array, *, origin: Sequence[int] | None = None, basis: Basis = "degrand-rossi"
    ) -> None:
        """Set the sites that another field, or an array on the host or a GPU, has too.

        Args:
            values: for a field of one parity, an array may have just its sites, with half the extent along x.
            origin: x, y, z and t of the first site, where the array is this rank's block of the lattice.
            basis: the array's gamma basis, for spinors.
        """
        memory = None if isinstance(values, Field) else arrays.source(values, self.kind)
        with self._session.lock:
            self._prepare_to_write()
            if memory is not None:
                arrays.exchange(self, self._form, memory, origin, basis, inwards=True)
            elif values is not self:
                call(self._lattice, lib.lattask_field_copy, self, values)

    def export(self, out: Array, *, origin: Sequence[int] | None = None, basis: Basis = "degrand-rossi") -> Array:
        """Fill a contiguous array on the host or a GPU, and return it. It is the reverse of `assign`."""
        if isinstance(out, Field):
            raise TypeError("out must be an array: a field takes another by assign()")
        arrays.exchange(self, self._form, arrays.target(out), origin, basis, inwards=False)
        return out

    def block(self, origin: Sequence[int], extent: Sequence[int]) -> NDArray[Any]:
        """The array of a part of the lattice, given along x, y, z and t. Each rank may ask for another."""
        array = numpy.empty((*wholes("extent", extent, 4)[::-1], *self._form.site_shape), self.dtype)
        self.export(array, origin=origin)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a field's array is always a copy")
        return numpy.asarray(self.export(numpy.empty(self.shape, self.dtype)), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (dlpack.CPU, 0) if self._lattice._gpu < 0 else (dlpack.CUDA, self._lattice._gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:  # noqa: ANN401
        """A copy, which is complete, and so ready for any stream."""
        device, number = dl_device or self.__dlpack_device__()
        if copy is False or device not in (dlpack.CPU, dlpack.CUDA):
            raise BufferError("a field's array is always a copy, on the host or on a CUDA device")
        is_versioned = max_version is not None and max_version[0] >= 1
        if device == dlpack.CPU:
            array = self.__array__()
            return array.__dlpack__(max_version=max_version) if is_versioned else array.__dlpack__()
        self._check(self._session)
        memory = dlpack.allocate(number, self.shape, self._form.dtype, is_versioned)
        arrays.exchange(self, self._form, memory, None, "degrand-rossi", inwards=False)
        return memory.owner

    def __add__(self, other: Field) -> Field:
        return self._plus(require("what is added to a field", other, Field), 1)

    def __radd__(self, other: Field | Literal[0]) -> Field:
        """For `sum`, which starts from 0."""
        return self._times(1) if isinstance(other, int) and other == 0 else self + other

    def __sub__(self, other: Field) -> Field:
        return self._plus(require("what is subtracted from a field", other, Field), -1)

    def __mul__(self, coefficient: Coefficient) -> Field:
        return self._times(coefficient)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Coefficient) -> Field:
        return self._times(1 / divisor)

    def __neg__(self) -> Field:
        return self._times(-1)

    def __iadd__(self, other: Field) -> Self:
        self._add(require("what is added to a field", other, Field), 1)
        return self

    def __isub__(self, other: Field) -> Self:
        self._add(require("what is subtracted from a field", other, Field), -1)
        return self

    def __imul__(self, coefficient: Coefficient) -> Self:
        self._scale(coefficient)
        return self

    def __itruediv__(self, divisor: Coefficient) -> Self:
        self._scale(1 / divisor)
        return self

    def __deepcopy__(self, _: object = None) -> Self:
        return self.copy()

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[Any, ...]:
        remake = functools.partial(field, kind=self.kind, parity=self.parity, precision=self.precision)
        return remake, (self.__array__(),), {name: value for name, value in vars(self).items() if name[0] != "_"}

    def _summary(self) -> str:
        sites = "" if self.parity == "both" else f", {self.parity} sites"
        members = f", batch of {self.batch}" if self.batch > 1 and self.kind != "links" else ""
        return f"{self.kind}, {self.precision} precision{sites}{members}"


def field(
    array: Array,
    kind: Kind,
    parity: Parity = "both",
    *,
    precision: Precision = "double",
    lattice: Lattice | None = None,
    origin: Sequence[int] | None = None,
    basis: Basis = "degrand-rossi",
) -> Field:
    """A field with the values of an array on the host or a GPU, whose axes are as `Field` describes them.

    Without a `lattice`, the array's shape gives one. The other arguments are those of `Field` and `Field.assign`.
    """
    choice("kind", kind, "lattask_kind")
    choice("parity", parity, "lattask_parity")
    choice("precision", precision, "lattask_precision")
    memory = arrays.source(array, kind)
    form = arrays.form_of(memory.shape, kind, parity, precision)
    if lattice is None and origin is not None:
        raise ArgumentError("a block at an origin needs its lattice")
    lattice = Lattice._usual(memory.shape[3::-1]) if lattice is None else require("lattice", lattice, Lattice)
    made = Field._of_form(lattice, form)
    with lattice._session.lock:
        made._take(made._room())
    arrays.exchange(made, form, memory, origin, basis, inwards=True)
    return made


def dot(x: Field, y: Field) -> Sum:
    """The complex sum of conj(x) y over all sites and components, for each member."""
    with require("x", x, Field)._session.lock:
        operands = x._alike(require("y", y, Field))
        first, second = operands[0]._pointer, operands[1]._pointer
        result = Sum._expecting(x.lattice, x.batch, is_complex=True)
        check(lib.lattask_dot(first, second, result._pointer))
        return result


def norm2(x: Field) -> Sum:
    """The real sum of |x|² over all sites and components, for each member."""
    with require("x", x, Field)._session.lock:
        pointer = x._pointer
        result = Sum._expecting(x.lattice, x.batch, is_complex=False)
        check(lib.lattask_norm2(pointer, result._pointer))
        return result
