"""Arithmetic on fields.

A field is either stored, or a linear combination of up to four stored ones, which one pass computes when it is first
needed. Its terms use the native fields, not the Python objects. A native field is written only by its sole user, and
any other writer gets a new one. So a combination keeps its value whatever becomes of its operands, while `x += a * p`
and `p = r + b * p` work in place.
"""

from __future__ import annotations

import functools
import math
import numbers
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from .._core.native import Native, check, choice, choices, ffi, lib
from .._core.resource import Resource
from .._core.session import Handle, Session
from ..errors import ArgumentError
from ..runtime import Lattice
from ..sums import Sum, finite, number
from .arrays import Form, Precision, is_real

if TYPE_CHECKING:
    from ..fields import Field

Coefficient: TypeAlias = complex | Sum | NDArray[Any]

_MOST_TERMS = len(ffi.new("lattask_pass *").terms)


class _Term(NamedTuple):
    factor: complex
    field: Handle
    each: Handle | None = None  # a result that multiplies it too


def native_space(lattice: Lattice, kind: object, parity: object) -> tuple[Native, int, int]:
    return lattice._pointer, choice("kind", kind, "lattask_kind"), choice("parity", parity, "lattask_parity")


@functools.cache
def _is_large(dims: tuple[int, ...], form: Form) -> bool:
    """A large spare field must not stand in the way of new ones."""
    return math.prod(dims + form.site_shape) > 1 << 22


def _pass(out: Native, terms: list[_Term]) -> Native:
    listed = [(x.pointer, a.real, a.imag, each.pointer if each else ffi.NULL) for a, x, each in terms]
    return ffi.new("lattask_pass *", (out, listed))


