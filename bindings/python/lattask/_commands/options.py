"""The commands' options as keywords. Their names, types and help come from the command's own tables."""

from __future__ import annotations

import difflib
import inspect
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy
from numpy.typing import ArrayLike

from .._core.mpi import Communicator
from .._core.native import real, require, whole
from ..errors import ArgumentError
from ..runtime import Lattice
from .host import COMMANDS

Option: TypeAlias = bool | ArrayLike | Sequence[str] | os.PathLike[str] | Lattice | Communicator | None
Function = TypeVar("Function", bound=Callable[..., Any])

_NAMES = {name for command in COMMANDS.values() for name in command["options"]}
_FLAG = re.compile(r"(?<![^\s(])--([a-z][a-z0-9-]*)")


def as_keywords(text: str) -> str:
    """A message or help of the command's, with --max-iterations as max_iterations."""
    return _FLAG.sub(lambda flag: flag[1].replace("-", "_") if flag[1] in _NAMES else flag[0], text)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _spelled(name: str, value: Any, option: Mapping[str, Any]) -> str:  # noqa: ANN401
    """As a user would type it, with every bit of a number."""
    if isinstance(value, str):
        return value
    if _is_list(value) and option["separator"]:
        values = list(value)
        if not values:
            raise ArgumentError(f"{name} is empty")
        are_tuples = option["tuple_separator"] and all(_is_list(item) or isinstance(item, str) for item in values)
        separator: str = option["tuple_separator" if are_tuples else "separator"]
        inner = {**option, "tuple_separator": "", "separator": option["separator"] if are_tuples else ""}
        return separator.join(_spelled(name, item, inner) for item in values)
    if isinstance(value, bool | numpy.bool_) or _is_list(value):
        raise TypeError(f"{name} cannot be a {type(value).__name__}")
    if option["type"] == "integer":
        return str(whole(name, value, "int64_t"))
    if option["type"] == "real":
        return repr(real(name, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else require(name, value, str)


def suggestion(typed: str, names: Iterable[str]) -> str:
    """To follow the message that a name is unknown."""
    near = difflib.get_close_matches(typed, [name.replace("-", "_") for name in names], 1, cutoff=0.75)
    return f"; did you mean {near[0]!r}?" if near else ""


def name_of_option(command: str, keyword: str) -> str:
    name, known = keyword.replace("_", "-"), COMMANDS[command]["options"]
    if name not in known:
        advice = suggestion(keyword, known) or f"; help(lattask.{command}) lists them"
        raise TypeError(f"{command}() has no option {keyword!r}{advice}")
    return name


def words_for(command: str, operands: Sequence[str], options: Mapping[str, object]) -> list[str]:
    words = [command]
    for keyword, value in options.items():
        name = name_of_option(command, keyword)
        option = COMMANDS[command]["options"][name]
        if value is None:
            continue
        if option["type"] != "flag":
            words.append(f"--{name}={_spelled(keyword, value.dims if isinstance(value, Lattice) else value, option)}")
        elif require(keyword, bool(value) if isinstance(value, numpy.bool_) else value, bool):
            words.append(f"--{name}")
    return [*words, "--", *operands]


def _help_for(name: str, option: Mapping[str, Any]) -> str:
    form = " | ".join(option["choices"]) or option["placeholder"] or "bool"
    default = f" [{option['default']}]" if option["default"] else ""
    line = as_keywords(f"--{name} ({form}): {option['help']}{default}")
    return textwrap.fill(line, 116, initial_indent=" " * 4, subsequent_indent=" " * 8)


def documented(function: Function) -> Function:
    """Give the function of a command's name that command's options, in its docstring and its signature."""
    command, signature = COMMANDS[function.__name__], inspect.signature(function)
    parameters = [given for given in signature.parameters.values() if given.kind is not given.VAR_KEYWORD]
    lines, group = [inspect.getdoc(function) or "", "", as_keywords(command["description"]).rstrip()], None
    for name, option in command["options"].items():
        if option["group"] != group:
            group = option["group"]
            lines += ["", f"{as_keywords(group)}:"]
        lines.append(_help_for(name, option))
        keyword = name.replace("-", "_")
        if keyword not in signature.parameters:
            parameters.append(inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None))
    if "threads" in command["options"]:
        lines.append("    communicator (mpi4py's): its ranks share the work, and all make the same call")
        parameters.append(inspect.Parameter("communicator", inspect.Parameter.KEYWORD_ONLY, default=None))
    function.__doc__ = "\n".join(lines)
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function
