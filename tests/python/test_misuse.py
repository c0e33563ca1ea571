"""Whatever a program does wrong, it gets an exception."""

import copy
import gc
import inspect
import pickle
import random
import threading
import warnings

import numpy
import pytest

import lattask
from lattask import dot, norm2
from lattask._fields import lending


def everything(links):
    hisq, wilson = lattask.Staggered(links, "naive"), lattask.Wilson(links, 0.1)
    a = hisq.operator(0.5, "even")
    modes = lattask.eigensolve(a, 1, tolerance=1e-2)
    x = lattask.noise(*a.space)
    own = lattask.Operator(lambda x: 2 * x, a.space, positive=True)
    solver = lattask.Solver(a, deflation=modes, tolerance=1e-2)
    things = [links, hisq, wilson, a, modes, modes.vectors, x, 2 * x, norm2(x), own, own @ a, solver, wilson.operator()]
    term = lattask.Action(links.lattice, lambda u: u.link_trace(), lambda u: 0.1 * u.matrices())
    gauge_action = lattask.GaugeAction(links.lattice, 6)
    integrator = lattask.Integrator(term, "leapfrog", inner=lattask.Integrator(gauge_action, "leapfrog"))
    chain = lattask.Chain(integrator, links, steps=1)
    return [*things, term, gauge_action, integrator, chain, lattask.momenta(links.lattice)]


def use(thing):
    if isinstance(thing, lattask.Operator):
        return float(norm2(thing @ lattask.noise(*thing.space)))
    if isinstance(thing, lattask.Action):
        return thing.energy(lattask.Gauge(thing.lattice))
    uses = {
        lattask.Integrator: lambda: thing.hamiltonian(lattask.Gauge(thing.lattice), lattask.momenta(thing.lattice)),
        lattask.Chain: lambda: use(thing.links),
        lattask.Gauge: lambda: thing.plaquette(),
        lattask.Field: lambda: float(numpy.sum(norm2(thing).value)),
        lattask.Sum: lambda: float(thing),
        lattask.Staggered: lambda: use(thing.operator(0.1)),
        lattask.Wilson: lambda: use(thing.operator()),
        lattask.Eigenpairs: lambda: use(thing.vectors),
        lattask.Subspace: lambda: use(thing[0]),
    }
    return uses[type(thing)]()


@pytest.fixture(scope="module")
def small():
    return lattask.Gauge(lattask.Lattice((4, 4, 4, 4))).updated(6.0)


def test_deleting_in_any_order_changes_nothing_else(small, seeds=range(8)):
    expected = [use(thing) for thing in everything(small)]
    for seed in seeds:
        chance = random.Random(seed)
        with lattask.Runtime() as runtime:
            things = dict(enumerate(everything(lattask.gauge(numpy.asarray(small)))))
            for _ in range(chance.randint(5, len(things))):
                victim = [things.pop(chance.choice(list(things)))]
                fate = chance.choice(["close", "delete", "cycle"])
                if fate == "close":
                    victim[0].close()
                elif fate == "cycle":
                    victim.append(victim)
                del victim
                gc.collect(0)
                for index in chance.sample(list(things), min(2, len(things))):
                    assert use(things[index]) == expected[index]
        assert runtime.closed and all(thing.closed for thing in things.values())


def resident_bytes():
    with open("/proc/self/statm", encoding="ascii") as counts:
        return int(counts.read().split()[1]) * 4096


def test_solves_leave_memory_flat(small, solves=300):
    def solve(count):
        for hit in range(count):
            m = lattask.Staggered(small, "naive").operator(2.0)
            assert norm2(lattask.solve(m, lattask.noise(small.lattice, first_hit=hit), tolerance=1e-3)) > 0
        return resident_bytes(), small.lattice.runtime.info["peak_bytes"], len(gc.get_objects())

    resident, peak, objects = solve(50)
    after = solve(solves)
    assert after[0] - resident < 2e6 and after[1] == peak and after[2] - objects < 100  # a vector has 12 kB


def test_closed_objects_raise(small):
    for thing in everything(small.copy()):
        with thing:
            assert repr(thing)
        thing.close()
        if not isinstance(thing, lattask.Sum):
            assert "closed" in repr(thing)
            with pytest.raises(ValueError, match="has been closed"):
                use(thing)


def test_runtimes_keep_apart_and_sums_outlast_them(small):
    with lattask.Runtime() as runtime:
        x = lattask.noise(lattask.Lattice(small.lattice.dims))
        size = norm2(x)
        assert lattask.current_runtime() is runtime
        with pytest.raises(ValueError, match="different runtimes"):
            dot(x, lattask.noise(small.lattice))
    assert size == norm2(lattask.noise(small.lattice))
    for work in x.copy, lambda: lattask.noise(x.lattice), lambda: runtime.info, runtime.__enter__:
        with pytest.raises(lattask.Error, match="runtime has been closed"):
            work()


def test_only_values_are_copied(small):
    for thing in small.lattice.runtime, lattask.Staggered(small), lattask.Wilson(small, 0.1).operator():
        for duplicate in copy.copy, copy.deepcopy, pickle.dumps:
            with pytest.raises(TypeError, match="cannot be copied"):
                duplicate(thing)


