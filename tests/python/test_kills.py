"""A workflow that makes its chain, and has a Python step and a plug-in's, ends the same after any kills."""

import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from commanding import COMMAND

import lattask

PLUG_IN = Path(__file__).parents[2] / "apps/examples/steps/polyakov.c"

WORKFLOW = """
load: [mine.py, polyakov.so]
configurations:
  generate: {lattice: 4x4x4x4, beta: 5.8, count: 8, seed: 1, output: ensemble, thermalization: 20}
steps:
  - {name: coulomb, fix: {gauge: coulomb}}
  - {name: modes, from: coulomb, eigen: {action: hisq, count: 4}}
  - name: light
    from: coulomb
    eigenvectors: modes
    hadrons: {action: hisq, mass: [0.1, 0.5], source: corner-wall, channels: [pion5, nucleon]}
  - {name: cooled-$rho, scan: {rho: [0.05, 0.1]}, smear: {method: stout, rho: $rho, steps: 10}}
  - {name: own, from: coulomb, eigenvectors: modes, propagators: light, norms: {seed: $configuration}}
  - {name: binder, from: cooled-0.1, polyakov: {}}
"""

STEPS = """
import lattask

@lattask.step
def norms(u, eigenvectors, propagators, seed: int):
    return {
        "noise": lattask.norm2(lattask.noise(u.lattice, seed=seed)),
        "lowest": eigenvectors.values[0],
        "solutions": [lattask.norm2(quark.solution) for quark in propagators],
    }
"""


def prepare(folder, workflow=WORKFLOW):
    folder.mkdir()
    (folder / "w.yaml").write_text(workflow)
    (folder / "mine.py").write_text(STEPS)
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{lattask.get_include()}", PLUG_IN, "-o", folder / "polyakov.so", "-lm"],
        check=True,
    )
    return [*COMMAND, "run", folder / "w.yaml", "--output", folder / "out", "--allow-code"]


def count_files(folder):
    return len(list(folder.glob("out/*/[!.]*.json"))) + len(list(folder.glob("ensemble/*.ildg")))


def run_with_kills(folder, command, total, kills=20):
    """Each kill comes a random moment after the run has made its share of all the files."""
    chance = random.Random(1)
    for kill in range(kills):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
            wanted = max(count_files(folder) + 1, total * kill // (2 * kills))
            while count_files(folder) < wanted and run.poll() is None:
                time.sleep(0.001)
            time.sleep(0.005 * chance.random())
            run.kill()
        if run.returncode == 0:
            return kill
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return kills


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_kills_change_no_bit(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    subprocess.run(prepare(whole), check=True, stdout=subprocess.DEVNULL)
    assert count_files(whole) == 8 * 8
    assert run_with_kills(broken, prepare(broken), count_files(whole)) >= 10
    for name in "out/results.txt", "out/results.h5", "ensemble/chain.json", "ensemble/gauge.0007.ildg":
        assert (broken / name).read_bytes() == (whole / name).read_bytes()
    assert lattask.read_results(broken / "out")["own/solutions"].shape == (8, 2, 3)
