"""Loads the C library, and turns Python's values into its arguments and options."""

from __future__ import annotations

import functools
import numbers
import operator
import os
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy

from .. import _ffi
from ..errors import ArgumentError, Error

Native: TypeAlias = Any
"""A pointer, struct, type or function of cffi's."""

FilePath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

ffi = _ffi.ffi
LIBRARY_FOLDER = Path(__file__).parents[1] / "lib"


def load(name: str) -> Native:
    """One of the package's libraries, with those that it links. It stays loaded, as arrays may outlive the modules."""
    return ffi.dlopen(str(LIBRARY_FOLDER / f"lib{name}.so"), ffi.RTLD_NOW | ffi.RTLD_NODELETE)


lib = load("lattask_python")


def is_own(module: str) -> bool:
    """Whether the module of this name is one of this package's."""
    return module.partition(".")[0] == "lattask"


def text_of(characters: Native) -> str:
    return "" if characters == ffi.NULL else os.fsdecode(ffi.string(characters))


def check(status: int) -> None:
    """Raise what a call of the library has returned, if that is a failure."""
    if status != lib.LATTASK_OK:
        kind = ArgumentError if status == lib.LATTASK_ERROR_ARGUMENT else Error
        raise kind(text_of(lib.lattask_error_message()), word_for("lattask_status", status).removeprefix("error-"))


@functools.cache
def choices(enum: Native) -> dict[str, int]:
    """An enum's values by their words, which lack what all names share: LATTASK_WILSON_FLOW is "wilson"."""
    values = (ffi.typeof(enum) if isinstance(enum, str) else enum).relements
    words = {name: name.lower().split("_") for name in values}
    shared = set.intersection(*map(set, words.values()))
    return {
        "-".join(w for w in words[name] if w not in shared): values[name] for name in sorted(values, key=values.get)
    }


def choice(name: str, value: object, enum: Native) -> int:
    known = choices(enum)
    if require(name, value, str) not in known:
        raise ArgumentError(f"{name} is {value!r}, but must be one of {', '.join(map(repr, known))}")
    return known[str(value)]


def word_for(enum: Native, number: int) -> str:
    return next(word for word, value in choices(enum).items() if value == number)


def require(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {kind.__name__}, not {type(value).__name__}")
    return value


def whole(name: str, value: object, ctype: Native = "int") -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    number = operator.index(value)
    if int(ffi.cast(ctype, number)) != number:
        raise ArgumentError(f"{name} is {number}, which is out of range")
    return number


def real(name: str, value: object) -> float:
    is_complex = isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real)
    if is_complex or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a real number, not {type(value).__name__}")
    return float(value)


def items(name: str, values: object, count: int | None = None) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence, not {type(values).__name__}")
    listed = list(values)
    if count is not None and len(listed) != count:
        raise ArgumentError(f"{name} has {len(listed)} items, but must have {count}")
    return listed


def wholes(name: str, values: object, count: int | None = None) -> list[int]:
    return [whole(name, value) for value in items(name, values, count)]


def reals(name: str, values: object, count: int | None = None) -> list[float]:
    return [real(name, value) for value in items(name, values, count)]


def characters(name: str, value: object) -> Native:
    """A C string, or NULL for None. It lasts while it is referred to."""
    if value is None:
        return ffi.NULL
    encoded = os.fsencode(require(name, value, str))
    if b"\0" in encoded:
        raise ArgumentError(f"{name} holds a null character")
    return ffi.new("char[]", encoded)


def file_name(path: FilePath) -> Native:
    return characters("the path", os.fsdecode(path))


def _converted(name: str, value: object, ctype: Native) -> object:
    if ctype.kind == "enum":
        return choice(name, value, ctype)
    if ctype.kind == "array":
        return [_converted(name, item, ctype.item) for item in items(name, value, ctype.length)]
    if ctype.kind != "primitive":
        return value
    if ctype.cname == "_Bool":
        return bool(value) if isinstance(value, numpy.bool_) else require(name, value, bool)
    return real(name, value) if ctype.cname == "double" else whole(name, value, ctype)


@functools.cache
def _members(struct: Native) -> dict[str, Native]:
    return {name: member.type for name, member in struct.fields}


def fill(struct: Native, **values: object) -> None:
    """Check each value against the type of the member of its name, and set that. None leaves it as it is."""
    members = _members(ffi.typeof(struct))
    for name, value in values.items():
        if name not in members:
            raise TypeError(f"there is no option {name!r}")
        if value is not None:
            setattr(struct, name, _converted(name, value, members[name]))


def options(struct: str, *variant: int, **values: object) -> Native:
    """A struct that starts from its initialiser. The caller keeps alive whatever it points to."""
    made = ffi.new(struct + " *")
    getattr(lib, struct + "_defaults")(made, *variant)
    fill(made[0], **values)
    return made


def _plain(value: Native, ctype: Native) -> object:
    if ctype.kind == "enum":
        return word_for(ctype, value)
    if ctype.kind == "array":
        return tuple(_plain(item, ctype.item) for item in value)
    if ctype.kind == "struct":
        return described(value)
    return text_of(value) if ctype.cname == "char *" else value


def described(struct: Native) -> dict[str, Any]:
    """A struct's numbers, choices and texts as Python's own values."""
    return {
        name: _plain(getattr(struct, name), ctype)
        for name, ctype in _members(ffi.typeof(struct)).items()
        if name not in ("size", "reserved") and (ctype.kind not in ("pointer", "function") or ctype.cname == "char *")
    }


def defaults(struct: str) -> types.SimpleNamespace:
    """An initialiser's values, for the signatures of the functions that take them as keywords."""
    made = options(struct)
    return types.SimpleNamespace(**described(made[0]))
