"""Campaigns that are built in Python, and Python functions as their steps."""

import functools
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import gvar
import h5py
import numpy
import pytest
from commanding import command

import lattask


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ensemble")
    lattask.generate(lattice="4x4x4x4", beta=5.8, count=3, seed=3, thermalization=3, separation=1, output=folder)
    return folder


@pytest.fixture
def campaign(ensemble):
    return lattask.Campaign(ensemble / "*.ildg")


def second_field(ensemble):
    return lattask.read_gauge(ensemble / "gauge.0001.ildg")


def test_results_are_the_exports_and_suit_gvar(campaign, ensemble, tmp_path):
    rhos = {"rho": numpy.array([0.05, 0.1])}
    cooled = campaign.add("cooled-$rho", lattask.smear, scan=rhos, method="stout", rho="$rho", steps=2)
    modes = campaign.add("modes", "eigen", action="naive", count=4)
    campaign.add("light", "pion", eigenvectors=modes, action="naive", mass=(0.5, 1), source_times=range(0, 4, 2))
    campaign.add("loops-$rho", "loops", from_=cooled, scan=rhos, r_max=2, t_max=2)
    assert len(campaign.plan()["pending"]) == 3
    results = campaign.run(tmp_path / "out")

    with h5py.File(tmp_path / "out" / "results.h5") as exported:
        assert all(numpy.array_equal(exported[key], array, equal_nan=True) for key, array in results.items())
    alone = lattask.pion(second_field(ensemble), action="naive", mass=(0.5, 1), source_times=(0, 2), deflate=4)
    assert (results["light/m0.5"][1] == alone["correlators"][0]["values"]).all()
    assert results["loops-0.1"]["wilson_loops"].shape == (3, 2, 2)
    assert results["light"].attributes["m0.5"]["mass"] == 0.5
    assert results["light"].configurations[1] == "gauge.0001.ildg"
    means = gvar.dataset.avg_data(results)
    assert numpy.allclose(gvar.mean(means["light/m1"]), results["light/m1"].mean(axis=0))

    (tmp_path / "w.yaml").write_text(campaign.workflow)
    assert len(lattask.run(tmp_path / "w.yaml", output=tmp_path / "out")["skipped"]) == 3
    assert lattask.report(tmp_path / "out")["configurations"] == 3
    with pytest.raises(KeyError, match="has m0.5"):
        results["light/m0.7"]
    with pytest.raises(KeyError, match="the campaign has .*light"):
        results["ligth"]


def test_faults_name_their_step(campaign, tmp_path):
    with pytest.raises(ValueError, match="no steps"):
        campaign.run(tmp_path)
    campaign.add("first", "info")
    with pytest.raises(ValueError, match="no command 'pions'; did you mean 'pion'"):
        campaign.add("second", "pions")
    with pytest.raises(TypeError, match="no option 'source_time'; did you mean 'source_times'"):
        campaign.add("second", lattask.pion, source_time=1)
    campaign.add("second", "pion", action="hisq", mass=-1)
    with pytest.raises(lattask.Error, match="^step 'second': mass: -1 must be"):
        campaign.run(tmp_path)
    with pytest.raises(TypeError, match="cannot hold a complex"):
        campaign.add("third", "pion", mass=1j)
    with pytest.raises(lattask.Error, match="has no campaign.json"):
        lattask.read_results(tmp_path)


