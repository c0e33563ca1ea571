"""List what programs rely on, a fact to a line: the library's types and constants, and the package's names."""

import ctypes
import inspect

import lattask
from lattask._core.native import ffi, lib


def is_public(name):
    return name.startswith("lattask_") and not name.startswith("lattask_host_")


def is_open_struct(kind):
    try:
        return kind.kind == "struct" and ffi.sizeof(kind) > 0
    except ffi.error:
        return False


def members_of_structs():
    typedefs, structs, _ = ffi.list_types()
    for name in [*filter(is_public, typedefs), *(f"struct {name}" for name in structs if is_public(name))]:
        kind = ffi.typeof(name)
        members = dict(kind.fields) if is_open_struct(kind) else {}
        if members and "size" not in members:  # only those that tell their size may grow
            yield f"{kind.cname} has {ffi.sizeof(kind)} bytes"
        for member, place in members.items():
            if not member.startswith("reserved"):
                yield f"{kind.cname} has {place.type.cname} {member} at {place.offset}"


def functions_and_constants():
    exported = ctypes.CDLL("liblattask.so.0")  # the package's own functions are not promised
    for name in dir(lib):
        if name.startswith("LATTASK_") and not name.startswith("LATTASK_MAX_"):  # a limit may rise
            yield f"{name} is {getattr(lib, name)}"
        elif name.startswith("lattask_") and hasattr(exported, name):
            yield f"{name} is {ffi.typeof(getattr(lib, name)).cname}"


def python_names(name, value):
    yield name
    if inspect.isfunction(value) or inspect.ismethod(value):
        for place, parameter in enumerate(inspect.signature(value).parameters.values()):
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"{name} takes {parameter.name} at {place}"
            elif parameter.kind is parameter.KEYWORD_ONLY:
                yield f"{name} takes {parameter.name}"
    elif inspect.isclass(value):
        own = {member for base in value.__mro__ if base.__module__.startswith("lattask") for member in vars(base)}
        for member in own | set(getattr(value, "__dataclass_fields__", ())):
            if member == "__init__" or not member.startswith("_"):
                yield from python_names(f"{name}.{member}", getattr(value, member, None))


def declarations():
    in_python = (line for name in lattask.__all__ for line in python_names(f"lattask.{name}", getattr(lattask, name)))
    return {*members_of_structs(), *functions_and_constants(), *in_python}


if __name__ == "__main__":
    print(*sorted(declarations()), sep="\n")
