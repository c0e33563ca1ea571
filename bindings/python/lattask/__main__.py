"""The `lattask` command, in a process where workflows can have Python steps."""

from __future__ import annotations

import contextlib
import os
import signal
import sys

from ._commands.host import host
from ._core.native import ffi
from ._steps.loading import Loader


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # and is not ignored, as in the background
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    words, loader = [ffi.new("char[]", os.fsencode(word)) for word in sys.argv], Loader()
    with contextlib.redirect_stdout(sys.stderr):  # what a step prints must not spoil the JSON
        return int(host.lattask_host_main(len(words), ffi.new("char *[]", [*words, ffi.NULL]), loader.pointer))


if __name__ == "__main__":
    sys.exit(main())