def test_a_function_gets_its_options_and_gives_arrays(campaign, ensemble, tmp_path):
    def probe(
        u, configuration, warn, eigenvectors, power: float, seed=0, times=(0, 1), flag=True, word: str | None = None
    ):
        assert (type(power), times, flag, word) == (float, [0, 2], False, None)
        warn("rough")
        return {
            "power": u.plaquette() ** power,
            "polyakov": u.polyakov_loop(),
            "noise": lattask.norm2(lattask.noise(u.lattice, seed=seed)),
            "loops": u.wilson_loops(2, 1),
            "pion": lattask.pion(u, action="naive", mass=0.5, eigenvectors=eigenvectors)["correlators"][0]["values"],
            "number": int(configuration.split(".")[1]),
        }

    modes = campaign.add("modes", "eigen", action="naive", count=4)
    campaign.add("mine", probe, eigenvectors=modes, power=2, seed="$number", times=[0, 2], flag=False)
    with pytest.warns(lattask.LattaskWarning, match="rough"):
        mine = campaign.run(tmp_path)["mine"]
    u = second_field(ensemble)
    assert mine["power"][1] == u.plaquette() ** 2.0
    assert complex(mine["polyakov"][1], mine["polyakov.im"][1]) == u.polyakov_loop()
    assert mine["noise"][1] == float(lattask.norm2(lattask.noise(u.lattice, seed=1)))
    assert (mine["loops"][1] == u.wilson_loops(2, 1)).all()
    assert (mine["pion"][1] == lattask.pion(u, action="naive", mass=0.5, deflate=4)["correlators"][0]["values"]).all()
    assert mine["number"].tolist() == [0, 1, 2]
    assert len(mine.warnings["rough"]) == 3
    with pytest.warns(lattask.LattaskWarning, match="mine: rough"):
        assert lattask.report(tmp_path)["steps"][1]["lattices"][0]["means"]["number"]["mean"] == 1
    assert len(campaign.run(tmp_path).report["skipped"]) == 3


def test_a_function_takes_propagators_and_a_set_up(tmp_path):
    def contract(u, propagators, multigrid):
        quark = propagators[-1]
        assert (len(propagators), quark.site, quark.source, quark.hit) == (2, (0, 0, 0, 3), "wall", 0)
        wilson = lattask.Wilson(u, **quark.quarks)
        source = wilson.operator() @ quark.solution
        again = lattask.Solver(wilson.operator(), preconditioner=multigrid.cycle(wilson), method="gcr").solve(source)
        with pytest.raises(ValueError, match="only lent"):
            quark.solution.assign(source)
        error = lattask.norm2(again - quark.solution) / lattask.norm2(again)
        return {
            "error": error,
            "kappa": quark.mass,
            "slices": lattask.slice_sums(lattask.dot_density(source, source)).real,
        }

    lattask.write_gauge(tmp_path / "u", lattask.Gauge(lattask.Lattice((4, 4, 4, 4))).updated(6.0))
    campaign = lattask.Campaign(tmp_path / "u")
    quarks = {"action": "clover", "kappa": 0.08, "solver": "multigrid", "multigrid_vectors": 8}
    light = campaign.add("light", "pion", **quarks, source="wall", source_times=[0, 3])
    campaign.add("own", contract, propagators=light, multigrid=light)
    own = campaign.run(tmp_path / "out")["own"]
    assert own["error"] < 1e-16 and own["kappa"] == 0.08
    assert numpy.allclose(own["slices"].ravel(), [0, 0, 0, 12 * 4**3], atol=1e-6)


def test_a_function_leaves_a_field(campaign, tmp_path):
    @lattask.step(leaves_field=True)
    def cooled(u, steps=1):
        made = u.smeared("stout", steps)
        return made, {"plaquette": made.plaquette()}

    for steps in (1, 2):
        campaign.add(f"own{steps}", cooled, steps=steps)
    campaign.run(tmp_path)
    campaign.add("after", "loops", from_="own2", r_max=1, t_max=1)
    campaign.add("expected", "loops", from_=campaign.add("s", "smear", method="stout", steps=2), r_max=1, t_max=1)
    results = campaign.run(tmp_path)
    assert (results["after/rectangle"] == results["expected/rectangle"]).all()
    assert (results["own1/plaquette"] < results["own2/plaquette"]).all()


class Scaled:
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, u, power: "int" = 1):
        return self.factor**power


@lattask.step
def info(u):
    return 5


