"""Linear operators: what solvers take. They come from the quark actions, from each other, and from functions."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, overload

from ._core import calls
from ._core.native import Native, check, lib, options, real, require, whole, word_for
from ._core.resource import Resource, call
from ._fields import lending
from ._fields.arrays import Precision
from ._fields.linear import native_space
from .errors import ArgumentError
from .fields import Field, Space
from .runtime import Lattice

if TYPE_CHECKING:
    from typing_extensions import Self

Function = Callable[[Field], Field]

_DEEPEST = 100  # a product takes room on the C stack for each level


class Operator(Resource):
    """A linear map A of the fields of one space. This makes one from a function, which returns A x for a field x.

    `A @ x` submits the product. `A @ B`, `A + B`, `2 * A` and `A + 0.5`, which adds that multiple of the identity, are
    operators again. Each keeps what it is made from.

    Args:
        function: gets a field that it cannot change.
        space: where it acts, such as `x.space` or another operator's.
        dagger: the function for A†, where A is not hermitian.
        hermitian: whether A is. The eigensolver needs that.
        positive: whether it is hermitian with no negative eigenvalue, so that CG applies.
        precision: the lowest that the function takes. Solvers are faster in "single".
    """

    _space: Space
    _flags: int
    _depth: int
    _precision: Precision  # the lowest that it takes
    _only_submits = False  # it neither waits nor calls Python
    _has_positive_half = False  # the system on the even sites, to which solvers reduce it

    def __init__(
        self,
        function: Function,
        space: Space,
        *,
        dagger: Function | None = None,
        hermitian: bool = False,
        positive: bool = False,
        precision: Precision = "double",
    ) -> None:
        if not callable(function) or not (dagger is None or callable(dagger)):
            raise TypeError("an operator is made from functions that take a field and return one")
        self._begin(require("the space's lattice", require("space", space, Space).lattice, Lattice))
        flags = lib.LATTASK_HERMITIAN * bool(hermitian) | lib.LATTASK_POSITIVE * bool(positive)
        self._define(space, function, dagger, flags, precision, may_keep=True)

    def _define(
        self, space: Space, function: Function, dagger: Function | None, flags: int, lowest: Precision, may_keep: bool
    ) -> None:
        def apply(_context: Native, product: Native) -> int:
            if may_keep:  # after a wait, a solver submits no product that it might skip, and so leave undefined
                check(lib.lattask_field_wait(getattr(product, "in")))
            _multiply(space.lattice, dagger if product.dagger and dagger else function, product)
            return int(lib.LATTASK_OK)

        signature = "lattask_status(void *, const lattask_product *)"
        self._callback = calls.callback(signature, apply, lib.LATTASK_ERROR_INTERRUPTED)
        flags |= lib.LATTASK_HAS_DAGGER * (dagger is not None)
        definition = options("lattask_operator_definition", flags=flags, precision=lowest, apply=self._callback)
        definition.space = native_space(*space)
        self._make(lib.lattask_operator_create, definition, lowest=lowest)

    def _make(
        self, function: Native, *arguments: object, lowest: Precision, needs: Iterable[Resource | None] = ()
    ) -> Self:
        """Become the operator that the function makes. It needs the resources among the arguments too."""
        needed = [*(given for given in arguments if isinstance(given, Resource)), *needs]
        self._depth = 1 + max((need._depth for need in needed if isinstance(need, Operator)), default=0)
        if self._depth > _DEEPEST:
            raise ArgumentError(f"operators are made from each other more than {_DEEPEST} deep")
        with self._session.lock:
            self._create(function, *arguments, free=lib.lattask_operator_free, needs=needed)
            space, self._flags = lib.lattask_operator_space(self._pointer), lib.lattask_operator_flags(self._pointer)
        words: Any = word_for("lattask_kind", space.kind), word_for("lattask_parity", space.parity)
        self._space, self._precision = Space(self._lattice, *words), lowest
        return self

    def _derived(self, function: Native, *arguments: object) -> Operator:
        made = Operator._blank(self._lattice)._make(function, self, *arguments, lowest=self._precision)
        made._only_submits = self._only_submits
        return made

    def _joined(self, other: Operator, function: Callable[[Operator, Operator, Field], Field], flags: int) -> Operator:
        """The operator x -> function(self, other, x), whose dagger is the same of the two daggers, swapped."""
        if other._space != self._space:
            raise ArgumentError(f"the operators act in different spaces: {self!r} and {other!r}")
        first, second = self._shifted(1, 0), other._shifted(1, 0)  # which nobody can close
        daggers = (other.dagger, self.dagger) if self._flags & other._flags & lib.LATTASK_HAS_DAGGER else None
        dagger = daggers and (lambda x: function(*daggers, x))
        lowest = min(self._precision, other._precision, key=("double", "single", "half").index)
        made = Operator._blank(self._lattice)
        made._define(self._space, lambda x: function(first, second, x), dagger, flags, lowest, may_keep=False)
        made._depth = 1 + max(self._depth, other._depth)
        return made

    def _shifted(self, scale: float, shift: float) -> Operator:
        return self._derived(lib.lattask_shifted_operator, scale, shift)

    @property
    def space(self) -> Space:
        return self._space

    @property
    def hermitian(self) -> bool:
        return bool(self._flags & lib.LATTASK_HERMITIAN)

    @property
    def positive(self) -> bool:
        return bool(self._flags & lib.LATTASK_POSITIVE)

    @property
    def dagger(self) -> Operator:
        """A†."""
        return self._derived(lib.lattask_adjoint_operator)

    @property
    def normal(self) -> Operator:
        """A†A, which is positive."""
        return self._derived(lib.lattask_normal_operator)

    def chebyshev(self, low: float, high: float, degree: int) -> Operator:
        """The polynomial of a hermitian A that is within ±1 for eigenvalues from `low` to `high`, and grows below."""
        return self._derived(
            lib.lattask_chebyshev_operator, real("low", low), real("high", high), whole("degree", degree)
        )

    def __call__(self, x: Field) -> Field:
        """A x, as is `A @ x`."""
        with self._session.lock:
            source, own = require("x", x, Field)._handle_in(self._session), self._pointer
            if x.kind != self._space.kind:
                raise ArgumentError(f"the operator acts on {self._space.kind} fields, and this is a {x.kind} field")
            product = x._unset(x._form)
            if self._only_submits:  # a GPU may be idle until this returns, and a watch takes as long as the rest
                check(lib.lattask_operator_apply(own, product._stored.pointer, source.pointer, False))
            else:
                call(
                    self._lattice, lib.lattask_operator_apply, self, product, x, False, activity="applying an operator"
                )
            if self._session.calls == 0:  # so that the workers are busy while Python goes on
                lib.lattask_flush(self._session.runtime)
            return product

    @overload
    def __matmul__(self, other: Field) -> Field: ...
    @overload
    def __matmul__(self, other: Operator) -> Operator: ...
    def __matmul__(self, other: Field | Operator) -> Field | Operator:
        if isinstance(other, Operator):
            return self._joined(other, lambda a, b, x: a(b(x)), 0)
        return self(other)

    def __add__(self, other: Operator | float) -> Operator:
        if isinstance(other, Operator):
            shared = self._flags & other._flags & (lib.LATTASK_HERMITIAN | lib.LATTASK_POSITIVE)
            return self._joined(other, lambda a, b, x: a(x) + b(x), shared)
        return self._shifted(1, real("a shift", other))

    def __mul__(self, factor: complex) -> Operator:
        if isinstance(factor, numbers.Complex) and not isinstance(factor, numbers.Real):
            phase = Operator._blank(self._lattice)
            phase._define(
                self._space, lambda x: factor * x, lambda x: factor.conjugate() * x, 0, self._precision, False
            )
            return phase @ self
        return self._shifted(real("a factor", factor), 0)

    def __sub__(self, other: Operator | float) -> Operator:
        return self + -other

    def __rsub__(self, other: float) -> Operator:
        return self._shifted(-1, real("a shift", other))

    def __truediv__(self, divisor: complex) -> Operator:
        return self * (1 / divisor)

    def __neg__(self) -> Operator:
        return self._shifted(-1, 0)

    __radd__, __rmul__ = __add__, __mul__
    __array_ufunc__ = None  # so that NumPy leaves `number * operator` to the operator

    def _summary(self) -> str:
        quality = "positive, " if self.positive else "hermitian, " if self.hermitian else ""
        return f"{quality}for {self._space.kind} fields, parity {self._space.parity}"


def _multiply(lattice: Lattice, function: Function, product: Native) -> None:
    def use(x: Field) -> None:
        model = x._like(x._form)  # the function may close x
        _store(require("what an operator's function returns", function(x), Field), model, product.out)

    session = lattice._session
    outer = session.products
    try:
        session.products = outer + 1
        lending.lend_field(Field, lattice, getattr(product, "in"), use)
    finally:
        session.products = outer


def _store(value: Field, model: Field, out: Native) -> None:
    value._check(model._session)
    if (value.space, value.batch) != (model.space, model.batch):
        raise ArgumentError(f"an operator's function has returned {value!r}, which does not match its input")
    if value.precision == model.precision:
        value._store_in(out)
    else:
        check(lib.lattask_field_copy(out, value._pointer))
