"""Loads the Python files that a workflow names."""

from __future__ import annotations

import importlib.util
import os
import sys
from pathlib import Path

from .._commands import running
from .._core.native import Native, ffi, text_of
from ..steps import AnyKind, NativeKinds, StepKind, cause_of


def _kinds_in(path: Path) -> list[tuple[str, AnyKind]]:
    """The file runs anew each time, and imports its neighbours as a script would."""
    specification = importlib.util.spec_from_file_location(f"lattask_steps_{path.stem}", path)
    assert specification is not None
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    kinds = list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, StepKind)))
    if not kinds:
        raise LookupError("it has no function with @lattask.step")
    return [(kind.name, kind) for kind in kinds]


class Loader:
    """`pointer` is a lattask_host_loader, and what it loads lasts as long as this does."""

    def __init__(self) -> None:
        self.loaded: list[NativeKinds] = []
        self.failures: list[BaseException] = []
        self._cause = ffi.NULL
        self.pointer = ffi.callback("lattask_host_loader", self._load)

    def _load(self, path: Native, cause: Native) -> Native:
        try:
            running.thread.is_loading = True
            self.loaded.append(NativeKinds(_kinds_in(Path(os.path.abspath(text_of(path))))))
        except BaseException as failure:  # noqa: BLE001
            self.failures.append(failure)
            cause[0] = self._cause = ffi.new("char[]", cause_of(failure).encode(errors="backslashreplace"))
            return ffi.NULL
        finally:
            running.thread.is_loading = False
        return self.loaded[-1].pointer