def test_any_callables_are_steps_whatever_their_names(ensemble, tmp_path):
    calls = []

    def constant(value):
        return lambda u: calls.extend([value]) or value

    def run(*values):
        campaign = lattask.Campaign(ensemble / "gauge.0000.ildg")
        kinds = {f"c{value}": constant(value) for value in values}
        kinds |= {"object": Scaled(2), "method": Scaled(3).__call__, "partial": functools.partial(Scaled(2), power=2)}
        for name, kind in (kinds | {"mine": pickle.loads(pickle.dumps(info)), "theirs": "info"}).items():
            campaign.add(name, kind)
        return campaign.run(tmp_path)

    results = run(1)
    assert [results[f"{name}/value"][0] for name in ("c1", "object", "method", "partial", "mine")] == [1, 2, 3, 4, 5]
    assert "Q" in results["theirs"]
    assert run(6, 1)["c6/value"] == 6 and calls == [1, 6]


def test_a_step_of_a_scan_hands_over_and_texts_stay_whole(campaign, tmp_path):
    campaign.add("modes-$n", "eigen", scan={"n": range(2, 4)}, action="naive", count="$n")
    campaign.add("one", lambda u, eigenvectors: len(eigenvectors), eigenvectors="modes-3")
    campaign.add("each-$k", lambda u, eigenvectors: len(eigenvectors), scan={"k": [2]}, eigenvectors="modes-${k}")
    campaign.add("text", lambda u, word="": [*map(ord, word)], word="\x85 \u2028ρ")
    results = campaign.run(tmp_path)
    assert (results["one/value"][0], results["each-2/value"][0]) == (3, 2)
    assert results["text/value"][0].tolist() == [0x85, 0x20, 0x2028, 0x3C1]


def test_commands_within_a_campaign_never_wait_for_it(campaign, ensemble, tmp_path):
    with ThreadPoolExecutor() as pool:
        campaign.add("own", lambda u: pool.submit(lattask.info, ensemble / "gauge.0000.ildg").result(30)["bits"])
        assert campaign.run(tmp_path)["own/value"].tolist() == [64] * 3
    (tmp_path / "script.py").write_text("import lattask; lattask.run('any.yaml', output='any')")
    loading = lattask.Campaign(ensemble / "*.ildg", load=tmp_path / "script.py")
    loading.add("any", "info")
    with pytest.raises(lattask.Error, match="guard them by __name__"):
        loading.plan()


def writes_to_its_field(u):
    u.assign(u.smeared("ape"))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda u: 1 / 0, r"ZeroDivisionError: division by zero \(at .*test_campaigns.py:\d+\)"),
        (lambda u: sys.exit(3), "SystemExit"),
        (lambda u: None, "returned nothing"),
        (lambda u: u, "leaves_field"),
        (lambda u: {"a": "text"}, "must be a number"),
        (lambda u: {1: 1}, "must be str"),
        (lambda u: {"a/b": 1}, "cannot store 'a/b'"),
        (lambda u: {"inputs": 1}, "cannot store"),
        (lambda u: {"a": numpy.ones((2, 2, 2))}, "a number, a list or a matrix"),
        (lambda u: {"a": []}, "empty"),
        (lambda u: numpy.ones(2**20 + 1), "at most 1048576"),
        (lambda u: lattask.info("file"), "commands take fields"),
        (writes_to_its_field, "only lent"),
    ],
)
@pytest.mark.filterwarnings("ignore::lattask.LattaskWarning")
def test_a_function_that_fails_fails_alone(campaign, tmp_path, function, message):
    campaign.add("bad", function)
    campaign.add("good", "info")
    with pytest.raises(lattask.Unfinished, match=message) as caught:
        campaign.run(tmp_path)
    assert [failure["steps"] for failure in caught.value.result["failures"]] == [["bad"]] * 3
    assert lattask.read_results(tmp_path)["good/Q"].shape == (3,)


