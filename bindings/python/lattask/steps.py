"""Python functions as kinds of workflow step. docs/steps.md describes them."""

from __future__ import annotations

import functools
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, ParamSpec, SupportsIndex, TypeAlias, TypeVar, overload

import numpy
from numpy.typing import NDArray

from ._commands import running
from ._core.native import Native, characters, check, ffi, is_own, lib, real, require, text_of
from ._fields import lending
from ._steps.parameters import name_of, options_of
from ._steps.versions import keep_version, version_of
from .eigenpairs import Eigenpairs
from .gauge_fields import Gauge
from .propagators import borrowed
from .quarks import Multigrid
from .runtime import Lattice

Parameters = ParamSpec("Parameters")
Found = TypeVar("Found")

_USUAL_GAUGE_FIELDS = 4.0


class StepKind(Generic[Parameters, Found]):
    """What `step` makes of a function. Calling it calls the function."""

    def __init__(
        self,
        function: Callable[Parameters, Found],
        name: str | None = None,
        leaves_field: bool = False,
        version: str | None = None,
        gauge_fields: float = _USUAL_GAUGE_FIELDS,
    ) -> None:
        if not callable(function) or inspect.isbuiltin(function):
            raise TypeError(f"a step is made of a function, not of {type(function).__name__}")
        functools.update_wrapper(self, function, updated=())
        self.function = function
        usual_name = re.sub(r"^[^A-Za-z]+|\W", "", name_of(function), flags=re.ASCII) or "step"
        self.name = usual_name if name is None else require("name", name, str)
        self._may_have_namesakes = name is None and (not inspect.isfunction(function) or "<" in function.__qualname__)
        self.leaves_field = require("leaves_field", leaves_field, bool)
        self.gauge_fields = real("gauge_fields", gauge_fields)
        self._version = None if version is None else require("version", version, str)
        self._options = options_of(function)

    @property
    def version(self) -> str:
        """Results of another version are redone."""
        return version_of(self.function) if self._version is None else self._version

    def __call__(self, *arguments: Parameters.args, **options: Parameters.kwargs) -> Found:
        return self.function(*arguments, **options)

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """By name where it has taken its function's place, as a function is pickled."""
        name = getattr(self.function, "__name__", "")
        is_in_module = getattr(sys.modules.get(self.__module__), name, None) is self
        return name if is_in_module else super().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return f"<lattask.StepKind: {self.name}>"


AnyKind: TypeAlias = StepKind[..., Any]


@overload
def step(function: Callable[Parameters, Found], /) -> StepKind[Parameters, Found]: ...
@overload
def step(
    *, name: str | None = ..., leaves_field: bool = ..., version: str | None = ..., gauge_fields: float = ...
) -> Callable[[Callable[Parameters, Found]], StepKind[Parameters, Found]]: ...
def step(function: Callable[..., Any] | None = None, /, **choices: Any) -> Any:
    """Make a kind of workflow step of a function, as `@step` or `@step(...)`.

    The function takes a gauge field, which it may only read, and then its options. Each of those has a default or an
    annotation: float, int, bool, str, or a list of numbers. It returns a dict of numbers and arrays, or just one.
    Parameters of these names are no options, but get:

        configuration: its name.
        eigenvectors: the `Eigenpairs` of the step that the workflow names, or None.
        multigrid: likewise, a `Multigrid` set-up.
        propagators: likewise, a list with a `Propagator` for each quark, time and hit.
        warn: a function that stores a warning with the result.

    Args:
        name: its key in a workflow; by default the function's.
        leaves_field: it returns a new gauge field, or that and a dict, and other steps can start from it.
        version: results of another are redone. By default it is a checksum of the code.
        gauge_fields: the most memory that it makes at once, in gauge fields.
    """
    return functools.partial(StepKind, **choices) if function is None else StepKind(function, **choices)


def _arrays(found: object) -> Iterator[tuple[str, NDArray[numpy.float64]]]:
    if found is None:
        raise TypeError("the function has returned nothing: it must return a dict of numbers and arrays")
    for name, value in (found if isinstance(found, Mapping) else {"value": found}).items():
        if isinstance(value, Gauge):
            raise TypeError("a function that returns a gauge field needs @lattask.step(leaves_field=True)")
        array = numpy.asarray(value)
        if array.dtype.kind not in "biufc":
            raise TypeError(f"{name!r} must be a number or an array of numbers, not {type(value).__name__}")
        yield require("a result's name", name, str), numpy.array(array.real, float, order="C")
        if array.dtype.kind == "c":
            yield f"{name}.im", numpy.array(array.imag, float, order="C")


