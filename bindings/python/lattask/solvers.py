"""Solvers: x = A⁻¹ b for any operator, to a residual that is recomputed in double precision."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from ._core import calls
from ._core.native import Native, check, defaults, described, ffi, lib, options, reals, require
from ._core.resource import Resource, call
from ._fields.arrays import Precision
from .eigenpairs import Eigenpairs
from .errors import ArgumentError, NotConverged
from .fields import Field
from .operators import Operator

_USUAL = defaults("lattask_solve_options")
_progress = calls.reporter("void(void *, int, double)", "solving: iteration {}, residual {:.1e}".format)


class Solution(Field):
    """The field that a solve gives.

    Attributes:
        reports: for each member, its "iterations", "converged", "true_residual", "relative_residual" and "fell_back".
    """

    reports: list[dict[str, Any]]

    @property
    def iterations(self) -> int:
        """Of the slowest member."""
        return int(max(report["iterations"] for report in self.reports))

    @property
    def residual(self) -> float:
        """The largest |b - A x| / |b| of any member."""
        return float(max(report["true_residual"] for report in self.reports))

    @property
    def converged(self) -> bool:
        return all(report["converged"] for report in self.reports)


class Solver(Operator):
    """The operator A⁻¹, which keeps its workspace from one solve to the next. It can precondition another solver.

    Quark operators on all sites are solved on the even ones. docs/solvers.md compares the methods.

    Args:
        method: "cg", "bicgstab" or "gcr". By default it is GCR with a preconditioner, CG for staggered quarks and
            positive operators, and otherwise BiCGStab.
        tolerance: on |b - A x| / |b|.
        relative_tolerance: for heavy quarks, on the root of the site average of |r|² / |x|² as well.
        precision: of the iteration: "double", "single" or "half". It is raised where that stalls.
        preconditioner: an approximation to A⁻¹, such as a `Solver` with `steps` or a multigrid cycle.
        steps: above 0, it is a preconditioner that makes so many iterations, and never waits.
        directions: after which GCR starts afresh; 0 is 8.
        deflation: the low modes of a positive A, or for staggered quarks of `operator(0, "even")`.
    """

    def __init__(
        self,
        operator: Operator,
        *,
        method: Literal["cg", "bicgstab", "gcr"] | None = None,
        tolerance: float = _USUAL.tolerance,
        relative_tolerance: float = _USUAL.relative_tolerance,
        max_iterations: int = _USUAL.max_iterations,
        precision: Precision = _USUAL.precision,
        preconditioner: Operator | None = None,
        steps: int = _USUAL.steps,
        directions: int = _USUAL.directions,
        deflation: Eigenpairs | None = None,
    ) -> None:
        self._begin(require("operator", operator, Operator).lattice)
        if method is None and preconditioner is not None:
            method = "gcr"
        elif method is None and (operator.positive or (operator._has_positive_half and steps == 0)):
            method = "cg"
        self._options = options(
            "lattask_solve_options",
            solver=None if method is None else require("method", method, str),
            tolerance=tolerance,
            relative_tolerance=relative_tolerance,
            max_iterations=max_iterations,
            precision=precision,
            steps=steps,
            directions=directions,
            progress=_progress,
        )
        other = ffi.NULL if preconditioner is None else require("preconditioner", preconditioner, Operator)
        with self._session.lock:
            if deflation is not None:
                self._options.deflation = require("deflation", deflation, Eigenpairs)._handle_in(self._session).pointer
            lowest = operator._precision if steps else "half"
            self._make(lib.lattask_solver_create, operator, other, self._options, lowest=lowest, needs=[deflation])

    def _for(self, b: Field, count: int) -> tuple[Field, list[Solution], Native]:
        """The source in double precision, zeros for the solutions, and room for their reports."""
        source = b if require("b", b, Field).precision == "double" else b.astype("double")
        solutions = [Solution(*b.space, batch=b.batch) for _ in range(count)]
        return source, solutions, ffi.new("lattask_solve_report[]", count * b.batch)

    def _judge(self, solutions: list[Solution], reports: Native, result: object) -> None:
        for k, x in enumerate(solutions):
            x.reports = [described(reports[k * x.batch + member]) for member in range(x.batch)]
        for x in solutions:
            if not x.converged:
                raise NotConverged(f"the residual is {x.residual:.2e} after {x.iterations} iterations", result)

    def _from_guess(self) -> Resource:
        """A solver like this one that starts from x as it is, which the library settles when it makes one."""
        chosen = ffi.new("lattask_solve_options *", self._options[0])
        chosen.use_guess = True
        needed = self._handle_in(self._session).needs
        operators = [handle.pointer for handle in needed if handle.free == lib.lattask_operator_free]
        made = Resource._blank(self._lattice)
        arguments = (*operators, ffi.NULL)[:2]
        made._create(lib.lattask_solver_create, *arguments, chosen, free=lib.lattask_operator_free, needs=[self])
        return made

    def solve(self, b: Field, *, guess: Field | None = None) -> Solution:
        """Wait for x with A x = b, for each member of b, or else raise `NotConverged`."""
        with self._session.lock:
            source, (x,), reports = self._for(b, 1)
            if guess is not None:
                x.assign(require("guess", guess, Field))
            solver = self if guess is None else self._from_guess()
            call(self._lattice, lib.lattask_solve, solver, x, source, reports, activity="solving")
        self._judge([x], reports, x)
        return x

    def solve_shifts(self, b: Field, shifts: Sequence[float]) -> list[Solution]:
        """The same for (A + shift) x = b. For a positive A, all shifts share one multi-shift CG."""
        values = reals("shifts", shifts)
        if not 1 <= len(values) <= lib.LATTASK_MAX_SHIFTS:
            raise ArgumentError(f"there are {len(values)} shifts, but must be from 1 to {lib.LATTASK_MAX_SHIFTS}")
        source, solutions, reports = self._for(b, len(values))

        def work() -> None:
            outputs = [x._pointer for x in solutions]
            check(lib.lattask_solve_shifts(self._pointer, len(values), values, outputs, source._pointer, reports))

        calls.run(self._session, work, [self, source, *solutions], "solving")
        self._judge(solutions, reports, solutions)
        return solutions

    def __call__(self, x: Field) -> Field:
        """`solve(x)` in the precision of x; or with `steps`, what those make of it."""
        if self._options.steps > 0 or self._session.products > 0:  # within another, falling short is no failure
            return super().__call__(x)
        solution = self.solve(x)
        return solution if x.precision == "double" else solution.astype(x.precision)


def solve(operator: Operator, b: Field, *, guess: Field | None = None, **options: Any) -> Solution:  # noqa: ANN401
    """x with A x = b, or else `NotConverged`. The options are those of `Solver`."""
    with Solver(operator, **options) as solver:
        return solver.solve(b, guess=guess)