def test_what_a_step_keeps_is_closed_and_shapes_may_differ(campaign, tmp_path):
    kept = []

    def keeps(u, configuration):
        kept.extend([u, u.copy()])
        u.close()
        return {"ragged": [1, 2] if configuration.endswith("1.ildg") else 3, "none": float("inf")}

    campaign.add("own", keeps)
    own = campaign.run(tmp_path)["own"]
    assert numpy.array_equal(own["ragged"], [[3, numpy.nan], [1, 2], [3, numpy.nan]], equal_nan=True)
    assert numpy.isnan(own["none"]).all()
    for field in kept:
        with pytest.raises(ValueError, match="has ended"):
            field.plaquette()


def test_functions_that_cannot_be_steps_are_refused(campaign):
    for function in (lambda: 1, lambda u, x: 1, lambda u, **more: 1, lambda u, x=None: 1, print):
        with pytest.raises(TypeError):
            lattask.step(function)
    campaign.add("a", lambda u, lattice=1: 1)
    with pytest.raises(lattask.Error, match="cannot be named 'lattice'"):
        campaign.plan()


STEPS = """
import lattask
POWERS = [1, 2]

def raised(x):
    return [x**power for power in POWERS]

@lattask.step
def powers(u):
    print("this goes to stderr")
    return raised(u.plaquette())

@lattask.step
def trace(u):
    return u.link_trace()
"""


def test_the_command_loads_a_file_and_redoes_only_what_has_changed(ensemble, tmp_path):
    steps = [{"name": "p", "powers": {}}, {"name": "t", "trace": {}}]
    (tmp_path / "w.yaml").write_text(
        json.dumps({"load": "mine.py", "configurations": f"{ensemble}/*.ildg", "steps": steps})
    )
    (tmp_path / "mine.py").write_text("open(__file__ + '.ran', 'w')" + STEPS)
    words = "run", tmp_path / "w.yaml", "--output", tmp_path / "out"
    assert "give --allow-code" in command(*words, status=1)
    with pytest.raises(lattask.Error, match="give allow_code"):
        lattask.run(tmp_path / "w.yaml", dry_run=True)
    assert not (tmp_path / "mine.py.ran").exists()
    assert len(command(*words, "--allow-code")["done"]) == 3
    assert lattask.read_results(tmp_path / "out")["p/value"][1, 1] == second_field(ensemble).plaquette() ** 2

    def replaced_by(old, new):
        (tmp_path / "mine.py").write_text(STEPS.replace(old, new))
        plan = lattask.run(tmp_path / "w.yaml", output=tmp_path / "out", allow_code=True, dry_run=True)
        return [entry["step"] for entry in plan.get("replaced", [])]

    assert replaced_by("(u):", "(u):  # a comment") == []
    assert replaced_by("[1, 2]", "[1, 3]") == replaced_by("x**power", "x*power") == ["p"]
    assert replaced_by("link_trace", "plaquette") == ["t"]
    for old, new, message in (("import lattask", "import (", "SyntaxError"), ("@lattask.step", "", "no function with")):
        with pytest.raises(lattask.Error, match=message):
            replaced_by(old, new)


@pytest.mark.parametrize("work", ["u.updated(6.0, 10**9).plaquette()", "time.sleep(0.01)"])
def test_a_time_limit_and_ctrl_c_stop_a_campaign(run_script, ensemble, tmp_path, work):
    run_script(f"""
        import os, signal, threading, time, lattask

        def endless(u):
            try:
                while True:
                    {work}
            except BaseException:
                return 0  # which must not pass for a result

        campaign = lattask.Campaign("{ensemble}/*.ildg")
        campaign.add("quick", "info")
        campaign.add("endless", endless)
        try:
            campaign.run("{tmp_path}", time_limit=0.3)
        except lattask.Unfinished as error:
            assert "stopped at time_limit" in str(error) and len(error.result["pending"]) == 3
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            campaign.run("{tmp_path}")
        except KeyboardInterrupt:
            assert len(lattask.read_results("{tmp_path}")["quick/Q"]) >= 1
        else:
            raise SystemExit("it ran to its end")
        threading.Thread(target=campaign.run, args=["{tmp_path}"], daemon=True).start()
        time.sleep(0.2)
    """)
