"""Norms and dot products, which stay on the device until Python looks at them."""

from __future__ import annotations

import cmath
import numbers
import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy
from numpy.typing import DTypeLike, NDArray

from ._core.native import Native, check, ffi, lib
from ._core.resource import Resource, call
from ._core.session import Handle
from .errors import ArgumentError
from .runtime import Lattice

Value: TypeAlias = Any
"""A float or a complex; for a batch, an array of those."""


def _new_result(lattice: Lattice) -> Handle:
    place = ffi.new("lattask_result **")
    check(lib.lattask_result_create(lattice._pointer, place))
    return lattice._session.own(place[0], lib.lattask_result_free)


def _on_value(function: Callable[..., Value], reflected: bool = False) -> Callable[..., Value]:
    def method(self: Sum, *others: object) -> Value:
        values = [other.value if isinstance(other, Sum) else other for other in others]
        if values and isinstance(values[0], Resource):
            return NotImplemented
        return function(*values, self.value) if reflected else function(self.value, *values)

    return method


class Sum(Resource):
    """The number that `dot` or `norm2` will give; for a batch, one for each member.

    Use it as a number. As a coefficient of a field it needs no wait, nor do its `real` part and its products and
    quotients, so `x += rr / dot(p, ap) * p` only submits tasks. All else waits, and gives plain numbers or arrays.
    """

    __array_priority__ = 1.0  # so that NumPy's numbers leave products to it
    _members: int
    _is_complex: bool
    _factor: complex  # by which the result is multiplied
    _value: Value

    def __init__(self) -> None:
        raise TypeError("a Sum comes from dot() or norm2()")

    @classmethod
    def _of(cls, lattice: Lattice, result: Handle, members: int, is_complex: bool, factor: complex = 1) -> Sum:
        made = cls._blank(lattice)
        made._take(result)
        made._members, made._is_complex, made._factor, made._value = members, is_complex, factor, None
        return made

    @classmethod
    def _expecting(cls, lattice: Lattice, members: int, is_complex: bool, factor: complex = 1) -> Sum:
        """With a result that the caller, who holds the lock, is about to submit."""
        sort = lattice._address, members * (1 + is_complex)
        result = lattice._session.reuse(sort, lambda: _new_result(lattice))
        return cls._of(lattice, result, members, is_complex, factor)

    @classmethod
    def _holding(cls, lattice: Lattice, values: NDArray[Any]) -> Sum:
        pairs = numpy.ascontiguousarray(values, dtype=complex)
        made = cls._expecting(lattice, len(pairs), is_complex=True)
        call(lattice, lib.lattask_coefficients, made, len(pairs), ffi.from_buffer("double[]", pairs))
        return made

    @property
    def value(self) -> Value:
        """Wait for it."""
        if self._value is None:
            values = ffi.new("double[]", self._members * (1 + self._is_complex))
            call(self._lattice, lib.lattask_result_wait, self, values, len(values), activity="waiting for a sum")
            if self._members == 1:
                found = complex(*values) if self._is_complex else values[0]
            else:
                found = numpy.frombuffer(ffi.buffer(values), complex if self._is_complex else float)
            self._value = found if self._factor == 1 else self._factor * found
        return self._value if self._members == 1 else self._value.copy()

    def _scaled(self, factor: complex) -> Value:
        if self._value is not None or not cmath.isfinite(factor * self._factor):
            return factor * self.value
        with self._session.lock:
            result = self._handle_in(self._session)
            return Sum._of(self._lattice, result, self._members, self._is_complex, factor * self._factor)

    def _calculated(self, operation: Native, other: Sum, factor: complex) -> Sum:
        is_complex = operation != lib.LATTASK_REAL_PART and (self._is_complex or other._is_complex)
        with self._session.lock:
            a, b = self._handle_in(self._session), other._handle_in(self._session)
            made = Sum._expecting(self._lattice, self._members, is_complex, factor)
            check(lib.lattask_calculate(made._pointer, operation, a.pointer, b.pointer))
            return made

    def _goes_with(self, other: Sum) -> bool:
        """Whether the device can combine the two, and the host cannot without a wait."""
        if self._value is not None and other._value is not None and self._members == other._members == 1:
            return False
        return other._lattice == self._lattice and other._members == self._members and not (self.closed or other.closed)

    def __mul__(self, other: object) -> Value:
        if isinstance(other, Sum) and self._goes_with(other):
            return self._calculated(lib.LATTASK_PRODUCT, other, self._factor * other._factor)
        return self._scaled(number(other)) if isinstance(other, numbers.Complex) else _multiply(self, other)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> Value:
        if isinstance(other, Sum) and self._goes_with(other):
            return self._calculated(lib.LATTASK_QUOTIENT, other, self._factor / other._factor)
        return _divide(self, other)

    def __rtruediv__(self, other: object) -> Value:
        if self._value is not None or not isinstance(other, numbers.Complex):
            return other / self.value
        return self._calculated(lib.LATTASK_RECIPROCAL, self, 1 / self._factor) * other

    def __neg__(self) -> Value:
        return self._scaled(-1)

    @property
    def real(self) -> Value:
        if isinstance(self._factor, complex) or self.closed:
            return self.value.real
        return self._calculated(lib.LATTASK_REAL_PART, self, self._factor) if self._is_complex else self

    @property
    def imag(self) -> Value:
        return self.value.imag

    def conjugate(self) -> Value:
        return self.value.conjugate()

    __add__, __radd__ = _on_value(operator.add), _on_value(operator.add, reflected=True)
    __sub__, __rsub__ = _on_value(operator.sub), _on_value(operator.sub, reflected=True)
    __pow__, __rpow__ = _on_value(operator.pow), _on_value(operator.pow, reflected=True)
    __lt__, __le__, __eq__ = _on_value(operator.lt), _on_value(operator.le), _on_value(operator.eq)
    __gt__, __ge__, __ne__ = _on_value(operator.gt), _on_value(operator.ge), _on_value(operator.ne)
    __abs__, __pos__, __round__ = _on_value(abs), _on_value(operator.pos), _on_value(round)
    __getitem__ = _on_value(operator.getitem)

    def __float__(self) -> float:
        return float(self.value)

    def __complex__(self) -> complex:
        return complex(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __iter__(self) -> Iterator[Value]:
        yield from self.value

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return numpy.array(self.value, dtype)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, ((self.value,), 0)

    def __repr__(self) -> str:
        return "<closed lattask.Sum>" if self.closed and self._value is None else repr(self.value)


_multiply, _divide = _on_value(operator.mul), _on_value(operator.truediv)


def number(value: numbers.Complex | complex) -> complex:
    """Python's own float or complex."""
    return float(value) if isinstance(value, numbers.Real) else complex(value)


def finite(value: complex) -> complex:
    if not cmath.isfinite(value):
        raise ArgumentError(f"a coefficient is {value}, not a finite number")
    return value


def measured(field: Resource, count: int, function: Native, *arguments: object) -> NDArray[numpy.float64]:
    """Wait for the values that function(field, *arguments, result) measures."""
    with field._session.lock:
        result = Sum._expecting(field.lattice, count, is_complex=False)
        call(field.lattice, function, field, *arguments, result)
        return numpy.array(result.value, ndmin=1)
