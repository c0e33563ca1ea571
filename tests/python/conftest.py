"""What the tests share: small fields on the default runtime, and a way to run a script in a process of its own."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

os.environ.setdefault("STARPU_NCPU", "1")

import lattask

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, as would its children


@pytest.fixture(scope="session")
def lattice():
    return lattask.Lattice((4, 4, 4, 8))


@pytest.fixture(scope="session")
def links(lattice):
    """A thermalized field, which no test changes."""
    return lattask.Gauge(lattice).updated(6.0, 5)


@pytest.fixture
def run_script():
    def run(script, *launcher, timeout=120):
        command = [*launcher, sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(script)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
        assert done.returncode == 0, done.stderr
        return done

    return run
