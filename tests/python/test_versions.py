"""A step's version changes with all that could change its results, and with nothing else."""

import runpy
import sys

import pytest

import lattask

HELPERS = """
SCALE, UNUSED = 2, 3
def scaled(x): return SCALE * x
"""

SCRIPT = """
import argparse, dataclasses, functools, pathlib, threading, numpy, lattask, neighbour
weights, table, real, lock = [1, 2], {"a": numpy.ones(2), "b": {"x", "y"}}, 5, threading.Lock()
args, path, power = argparse.Namespace(mass=0.1, threads=4), pathlib.Path("/here/w.npy"), 7
log = []

@functools.cache
def raised(x, exponent=power): return x**exponent

@dataclasses.dataclass
class Model:
    beta: float
    @property
    def coupling(self): return 6 / self.beta
    @classmethod
    def offset(cls): return 11
    def measure(self, u, size=1): return self.coupling + self.offset()
    def unused(self): return 13

def make(factors):
    def inner(u):
        '''Words.'''
        log.append(u)
        with lock:
            return raised(u.real) * weights[0] * table["a"] * args.mass * neighbour.scaled(factors[0]), path
    return inner

def whole(u, first, second, extra): return first(u) + second(u)

both = functools.partial(whole, first=make([17]), second=Model(5.8).measure, extra=lambda: 19)
version = lattask.step(both).version
"""


@pytest.fixture(params=["in a file", "at a prompt"])
def version_with(request, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    numbers = iter(range(100))

    def version(old="", new=""):
        assert old in SCRIPT + HELPERS
        (tmp_path / "neighbour.py").write_text(HELPERS.replace(old, new))
        monkeypatch.delitem(sys.modules, "neighbour", raising=False)
        if request.param == "at a prompt":
            exec(SCRIPT.replace(old, new), names := {"__name__": "__main__"})  # noqa: S102
            return names["version"]
        path = tmp_path / f"script{next(numbers)}.py"
        path.write_text(SCRIPT.replace(old, new))
        return runpy.run_path(path)["version"]

    return version


def test_what_a_step_reaches_counts(version_with):
    changes = [
        ("[1, 2]", "[1, 3]"),
        ("[1, 2]", "[1, '2']"),
        ("ones(2)", "zeros(2)"),
        ('"y"', '"z"'),
        ("mass=0.1", "mass=0.2"),
        ("w.npy", "v.npy"),
        (", 7", ", 8"),
        ("x**exponent", "x*exponent"),
        ("6 / self", "3 / self"),
        ("11", "12"),
        ("[17]", "[18]"),
        ("5.8", "5.9"),
        ("19", "20"),
        ("= 2, 3", "= 4, 3"),
        ("SCALE * x", "SCALE + x"),
    ]
    assert len({version_with(), *(version_with(*change) for change in changes)}) == 1 + len(changes)


def test_nothing_else_does(version_with):
    changes = [
        ("threads=4", "threads=8"),
        ("log = []", "log = [0]"),
        ("/here/", "/there/"),
        ("}}, 5", "}}, 6"),
        ("return 13", "return 14"),
        ("= 2, 3", "= 2, 4"),
        ("\ndef make(factors):", "\n\n# a comment\ndef make( factors ):"),
        ("Words.", "Other words."),
    ]
    assert [change for change in changes if version_with(*change) != version_with()] == []


def test_cycles_through_sets_end():
    members = set()
    members.add(lambda u: len(members))
    assert lattask.step(*members).version == lattask.step(*members).version


def test_compiled_modules_are_not_looked_into_wherever_they_lie(monkeypatch):
    usual = lattask.step(lattask.Gauge.wilson_loops).version
    monkeypatch.setattr(sys.modules["_cffi_backend"], "__file__", "/elsewhere/_cffi_backend.so")
    assert lattask.step(lattask.Gauge.wilson_loops).version == usual


def test_lattasks_own_methods_have_versions():
    assert lattask.step(lattask.Gauge.wilson_loops).version != lattask.step(lattask.Gauge.plaquette).version


def test_an_edit_after_the_import_does_not_pass_for_the_code_that_runs(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def f(u):\n    return 1\n")
    old = lattask.step(runpy.run_path(path)["f"])
    version = old.version
    path.write_text("# a comment\ndef f(u):\n    return 1\n")
    assert old.version == version
    path.write_text("def f(u):\n    return 22\n")
    assert old.version != lattask.step(runpy.run_path(path)["f"]).version
