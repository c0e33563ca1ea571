"""The library that holds the command's own code, and the JSON that it answers in."""

from __future__ import annotations

import json
from typing import Any

from .._core.native import Native, ffi, load

host = load("lattask_host")


def decoded(text: Native) -> Any:  # noqa: ANN401
    try:
        return json.loads(ffi.string(text))
    finally:
        host.lattask_host_free(text)


COMMANDS: dict[str, dict[str, Any]] = decoded(host.lattask_host_commands())
