"""Tells a step's function from its earlier forms, so that their results are redone."""

from __future__ import annotations

import argparse
import enum
import functools
import inspect
import numbers
import pathlib
import sys
import sysconfig
import types
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy

from .._core.native import is_own
from .code import codes_in, text_of_code, variables_of

_NAMESPACES = (types.SimpleNamespace, argparse.Namespace)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_before_runs: dict[str, str] = {}


def _is_installed(module: str) -> bool:
    members = getattr(sys.modules.get(module), "__dict__", {})
    path = pathlib.Path(members.get("__file__") or next(iter(members.get("__path__", ())), ""))
    if module == "__main__" or not path.name:
        return module != "__main__" and module in sys.modules
    is_packaged = is_own(module) or {"site-packages", "dist-packages"} & set(path.parts)
    is_compiled = path.suffix == ".so"  # its objects may do anything when they are looked into
    return bool(is_packaged) or is_compiled or path.is_relative_to(_STANDARD_LIBRARY)


def _plain(value: object) -> str | None:
    if isinstance(value, numpy.ndarray) and not value.dtype.hasobject:
        return f"{value.dtype}{value.shape}{zlib.crc32(value.tobytes())}"
    if isinstance(value, pathlib.PurePath):  # its folder may move with the campaign
        return value.name
    if isinstance(value, str | None):
        return repr(value and str(value))
    return str(value) if isinstance(value, numbers.Number | bytes | range | slice | enum.Enum | numpy.generic) else None


class _Survey:
    """Writes out what a function reaches. Of modules and objects, that is the attributes that any of its code names."""

    def __init__(self, home: str | None, attributes: set[str]) -> None:
        self._home, self._attributes = home, attributes
        self._seen: dict[int, tuple[int, object]] = {}  # by id: a number, and itself so that the id stays
        self.named: set[str] = set()

    def _is_own(self, module: str) -> bool:
        return module == self._home or not _is_installed(module)

    def _all(self, values: Iterable[object]) -> str:
        return f"[{','.join(map(self.text, list(values)))}]"

    def _apart(self, value: object) -> str:
        """Leaves no trace of having seen it."""
        seen, self._seen = self._seen, dict(self._seen)
        text, self._seen = self.text(value), seen
        return text

    def _members(self, members: Mapping[str, object]) -> str:
        """With special methods, which are called without being named."""
        return self._all(
            (name, value)
            for name, value in sorted(members.items())
            if (inspect.isfunction(value) if name.startswith("__") else name in self._attributes)
        )

    def _function(self, function: types.FunctionType) -> str:
        self.named.update(name for code in codes_in(function.__code__) for name in code.co_names)
        parts = function.__defaults__, function.__kwdefaults__, variables_of(function)
        return text_of_code(function) + self._all(parts)

    def _whole(self, value: Any) -> str:  # noqa: ANN401
        if isinstance(value, dict):
            return self._all(value.items())
        if isinstance(value, set | frozenset):  # whose order differs between processes
            return str(sorted(map(self._apart, value)))
        if isinstance(value, list | tuple | numpy.ndarray):
            return self._all(value.flat if isinstance(value, numpy.ndarray) else value)
        if isinstance(value, functools.partial):
            return self._all([value.func, value.args, value.keywords])
        if isinstance(value, types.MethodType):
            return self._all([value.__func__, value.__self__])
        if isinstance(value, property | functools.cached_property):
            return self.text(value.fget if isinstance(value, property) else value.func)
        if isinstance(value, types.FunctionType) and self._is_own(value.__globals__.get("__name__", "")):
            return self._function(value)
        if issubclass(type(value), types.ModuleType):  # cffi's libraries only claim to be
            return self._members(vars(value)) if self._is_own(value.__name__) else value.__name__
        if isinstance(value, type) and self._is_own(value.__module__):
            return self._members(vars(value)) + self._all(value.__bases__)
        if isinstance(value, _NAMESPACES) or self._is_own(type(value).__module__):
            slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
            return self.text(type(value)) + self._members(getattr(value, "__dict__", slots))
        if callable(value) or isinstance(value, classmethod):
            return f"{getattr(value, '__name__', '')}{self.text(getattr(value, '__wrapped__', None))}"
        return ""

    def text(self, value: object) -> str:
        if (plain := _plain(value)) is not None:
            return plain
        if id(value) in self._seen:
            return f"#{self._seen[id(value)][0]}"
        if not isinstance(value, tuple | frozenset):  # which Python may or may not share with equal ones
            self._seen[id(value)] = len(self._seen), value
        return self._whole(value)


def _checksum(function: Callable[..., object]) -> str:
    attributes: set[str] = set()
    while True:  # attributes lead to more code, which names more attributes
        survey = _Survey(getattr(function, "__module__", None), attributes)
        text = survey.text(function)
        if survey.named <= attributes:
            return f"{zlib.crc32(text.encode(errors='backslashreplace')):08x}"
        attributes |= survey.named


def version_of(function: Callable[..., object]) -> str:
    """A checksum of its code, and of the user's code and data that it reaches. docs/steps.md has the rules."""
    checksum = _checksum(function)
    return _before_runs.get(checksum, checksum)


def keep_version(function: Callable[..., object], version: str) -> None:
    """After a run. What the function itself has changed in it, such as a cache or a count, makes no new version."""
    _before_runs[_checksum(function)] = version
