"""For the tests of commands, campaigns and steps: the command as a process, and comparisons with its JSON."""

import json
import os
import subprocess
import sys

import numpy

COMMAND = [sys.executable, "-m", "lattask"]


def command(*words, status=0, program=COMMAND):
    done = subprocess.run(
        [*program, *map(str, words), "--json"], capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if done.stdout else done.stderr


def native_command(*words):
    """The executable that CMake builds, where the tests are told of one."""
    return command(*words, program=[os.environ["LATTASK_COMMAND"]] if "LATTASK_COMMAND" in os.environ else COMMAND)


def as_json(value):
    """Without `run`, and with NaN as null, so that == compares every bit."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items() if key != "run"}
    if isinstance(value, list | numpy.ndarray):
        return [as_json(item) for item in (value if isinstance(value, list) else value.tolist())]
    return None if isinstance(value, float) and numpy.isnan(value) else value
