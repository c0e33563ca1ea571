"""Each measurement gives the command's keys and bits, from a field or from its file."""

import inspect
import pickle

import numpy
import pytest
from commanding import as_json, native_command

import lattask


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ensemble")
    return lattask.generate(lattice=(4, 4, 4, 8), beta=5.8, count=1, seed=3, thermalization=5, output=folder)["files"][
        0
    ]


@pytest.fixture(scope="module")
def u(path):
    return lattask.read_gauge(path)


CASES = [
    ("pion", {"action": "hisq", "mass": numpy.array([0.1, 1 / 3])}, f"--action hisq --mass 0.1,{1 / 3}"),
    (
        "hadrons",
        {"action": "naive", "mass": 0.5, "channels": ["rhox", "nucleon"], "momenta": [(0, 0, 0), (1, -1, 0)]},
        "--action naive --mass 0.5 --channels rhox,nucleon --momenta 0,0,0:1,-1,0",
    ),
    ("hadrons", {"action": "wilson", "kappa": 0.08, "axial": True}, "--action wilson --kappa 0.08 --axial"),
    (
        "lma",
        {"action": "naive", "mass": 1, "channels": ["rhox"], "deflate": 2},
        "--action naive --mass 1 --channels rhox --deflate 2",
    ),
    ("condensate", {"action": "naive", "mass": 1, "hits": 2, "seed": 5}, "--action naive --mass 1 --hits 2 --seed 5"),
    ("eigen", {"action": "naive", "count": 4}, "--action naive --count 4"),
    ("smear", {"method": "hyp", "steps": 2, "alpha": (0.7, 0.5, 0.3)}, "--method hyp --steps 2 --alpha 0.7,0.5,0.3"),
    ("flow", {"action": "wilson", "dt": 0.05, "time": 0.1}, "--action wilson --dt 0.05 --time 0.1"),
    ("fix", {"gauge": "coulomb", "tolerance": 1e-6}, "--gauge coulomb --tolerance 1e-6"),
    ("loops", {"r_max": 2, "t_max": 3}, "--r-max 2 --t-max 3"),
]


@pytest.mark.parametrize(("name", "options", "words"), CASES)
def test_a_field_gives_the_commands_bits_and_stays_as_it_is(u, path, name, options, words):
    before = numpy.asarray(u)
    assert as_json(getattr(lattask, name)(u, **options)) == as_json(native_command(name, path, *words.split()))
    assert (numpy.asarray(u) == before).all()


def test_a_path_is_treated_as_by_the_command(u, path, tmp_path):
    converted = lattask.convert(u, tmp_path / "-a.milc", format="milc")
    assert converted["format"] == "milc"
    found = lattask.info(tmp_path / "-a.milc", no_reunitarize=True, tiles=(1, 2), devices="cpu")
    assert as_json(found) == as_json(native_command("info", tmp_path / "-a.milc", "--no-reunitarize"))
    assert found["run"]["tiles"].tolist() == [1, 2]
    assert lattask.info(u)["Q"] == lattask.info(path)["Q"]


@pytest.mark.parametrize("reunitarize", [True, False])
def test_links_from_an_array_give_their_files_bits(u, tmp_path, reunitarize):
    lattask.write_gauge(tmp_path / "single.milc", u, format="milc")
    links = lattask.gauge(numpy.asarray(lattask.read_gauge(tmp_path / "single.milc", reunitarize=reunitarize)))
    expected = lattask.pion(tmp_path / "single.milc", no_reunitarize=not reunitarize, action="naive", mass=0.5)
    assert as_json(lattask.pion(links, action="naive", mass=0.5)) == as_json(expected)


def test_lists_of_numbers_are_arrays(u):
    correlator = lattask.pion(u, action="naive", mass=0.5)["correlators"][0]
    assert correlator["values"].dtype == float and correlator["values"].shape == (8,)
    assert correlator["effective_mass"].dtype == float
    report = lattask.loops(u, r_max=2, t_max=3)
    assert report["wilson_loops"].shape == (2, 3)
    assert as_json(pickle.loads(pickle.dumps(report))) == as_json(report)


def test_fields_and_eigenpairs_go_on_in_memory(u, path, tmp_path):
    smeared = lattask.smear(u, method="stout", steps=2, output=tmp_path / "s.ildg").gauge
    assert (numpy.asarray(smeared) == numpy.asarray(lattask.read_gauge(tmp_path / "s.ildg", reunitarize=False))).all()
    assert lattask.fix(u.astype("single"), gauge="landau", tolerance=1e-4).gauge.theta("landau") < 1e-4

    modes = lattask.eigen(u, action="hisq", count=8, output=tmp_path / "modes")
    options = {"action": "hisq", "mass": [0.6, 0.02], "naik_epsilon": [-0.2, 0]}
    lent = lattask.pion(u, eigenvectors=modes, **options)
    assert as_json(lent["correlators"]) == as_json(
        lattask.pion(path, eigenvectors=tmp_path / "modes", **options)["correlators"]
    )
    assert lent["deflation"]["masses"].tolist() == [0.02]
    with pytest.raises(lattask.Error, match="operator"):
        lattask.pion(smeared, eigenvectors=modes.eigenpairs, action="hisq", mass=0.1)
    with pytest.raises(ValueError, match="another lattice"):
        lattask.pion(lattask.Gauge(lattask.Lattice((4, 4, 4, 4))), eigenvectors=modes, action="hisq", mass=0.1)


