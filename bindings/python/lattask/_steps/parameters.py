"""A Python function's parameters as the options of a kind of step."""

from __future__ import annotations

import collections.abc
import functools
import inspect
import numbers
import types
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy

from .._core.native import Native, ffi, lib, text_of

GIVEN_BY_THE_CAMPAIGN = ("configuration", "eigenvectors", "multigrid", "propagators", "warn")

_SINGLE = {
    bool: lib.LATTASK_OPTION_FLAG,
    int: lib.LATTASK_OPTION_INTEGER,
    float: lib.LATTASK_OPTION_REAL,
    str: lib.LATTASK_OPTION_TEXT,
}
_LISTS = {int: lib.LATTASK_OPTION_INTEGERS, float: lib.LATTASK_OPTION_REALS}
_SEQUENCES = (list, tuple, collections.abc.Sequence)


class Parameter(NamedTuple):
    name: str
    type: int
    default: Any

    @property
    def fallback(self) -> str | None:
        """As lattask_step_option has it."""
        if self.default is inspect.Parameter.empty:
            return None
        if self.type == lib.LATTASK_OPTION_FLAG:
            return "true" if self.default else "false"
        if self.default is None or isinstance(self.default, str):
            return self.default or ""
        return ",".join(map(repr, numpy.ravel(self.default).tolist()))

    def value(self, given: Native) -> object:
        if given.count == 0:
            return self.default
        if self.type == lib.LATTASK_OPTION_TEXT:
            return text_of(given.text)
        values = ffi.unpack(given.integers if given.reals == ffi.NULL else given.reals, given.count)
        if self.type in _LISTS.values():
            return values
        return bool(values[0]) if self.type == lib.LATTASK_OPTION_FLAG else values[0]


def _type_like(default: object) -> Any:  # noqa: ANN401
    if isinstance(default, list | tuple | range | numpy.ndarray):
        return list[int] if numpy.asarray(default).dtype.kind == "i" else list[float]
    kinds = ((bool, bool), (numbers.Integral, int), (numbers.Real, float), (str, str))
    return next((plain for kind, plain in kinds if isinstance(default, kind)), None)


def _option_type(hint: Any) -> int | None:  # noqa: ANN401
    origin, members = typing.get_origin(hint), set(typing.get_args(hint)) - {type(None), ...}
    if origin in (typing.Union, types.UnionType):
        return _option_type(members.pop()) if len(members) == 1 else None
    if origin in _SEQUENCES or hint in _SEQUENCES:
        return _LISTS.get(members.pop() if members else float) if len(members) <= 1 else None
    return _SINGLE.get(hint)


def _innermost(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function behind a partial, a decorator or an object that can be called."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return _innermost(function.func)
    return function if hasattr(function, "__name__") else type(function).__call__


def name_of(function: Callable[..., Any]) -> str:
    return _innermost(function).__name__


def _type_of(function: Callable[..., Any], given: inspect.Parameter) -> int | None:
    hint = _type_like(given.default) if given.annotation is given.empty else given.annotation
    if isinstance(hint, str):  # one by one, as the others may name what only a type checker imports
        holder = types.SimpleNamespace(__annotations__={"hint": hint})
        hint = typing.get_type_hints(holder, getattr(_innermost(function), "__globals__", {}))["hint"]
    return _option_type(hint)


def _parameter(function: Callable[..., Any], given: inspect.Parameter) -> Parameter:
    kind = _type_of(function, given)
    if kind is None or given.kind not in (given.POSITIONAL_OR_KEYWORD, given.KEYWORD_ONLY):
        raise TypeError(
            f"{name_of(function)}(): the option {given.name!r} must be a keyword with a default or an annotation of "
            "float, int, bool, str, list[float] or list[int]"
        )
    is_seed = kind == lib.LATTASK_OPTION_INTEGER and given.name.split("_")[-1] == "seed"
    return Parameter(given.name, lib.LATTASK_OPTION_SEED if is_seed else kind, given.default)


def options_of(function: Callable[..., Any]) -> list[Parameter]:
    """All its parameters but the first, which is the gauge field, and those that the campaign or a partial gives."""
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].kind is parameters[0].KEYWORD_ONLY:
        raise TypeError(f"{name_of(function)}() must take a gauge field first")
    fixed = {*GIVEN_BY_THE_CAMPAIGN, *(function.keywords if isinstance(function, functools.partial) else ())}
    return [_parameter(function, given) for given in parameters[1:] if given.name not in fixed]