def _leave_field(native: Native, lattice: Lattice, found: object) -> object:
    """Returns the rest of what was found."""
    gauge, rest = found if isinstance(found, tuple) and len(found) == 2 else (found, {})
    with lattice._session.lock:
        pointer = require("the field that it returns", gauge, Gauge)._handle_in(lattice._session).pointer
        if pointer != native.gauge:
            check(lib.lattask_field_copy(native.gauge, pointer))
    return rest


def _handed_over(native: Native, lattice: Lattice) -> dict[str, object]:
    return {
        "eigenvectors": Eigenpairs._borrow(lattice, native.eigenvectors) if native.eigenvectors else None,
        "multigrid": Multigrid._borrow(lattice, native.multigrid) if native.multigrid else None,
        "propagators": [borrowed(lattice, native.propagators[i]) for i in range(native.propagator_count)],
    }


def _run(kind: AnyKind, native: Native, warn: Callable[[str], None]) -> int:
    options = {option.name: option.value(native.values[i]) for i, option in enumerate(kind._options)}
    with lending.lend(native.runtime, lib.lattask_field_lattice(native.gauge)) as lattice:
        given = {"configuration": text_of(native.configuration), "warn": warn, **_handed_over(native, lattice)}
        options |= {
            name: given[name] for name in list(inspect.signature(kind.function).parameters)[1:] if name in given
        }
        gauge = Gauge._borrow(lattice, native.gauge)
        found = lending.until_stopped(native.runtime, lambda: kind.function(gauge, **options))
        arrays = list(_arrays(_leave_field(native, lattice, found) if kind.leaves_field else found))
    for name, array in arrays:
        numbers, shape = ffi.cast("double *", array.ctypes.data), ffi.new("size_t[]", array.shape)
        if status := native.store(native, characters("a result's name", name), numbers, array.ndim, shape):
            return int(status)
    return int(lib.LATTASK_OK)


def cause_of(failure: BaseException) -> str:
    """In one line, with the place in the user's code."""
    frames = traceback.walk_tb(failure.__traceback__)
    users = [
        (frame.f_code.co_filename, line)
        for frame, line in frames
        if not is_own(frame.f_globals.get("__package__") or "")
    ]
    place = " (at {}:{})".format(*users[-1]) if users else ""
    return f"{type(failure).__name__}: {failure}{place}".replace("\0", "")


class NativeKinds:
    """Kinds as the command takes them, each under a name. `failures` has the first exception that any has raised.

    `agree` gives the first rank's version, since a function may reach what differs between ranks.
    """

    def __init__(self, kinds: Iterable[tuple[str, AnyKind]], agree: Callable[[str], str] = str) -> None:
        self.failures: list[BaseException] = []
        self._kept: list[Native] = []
        self._agree = agree
        self._versions: dict[AnyKind, str] = {}
        self.pointer = ffi.new("lattask_step_kind *[]", [*(self._native(*named) for named in kinds), ffi.NULL])

    def keep_versions(self) -> None:
        for kind, version in self._versions.items():
            if kind._version is None:
                keep_version(kind.function, version)

    def _keep(self, native: Native) -> Native:
        self._kept.append(native)
        return native

    def _text(self, text: str | None) -> Native:
        return self._keep(characters("a name or a default", text))

    def _native(self, name: str, kind: AnyKind) -> Native:
        self._versions[kind] = self._agree(kind.version)
        options = [(self._text(option.name), self._text(option.fallback), option.type) for option in kind._options]
        run = ffi.callback(
            "lattask_status(lattask_step *)", functools.partial(self._guarded, kind), lib.LATTASK_ERROR_ARGUMENT
        )
        members = {
            "size": ffi.sizeof("lattask_step_kind"),
            "name": self._text(name),
            "run": self._keep(run),
            "options": self._keep(ffi.new("lattask_step_option[]", [*options, ()])),
            "version": self._text(self._versions[kind]),
            "gauge_fields": kind.gauge_fields,
            "leaves_field": kind.leaves_field,
        }
        return self._keep(ffi.new("lattask_step_kind *", members))

    def _guarded(self, kind: AnyKind, native: Native) -> int:
        warnings: list[str] = []
        try:
            running.thread.warn = warnings.append
            return _run(kind, native, warnings.append)
        except BaseException as failure:  # noqa: BLE001 (sys.exit() too fails only its step)
            if not self.failures and not lib.lattask_is_interrupted(native.runtime):
                self.failures.append(failure)
            return int(native.fail(native, cause_of(failure).encode(errors="backslashreplace")))
        finally:
            running.thread.warn = None
            for warning in warnings:
                native.warn(native, str(warning).encode(errors="backslashreplace"))
