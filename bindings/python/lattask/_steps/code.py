"""A Python function's code, as a text that its comments, docstring and layout do not change."""

from __future__ import annotations

import ast
import contextlib
import dis
import functools
import itertools
import linecache
import types
from collections.abc import Iterator


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    """It, and all that is defined within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def _appends(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval == "append"


def variables_of(function: types.FunctionType) -> dict[str, object]:
    """Those of its module and of the functions around it that it reads. To append to a list is not to read it."""
    steps = [step for code in codes_in(function.__code__) for step in dis.get_instructions(code)]
    reads = [step for step, after in itertools.pairwise(steps) if not _appends(after)]
    names = {step.argval for step in reads if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval[:2] != "__"}
    enclosed = {step.argval for step in reads if step.opname.endswith("DEREF")}
    variables = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it has no value yet
            if name in enclosed:
                variables[name] = cell.cell_contents
    return dict(sorted(variables.items()))


def _compiled(constant: object) -> object:
    if not isinstance(constant, types.CodeType):
        return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
    return constant.co_varnames, [
        (step.opname, _compiled(constant.co_consts[step.arg or 0]) if step.opcode in dis.hasconst else step.argval)
        for step in dis.get_instructions(constant)
    ]


@functools.lru_cache(maxsize=1024)
def _bytecode(code: types.CodeType) -> str:
    return f"{code.co_name}{_compiled(code)}"


@functools.lru_cache(maxsize=32)
def _sources(file_text: str) -> dict[str, str]:
    """The bodies of a file's functions, by what they compile to."""
    try:
        tree = ast.parse(file_text)
        module = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}
    bodies: dict[tuple[str, int], str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):  # several may share a line
            bodies["<lambda>", node.lineno] = bodies.get(("<lambda>", node.lineno), "") + ast.unparse(node)
        elif isinstance(node, ast.FunctionDef):
            parameters = [given.arg for given in ast.walk(node.args) if isinstance(given, ast.arg)]
            statements = node.body[ast.get_docstring(node) is not None :]
            first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            bodies[node.name, first_line] = "\n".join([*parameters, *map(ast.unparse, statements)])
    return {_bytecode(code): bodies.get((code.co_name, code.co_firstlineno), "") for code in codes_in(module)}


def text_of_code(function: types.FunctionType) -> str:
    """Its source, which outlasts a version of Python. Where that is gone or has been edited since, its bytecode."""
    path, compiled = function.__code__.co_filename, _bytecode(function.__code__)
    linecache.checkcache(path)
    return _sources("".join(linecache.getlines(path, function.__globals__))).get(compiled) or compiled
