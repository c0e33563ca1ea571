"""Holds the library's types and the package's names to the records in tests/release."""

import runpy
from pathlib import Path

RELEASES = Path(__file__).parent.parent / "release"


def test_all_that_was_released_is_still_declared():
    today = runpy.run_path(str(RELEASES / "declarations.py"))["declarations"]()
    samples = {"struct lattask_space has 16 bytes", "LATTASK_ODD is 2", "lattask.read_gauge takes path at 0"}
    released = {line for record in RELEASES.glob("*/declarations") for line in record.read_text().splitlines()}
    assert (samples | released) - today == set()