def test_a_solve_that_falls_short_raises_with_its_report(u):
    with pytest.raises(lattask.NotConverged, match="max_iterations") as caught:
        lattask.pion(u, action="naive", mass=0.01, max_iterations=2)
    assert caught.value.result["correlators"][0]["converged"] is False


def test_warnings_point_at_the_caller(u):
    with pytest.warns(lattask.LattaskWarning, match="lower rho") as caught:
        lattask.smear(u, method="stout", steps=1, rho=0.5)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({}, ValueError, "^mass is required"),
        ({"mas": 0.1}, TypeError, "no option 'mas'"),
        ({"mass": -1}, ValueError, "^mass: -1.0 must be from"),
        ({"mass": []}, ValueError, "mass is empty"),
        ({"mass": [[0.1]]}, TypeError, "mass cannot be a list"),
        ({"mass": 1j}, TypeError, "real number"),
        ({"mass": True}, TypeError, "bool"),
        ({"mass": float("nan")}, ValueError, "not a number"),
        ({"mass": "0.1\0"}, ValueError, "null character"),
        ({"mass": [1] * 1000}, ValueError, "at most 64"),
        ({"mass": 1, "source_times": 0.5}, TypeError, "whole number"),
        ({"mass": 1, "source_times": 8}, ValueError, "source_times"),
        ({"mass": 1, "kappa": 0.1}, ValueError, "kappa applies only with action wilson"),
        ({"mass": 1, "threads": 2}, ValueError, "threads applies only with a file"),
        ({"mass": 1, "overwrite": "no"}, TypeError, "must be bool"),
        ({"mass": 1, "help": True}, TypeError, "no option"),
        ({"mass": 1, "eigenvectors": "missing"}, lattask.Error, "missing"),
    ],
)
def test_wrong_options_raise(u, options, kind, message):
    with pytest.raises(kind, match=message):
        lattask.pion(u, action="naive", **options)


def test_wrong_operands_raise(u, tmp_path):
    with pytest.raises(TypeError, match=r"lattask.gauge\(\) makes one"):
        lattask.info(numpy.asarray(u))
    with pytest.raises(TypeError, match="not Field"):
        lattask.info(lattask.Field(u.lattice))
    with pytest.raises(lattask.Error, match="none.ildg"):
        lattask.info(tmp_path / "none.ildg")
    with pytest.raises(ValueError, match="communicator applies only with a file"):
        lattask.info(u, communicator=object())
    with pytest.raises(AttributeError, match="only smear, flow and fix"):
        lattask.info(lattask.info(u, communicator=None).gauge)
    with u.copy() as closed:
        pass
    with pytest.raises(ValueError, match="closed"):
        lattask.info(closed)


def test_a_scheduler_that_cannot_be_had_gets_a_warning(u, path):
    used = u.lattice.runtime.info["scheduler"]
    other = "eager" if used != "eager" else "lws"
    with pytest.warns(lattask.LattaskWarning, match=f"is {used}, not {other}"):
        assert lattask.info(path, scheduler=other)["run"]["scheduler"] == used
    with pytest.warns(lattask.LattaskWarning, match=f"is {used}, not {other}"):
        lattask.Runtime(scheduler=other).close()


def test_a_name_of_another_format_gets_a_warning(u, tmp_path):
    with pytest.warns(lattask.LattaskWarning, match="format='nersc' writes that"):
        lattask.write_gauge(tmp_path / "u.nersc", u)
    assert lattask.info(tmp_path / "u.nersc")["format"] == "ildg"


def test_help_has_the_commands_options():
    assert "naik_epsilon" in inspect.signature(lattask.pion).parameters
    assert "max_iterations (N): the most iterations of a solve [20000]" in lattask.pion.__doc__


@pytest.mark.parametrize("links", ["lattask.read_gauge(path)", "path"])
def test_ctrl_c_ends_a_command_and_spoils_nothing(run_script, path, links):
    run_script(f"""
        import os, signal, threading, lattask
        path = {path!r}
        links = {links}
        before = lattask.info(links)["Q"]
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            lattask.condensate(links, action="hisq", mass=1e-6, hits=1024, tolerance=1e-30, max_iterations=10**9)
        except KeyboardInterrupt:
            assert lattask.info(links)["Q"] == before
        else:
            raise SystemExit("it ran to its end")
    """)
