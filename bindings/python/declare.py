"""Derive cffi's declarations, and the functions that give options their defaults, from the C headers.

usage: declare.py COMPILER SOURCE_FOLDER MODULE.py DEFAULTS.c HEADER...
"""

import re
import subprocess
import sys
from pathlib import Path

import cffi

LINE_MARKER = re.compile(r'# \d+ "(.*)"')
UNPARSED = re.compile(r"static inline.*?^}|__attribute__\(\(.*?\)\)+", re.DOTALL | re.MULTILINE)
INITIALISER = re.compile(r"#define (\w+)(\(\w+\))? \{ sizeof\((\w+)\)")


def own_lines(compiler: str, root: str, includes: str) -> list[str]:
    """The preprocessed headers with their macros, but without the system's."""
    command = [compiler, "-E", "-dD", "-std=c11", f"-I{root}", f"-I{root}/include", "-x", "c", "-"]
    text = subprocess.run(command, input=includes, stdout=subprocess.PIPE, text=True, check=True).stdout
    lines, is_own = [], False
    for line in text.splitlines():
        if marker := LINE_MARKER.match(line):
            is_own = marker[1].startswith(root + "/")
        elif is_own:
            lines.append(line)
    return lines


def main(compiler: str, root: str, module: str, defaults: str, *headers: str) -> None:
    includes = "".join(f'#include "{header}"\n' for header in headers)
    lines = own_lines(compiler, root, includes)
    declarations = UNPARSED.sub("", "\n".join(line for line in lines if not line.startswith("#")))
    source = includes
    for macro, parameter, struct in INITIALISER.findall("\n".join(lines)):
        head = f"void {struct}_defaults({struct} *options{', unsigned variant' if parameter else ''})"
        declarations += f"\n{head};"
        source += f"\n{head};\n{head} {{ *options = ({struct}){macro}{'(variant)' if parameter else ''}; }}\n"
    Path(defaults).write_text(source, encoding="utf-8")

    ffi = cffi.FFI()
    ffi.cdef(declarations)
    ffi.set_source("lattask._ffi", None)
    ffi.emit_python_code(module)
    Path(module).touch()  # cffi leaves an unchanged file as old as it was


if __name__ == "__main__":
    main(*sys.argv[1:])
