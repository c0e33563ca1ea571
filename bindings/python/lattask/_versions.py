"""Tells a step's function from its earlier forms, so that their results are redone."""

from __future__ import annotations

import ast
import inspect
import textwrap
import types
import zlib
from collections.abc import Iterator

import numpy


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def _source(definition: types.FunctionType | type) -> str:
    """Without comments or layout. Where the source is gone, as at a prompt, the compiled code stands in."""
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(definition))))
    except (OSError, TypeError, SyntaxError):
        codes = _codes(definition.__code__) if isinstance(definition, types.FunctionType) else ()
        return repr([(code.co_code, code.co_names, _data(code.co_consts)) for code in codes])


def _data(value: object) -> str:
    """Empty for what is no plain data."""
    if isinstance(value, numpy.ndarray) and not value.dtype.hasobject:
        return f"{value.dtype}{value.shape}{zlib.crc32(value.tobytes())}"
    if isinstance(value, dict):
        return _data(list(value.items()))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_data, value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(_data, value)))}}}"
    return str(value) if isinstance(value, int | float | complex | str | bytes | range | numpy.generic) else ""


def _named_by(function: types.FunctionType) -> dict[str, object]:
    names = [name for code in _codes(function.__code__) for name in code.co_names]
    named = {name: function.__globals__[name] for name in names if name in function.__globals__}
    return {**named, **inspect.getclosurevars(function).nonlocals}


def _parts(definition: types.FunctionType | type, seen: set[object]) -> Iterator[str]:
    seen.add(definition)
    yield _source(definition)
    named = _named_by(definition) if isinstance(definition, types.FunctionType) else vars(definition)
    for name, value in sorted(named.items()):
        inner = inspect.unwrap(value) if callable(value) else value
        if isinstance(inner, types.FunctionType | type):
            if inner.__module__ == definition.__module__ and inner not in seen:
                yield from _parts(inner, seen)
        elif not name.startswith("__") and (name.isupper() or not isinstance(value, list | dict | set)):
            yield _data(value)


def version_of(function: types.FunctionType) -> str:
    """A checksum of its source, and of what it names: the functions and classes of its module, and constants."""
    return f"{zlib.crc32(' '.join(_parts(inspect.unwrap(function), set())).encode(errors='replace')):08x}"
