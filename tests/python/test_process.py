"""Ctrl-C, progress, threads, forks and the interpreter's exit."""

import signal
import threading
import time

import numpy
import pytest

import lattask
from lattask import norm2
from lattask._core import progress


def interrupt(work, seconds):
    """Do it again and again, until Ctrl-C's handler ends that."""
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            while True:
                work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def quenched(u):
    return lattask.Integrator(lattask.GaugeAction(u.lattice, 6))


ENDLESS = {
    "chain": lambda u: lattask.Chain(quenched(u), u, steps=1).update(10**9),
    "trajectory": lambda u: lattask.Chain(
        lattask.Integrator(lattask.GaugeAction(u.lattice, 1), inner=quenched(u), inner_steps=10**4), u, steps=10**4
    ).update(),
    "sea quarks": lambda u: lattask.Chain(
        lattask.Integrator(lattask.QuarkAction(u.lattice, lattask.pseudofermions([0.01, 0.05], [2, 1]))), u, steps=10**4
    ).update(),
    "updates": lambda u: u.updated(6.0, 10**9),
    "smearing": lambda u: u.smeared("stout", 10**9),
    "flow": lambda u: u.flowed(1000),
    "eigensolver": lambda u: lattask.eigensolve(lattask.Wilson(u, 0.12).operator().normal, 1000),
    "multigrid": lambda u: lattask.Multigrid(lattask.Wilson(u, 0.12), [{"setup_iterations": 10**5, "vectors": 48}, {}]),
    "solver": lambda u: lattask.solve(
        lattask.Wilson(u, 0.25).operator().normal.normal, lattask.noise(u.lattice, "spinor", batch=24)
    ),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_ends_a_call_and_leaves_the_runtime_usable(links, name):
    before = links.smeared("stout").plaquette()
    returned = []
    interrupt(lambda: returned.append(ENDLESS[name](links)), 0.1)
    assert not returned
    assert links.smeared("stout").plaquette() == before


def test_an_interrupted_solver_solves_again_with_the_same_bits(links):
    m = lattask.Staggered(links).operator(0.01)
    b, solver = lattask.noise(*m.space, batch=2), lattask.Solver(m)
    interrupt(lambda: solver.solve(b), 0.01)
    assert numpy.array_equal(solver.solve(b), lattask.solve(m, b))


def test_ctrl_c_at_any_moment_leaves_each_update_whole_or_undone(lattice):
    ones = lattask.field(numpy.ones((8, 4, 4, 4)), "scalar")

    def update():
        nonlocal x, done
        x = x + ones
        x += norm2(ones) / norm2(ones) * ones
        done += 2

    for moment in numpy.random.default_rng(1).uniform(1e-5, 1e-3, 300):
        x, done = ones.zeros_like(), 0
        interrupt(update, moment)
        values = numpy.unique(x)
        assert len(values) == 1 and values[0] - done in (0, 1, 2)


def test_a_signal_handler_may_use_lattask_during_a_solve(links):
    m = lattask.Staggered(links).operator(0.01)
    b, seen = lattask.noise(*m.space), []
    expected, size = numpy.asarray(lattask.solve(m, b)), float(norm2(b))

    def handler(*_):
        seen.append(float(norm2(2 * b)))
        signal.setitimer(signal.ITIMER_REAL, 0.002 * (len(seen) < 10))

    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.002)
    while len(seen) < 10:
        assert numpy.array_equal(lattask.solve(m, b), expected)
    signal.signal(signal.SIGALRM, before)
    assert set(seen) == {4 * size}


def test_other_threads_run_during_a_call(links):
    solving, ticks = threading.Event(), []

    def tick():
        solving.wait()
        while solving.is_set():
            ticks.append(time.sleep(0.001))

    thread = threading.Thread(target=tick)
    thread.start()
    solving.set()
    interrupt(lambda: ENDLESS["solver"](links), 0.2)
    solving.clear()
    thread.join()
    assert len(ticks) > 10


@pytest.mark.parametrize("shown", [True, False])
def test_progress_goes_to_stderr_unless_turned_off(links, monkeypatch, capsys, shown):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    before = lattask.show_progress(shown)
    interrupt(lambda: ENDLESS["updates"](links), 0.3)
    lattask.show_progress(before)
    assert ("of 1000000000" in capsys.readouterr().err) == shown


def test_a_runtime_goes_with_its_last_object():
    x = lattask.noise(lattask.Lattice((4, 4, 4, 4), runtime=lattask.Runtime()))
    session = x._session
    assert norm2(x) > 0
    del x
    for _ in range(1000):
        time.sleep(0 if session.obstacle else 0.01)
    assert session.obstacle


def test_python_exits_with_live_objects_and_busy_threads(run_script):
    done = run_script("""
        import atexit, threading, time
        atexit.register(lambda: print(u.closed))
        import lattask
        u = lattask.Gauge(lattask.Lattice((4, 4, 4, 4))).updated(6.0)
        cycle = [u, lattask.Staggered(u).operator(0.1) @ lattask.noise(u.lattice)]
        cycle.append(cycle)
        threading.Thread(target=lambda: u.updated(6.0, 10**9), daemon=True).start()
        time.sleep(0.1)
    """)
    assert done.stdout == "True\n"


def test_a_forked_child_raises_and_leaves_its_parent_alone(run_script):
    done = run_script("""
        import os, sys, lattask
        u = lattask.Gauge(lattask.Lattice((4, 4, 4, 4)))
        if os.fork() == 0:
            for work in u.plaquette, lattask.Runtime:
                try:
                    work()
                except lattask.Error as error:
                    print("spawn" in str(error))
            del u
            sys.exit()
        print(os.wait()[1], u.plaquette())
    """)
    assert done.stdout.split() == ["True", "True", "0", "1.0"]