@pytest.mark.parametrize(
    ("work", "kind", "message"),
    [
        (lambda u: lattask.gauge(numpy.zeros((4, 4, 4, 4, 3, 3))), ValueError, r"\(t, z, y, x, 4, 3, 3\)"),
        (lambda u: lattask.gauge(numpy.zeros((4, 4, 4, 5, 4, 3, 3))), ValueError, "even"),
        (lambda u: lattask.gauge("gauge.ildg"), TypeError, "str"),
        (lambda u: lattask.field(numpy.zeros((4, 4, 4, 4), complex), "scalar"), TypeError, "complex128"),
        (lambda u: u.assign(numpy.zeros((8, 4, 4, 4, 4, 3, 3))), ValueError, "the field's is"),
        (lambda u: u.export(numpy.zeros(u.shape, complex)[::-1]), ValueError, "contiguous"),
        (lambda u: lattask.Field(u.lattice, "spinner"), ValueError, "'spinor'"),
        (lambda u: lattask.Lattice((4, 4, 4)), ValueError, "must have 4"),
        (lambda u: lattask.noise(u.lattice, seed=-1), ValueError, "seed is -1"),
        (lambda u: lattask.Wilson(u, "0.1"), TypeError, "kappa must be a real number"),
        (lambda u: lattask.noise(u.lattice) + lattask.noise(u.lattice, "spinor"), ValueError, "do not match"),
        (lambda u: lattask.noise(u.lattice) * float("nan"), ValueError, "finite"),
        (lambda u: 1j * lattask.noise(u.lattice, "scalar"), TypeError, "real coefficients"),
        (lambda u: sum([0.1] * 1000, lattask.Wilson(u, 0.1).operator()), ValueError, "deep"),
        (lambda u: u + u, TypeError, "matrices"),
        (lambda u: lattask.Runtime(communicator=0), TypeError, "mpi4py"),
    ],
)
def test_messages_name_the_cause(small, work, kind, message):
    with pytest.raises(kind, match=message):
        work(small)


def test_any_arguments_give_a_result_or_a_proper_exception(small, tmp_path, monkeypatch, seed=1, rounds=25):
    monkeypatch.chdir(tmp_path)
    chance, things = random.Random(seed), everything(small.copy())
    things += [lattask.noise(small.lattice, kind) for kind in ("vector", "spinor", "matrix", "complex")]
    values = [None, -1, 0, 2, 2**70, 0.5, 1j, float("nan"), "", "x", "vector", "even", (), (1, 1, 1), (0, 0, 0, 9)]
    values += [numpy.zeros(0), numpy.ones((1, 1)), numpy.asarray(small), small.lattice, small.space, *things * 2]
    modules = "contractions eigenpairs fields files gauge_fields operators quarks runtime solvers sources subspaces"
    modules += " actions dynamics rhmc"
    functions = [getattr(lattask, name) for name in lattask.__all__]
    functions = [f for f in functions if getattr(f, "__module__", "").removeprefix("lattask.") in modules.split()]
    functions = [f for f in functions if f not in (lattask.Runtime, lattask.Multigrid)]
    for thing in things:
        names = [name for name in dir(thing) if name[0] != "_" or name in ("__add__", "__imul__", "__setitem__")]
        functions += [
            getattr(thing, n) for n in names if n != "close" and inspect.isfunction(getattr(type(thing), n, 0))
        ]
    for function in functions:
        parameters = inspect.signature(function).parameters.values()
        needed = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
        for _ in range(rounds if parameters else 1):
            names = needed + [p.name for p in parameters if p.default is not p.empty and chance.random() < 0.3]
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    function(**{name: chance.choice(values) for name in names})
            except (TypeError, ValueError, IndexError, lattask.Error):
                pass
    assert small.plaquette() > 0


def test_a_function_may_raise_or_close_what_its_solver_uses(small):
    b = lattask.noise(small.lattice)

    def solve_with(function):
        things = {"b": b.copy(), "a": lattask.Operator(lambda x: function(x, things), b.space, positive=True)}
        things["solver"] = lattask.Solver(things["a"])
        return things["solver"].solve(things["b"])

    def close_all(x, things):
        for thing in things.values():
            thing.close()
        return 2 * x

    assert norm2(2 * solve_with(close_all) - b) < 1e-18
    for function, kind in [
        (lambda x, _: 1 / 0, ZeroDivisionError),
        (lambda x, _: None, TypeError),
        (lambda x, _: x.on("even"), ValueError),
        (lambda x, _: x.__imul__(2), ValueError),
        (lambda x, things: things["solver"].solve(x), ValueError),
        (lambda x, _: x.lattice.runtime.close(), RuntimeError),
    ]:
        with pytest.raises(kind):
            solve_with(function)


def test_threads_share_objects(small):
    m, b = lattask.Staggered(small, "naive").operator(0.5), lattask.noise(small.lattice)
    solver, total = lattask.Solver(m), b.zeros_like()

    def work():
        for _ in range(10):
            total.__iadd__(m @ solver.solve(b))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert norm2(total - 40 * b) < 1e-16 * norm2(total)


def test_what_is_lent_cannot_be_changed_or_kept(small):
    with lending.lend(small.lattice.runtime._pointer, small.lattice._pointer) as lattice:
        lent = lattask.Gauge._borrow(lattice, small._pointer)
        made = lattask.gauge(numpy.asarray(lent))
        assert made.lattice == lattice and made.plaquette() == small.plaquette()
        with pytest.raises(ValueError, match="only lent"):
            lent.assign(made)
    for kept in lent, made:
        with pytest.raises(ValueError, match="step that this belonged to has ended"):
            kept.plaquette()