class Linear(Resource):
    """The part of `Field` that stores and combines. Methods that do not take the session's lock expect it."""

    __array_ufunc__ = None  # so that NumPy leaves `number * field` to the field
    _form: Form
    _stored: Handle
    _terms: list[_Term] | None = None  # unless None, they stand in for `_stored`
    _is_read_only = False

    def _like(self, form: Form) -> Field:
        """A blank field of the public class for that form."""
        raise NotImplementedError

    def _take(self, handle: Handle) -> None:
        handle.users += 1
        before, self._claim.handles, self._stored, self._terms = self._claim.handles, [handle], handle, None
        self._session.let_go(before)

    def _allocate(self) -> Handle:
        """A native field of zeros that nobody uses yet."""
        kind, parity, precision, batch = self._form
        place, space = ffi.new("lattask_field **"), native_space(self._lattice, kind, parity)
        self._session.settle()
        self._session.drop_spares(only_large=True)
        bits = choice("precision", precision, "lattask_precision")
        check(lib.lattask_field_create(space, bits, batch, place))
        return self._session.own(place[0], lib.lattask_field_free)

    def _room(self) -> Handle:
        """A native field that is about to be overwritten. Making a new one takes longer than filling it."""
        is_large = _is_large(self._lattice._dims, self._form)
        return self._session.reuse((self._lattice._address, self._form), self._allocate, is_large)

    def _unset(self, form: Form) -> Field:
        """One whose every site the caller will write."""
        with self._session.lock:
            made = self._like(form)
            made._take(made._room())
            return made

    def _converted(self, form: Form) -> Field:
        with self._session.lock:
            source, made = self._handle_in(self._session), self._like(form)
            made._take(made._allocate())
            check(lib.lattask_field_copy(made._pointer, source.pointer))
            return made

    def _become(self, terms: list[_Term]) -> None:
        handles = [handle for term in terms for handle in (term.field, term.each) if handle]
        self._session.hold(handles)
        before, self._claim.handles, self._terms = self._claim.handles, handles, terms
        self._session.let_go(before)

    def _handle_in(self, session: Session) -> Handle:
        self._check(session)
        if self._terms is not None:
            self._compute(self._terms)
        return self._stored

    def _compute(self, terms: list[_Term]) -> None:
        self._session.settle()
        for _, out, _ in terms:
            if out.users == 1:
                break
        else:
            out = self._room()
            out.users += 1
            self._claim.handles.append(out)
        whole = _pass(out.pointer, terms)
        self._stored, self._terms = out, None  # no Ctrl-C can part this line from the next
        status = lib.lattask_combine(whole)
        if status != lib.LATTASK_OK:  # `out` may be half written
            self.close()
            check(status)
        self._take(out)

    def _prepare_to_write(self) -> None:
        self._require_writable()
        self._session.settle()
        if self._handle_in(self._session).users > 1:
            with self._converted(self._form) as copy:
                self._take(copy._stored)

    def _require_writable(self) -> None:
        if self._is_read_only:
            raise ArgumentError("this field is only lent, and cannot be changed: change its copy()")

    def _store_in(self, out: Native) -> None:
        """Give its value to a native field that is not Python's."""
        check(lib.lattask_combine(_pass(out, self._terms_in(self._session))))

    def _terms_in(self, session: Session) -> list[_Term]:
        self._check(session)
        if self._form.kind == "links":
            raise TypeError("links have no arithmetic: use matrices() for that")
        return self._terms or [_Term(1, self._stored)]

    def _alike(self, other: Linear, precision: Precision | None = None) -> tuple[Linear, Linear]:
        """Both in one precision, by default the higher."""
        if other._form == self._form and other._lattice == self._lattice:
            return self, other
        self._check(self._session)
        other._check(self._session)
        precisions = (self._form.precision, other._form.precision)
        form = self._form._replace(precision=precision or min(precisions, key=choices("lattask_precision").__getitem__))
        if other._form._replace(precision=form.precision) != form or other._lattice != self._lattice:
            raise ArgumentError(f"the fields do not match: {self!r} and {other!r}")
        first, second = (field if field._form == form else field._converted(form) for field in (self, other))
        return first, second

    def _sum_with(self, other: Linear, sign: int) -> list[_Term]:
        own, others = self._terms_in(self._session), other._terms_in(self._session)
        if len(own) + len(others) > _MOST_TERMS:
            (self if len(own) >= len(others) else other)._handle_in(self._session)
            return self._sum_with(other, sign)
        return own + (others if sign == 1 else [_Term(-a, x, each) for a, x, each in others])

    def _product_with(self, coefficient: Sum | complex) -> list[_Term]:
        terms = self._terms_in(self._session)
        factor = coefficient._factor if isinstance(coefficient, Sum) else coefficient
        if is_real(self._form.kind) and factor.imag != 0:
            raise TypeError(f"a field of kind {self._form.kind!r} takes only real coefficients")
        if not isinstance(coefficient, Sum):
            return [_Term(finite(factor * a), x, each) for a, x, each in terms]
        if any(term.each for term in terms):
            terms = [_Term(1, self._handle_in(self._session))]
        return [_Term(finite(factor * a), x, coefficient._handle_in(self._session)) for a, x, _ in terms]

    def _coefficient(self, given: object) -> Sum | complex:
        """A result on this lattice with a value for each member, or one plain number."""
        if type(given) is float:
            return given
        if isinstance(given, Sum) and given._lattice == self._lattice and given._members == self._form.batch:
            return given if not given.closed else self._coefficient(given.value)
        if isinstance(given, numbers.Complex):
            return number(given)
        values = numpy.asarray(given) if isinstance(given, Sum | numpy.ndarray) else None
        if values is None or values.dtype.kind not in ("iuf" if is_real(self._form.kind) else "iufc"):
            raise TypeError(f"a field of kind {self._form.kind!r} cannot be multiplied by {type(given).__name__}")
        if values.size == 1:
            return number(values.item())
        if values.shape != (self._form.batch,):
            raise ArgumentError(f"a coefficient has the shape {values.shape}, but the batch is {self._form.batch}")
        return Sum._holding(self._lattice, values)

    def _combination(self, terms: list[_Term]) -> Field:
        made = self._like(self._form)
        made._become(terms)
        return made

    def _plus(self, other: Linear, sign: int) -> Field:
        with self._session.lock:
            first, second = self._alike(other)
            return first._combination(first._sum_with(second, sign))

    def _times(self, given: object) -> Field:
        with self._session.lock:
            coefficient = self._coefficient(given)
            return self._combination(self._product_with(coefficient))

    def _add(self, other: Linear, sign: int) -> None:
        with self._session.lock:
            self._require_writable()
            _, addend = self._alike(other, self._form.precision)
            self._become(self._sum_with(addend, sign))
            self._handle_in(self._session)

    def _scale(self, given: object) -> None:
        with self._session.lock:
            self._require_writable()
            coefficient = self._coefficient(given)
            self._become(self._product_with(coefficient))
            self._handle_in(self._session)
