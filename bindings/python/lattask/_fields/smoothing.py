"""Long runs of steps that change a gauge field in place."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterable, Sequence

from .._core import calls
from .._core.native import Native, check, choice, ffi, fill, items, lib, options
from .._core.resource import Resource, call
from ..errors import ArgumentError, LattaskWarning
from ..fields import Field

_SECONDS_AHEAD = 0.1
_PROJECTIONS = {"polar": lib.LATTASK_POLAR, "maxtrace": lib.LATTASK_MAX_TRACE}  # as the command spells them
_PARAMETERS = {
    "stout": ("rho",),
    "overimproved": ("rho", "epsilon"),
    "ape": ("alpha", "project"),
    "hyp": ("alpha", "project"),
}


def repeat(links: Field, step: Callable[[int], None], count: int, name: str) -> None:
    """Submit the steps only a moment ahead of the workers, so that little is left to run after a Ctrl-C."""
    if count < 0:
        raise ArgumentError(f"the number of {name}s is {count}, but cannot be negative")
    done = 0

    def work() -> None:
        nonlocal done
        ahead = 1
        while done < count:
            started, end = time.monotonic(), min(count, done + ahead)
            for number in range(done, end):
                step(number)
            links.wait()
            done = end
            ahead *= 2 if time.monotonic() - started < _SECONDS_AHEAD else 1

    calls.run(links._session, work, activity=lambda: f"{name} {done} of {count}")


def _smoother(links: Field) -> Resource:
    made = Resource._blank(links.lattice)
    made._create(lib.lattask_smoother_create, links, free=lib.lattask_smoother_free, needs=[links])
    return made


def _warn_if_unstable(function: Native, *arguments: object) -> None:
    growth = ffi.new("double *")
    check(function(*arguments, growth))
    if growth[0] > 1:
        message = f"these steps are unstable: each multiplies short waves by up to {growth[0]:.3g}"
        warnings.warn(message, LattaskWarning, stacklevel=4)


def smear_options(
    method: str, dims: int, alpha: float | Sequence[float] | None, project: str | None, **others: object
) -> Native:
    chosen = options("lattask_smear_options", choice("method", method, "lattask_smearing"), dims=dims, **others)
    for name, value in {"alpha": alpha, "project": project, **others}.items():
        if value is not None and name not in _PARAMETERS[method]:
            raise ArgumentError(f"{name} does not apply to {method!r}")
    if project is not None:
        if project not in _PROJECTIONS:
            raise ArgumentError(f"project is {project!r}, but must be 'polar' or 'maxtrace'")
        chosen.projection = _PROJECTIONS[project]
    if alpha is not None:
        given = items("alpha", alpha if isinstance(alpha, Iterable) else [alpha], 1 if method == "ape" else dims - 1)
        usual = list(chosen.alpha)
        fill(chosen[0], alpha=given + usual[1:] if method == "ape" else usual[: len(usual) - len(given)] + given)
    return chosen


def smear(links: Field, chosen: Native, steps: int) -> None:
    if steps > 1:
        _warn_if_unstable(lib.lattask_smear_growth, chosen)
    with _smoother(links) as smoother:
        repeat(links, lambda _: call(links.lattice, lib.lattask_smear, smoother, chosen, 1), steps, "smearing step")


def flow(links: Field, chosen: Native, observe: Callable[[float], object] | None) -> Native:
    if chosen.tolerance == 0:
        _warn_if_unstable(lib.lattask_flow_growth, chosen.action, chosen.dt)
    reached = 0.0

    def at_point(_context: Native, point: Native) -> int:
        nonlocal reached
        reached = point.time
        if observe is not None:
            observe(point.time)
        return int(lib.LATTASK_OK)

    def activity() -> str:
        return f"flow time {reached:.4g} of {chosen.time:.4g}"

    signature = "lattask_status(void *, const lattask_flow_point *)"
    chosen.observe = observer = calls.callback(signature, at_point, lib.LATTASK_ERROR_INTERRUPTED)
    report = ffi.new("lattask_flow_report *")
    with _smoother(links) as smoother:
        call(links.lattice, lib.lattask_flow_to, smoother, chosen, report, activity=activity)
    del observer  # which had to last until here
    return report
