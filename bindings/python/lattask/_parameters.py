"""A Python function's parameters as the options of a kind of step."""

from __future__ import annotations

import collections.abc
import inspect
import numbers
import types
import typing
from typing import Any, NamedTuple

import numpy

from ._native import Native, ffi, lib, text_of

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


def _parameter(function: types.FunctionType, given: inspect.Parameter) -> Parameter:
    hint = _type_like(given.default) if given.annotation is given.empty else given.annotation
    if isinstance(hint, str):  # one by one, as the others may name what only a type checker imports
        holder = types.SimpleNamespace(__annotations__={"hint": hint})
        hint = typing.get_type_hints(holder, inspect.unwrap(function).__globals__)["hint"]
    kind = _option_type(hint)
    if kind is None or given.kind not in (given.POSITIONAL_OR_KEYWORD, given.KEYWORD_ONLY):
        raise TypeError(
            f"{function.__name__}(): the option {given.name!r} must be a keyword with a default or an annotation of "
            "float, int, bool, str, list[float] or list[int]"
        )
    is_seed = kind == lib.LATTASK_OPTION_INTEGER and given.name.split("_")[-1] == "seed"
    return Parameter(given.name, lib.LATTASK_OPTION_SEED if is_seed else kind, given.default)


def options_of(function: types.FunctionType) -> list[Parameter]:
    """All its parameters but the first, which is the gauge field, and those that the campaign gives."""
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or parameters[0].kind is parameters[0].KEYWORD_ONLY:
        raise TypeError(f"{function.__name__}() must take a gauge field first")
    return [_parameter(function, given) for given in parameters[1:] if given.name not in GIVEN_BY_THE_CAMPAIGN]
