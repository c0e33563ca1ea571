"""Quark operators, those made from others and from functions, solvers, eigenpairs and contractions."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lattask
from lattask import dot, norm2


@pytest.fixture(scope="module")
def hisq(links):
    return lattask.Staggered(links, "hisq")


@pytest.fixture(scope="module")
def clover(links):
    return lattask.Wilson(links, 0.11, csw=1.0)


@pytest.fixture(scope="module")
def modes(hisq):
    return lattask.eigensolve(hisq.operator(0, "even"), 6, precision="double")


def distance(x, y):
    return numpy.max(numpy.sqrt(numpy.asarray(norm2(x - y) / norm2(y))))


def test_operators_are_made_of_their_hops(hisq, clover, lattice):
    x, even = lattask.noise(lattice), lattask.noise(lattice, parity="even")
    assert distance(hisq.operator(0.1) @ x, 0.2 * x + hisq.hop(x)) < 1e-14
    assert distance(hisq.operator(0.1, "even") @ even, 0.04 * even - hisq.hop(hisq.hop(even))) < 1e-14
    assert distance(lattask.Staggered.from_links(*hisq.links()).hop(x), hisq.hop(x)) < 1e-14
    psi = lattask.noise(lattice, "spinor", "even")
    schur = clover.clover(psi) - 0.11**2 * clover.hop(clover.clover(clover.hop(psi), inverse=True))
    assert distance(clover.operator("even") @ psi, schur) < 1e-14


def test_operators_combine(hisq, lattice):
    a, b, x, y = hisq.operator(0.1), hisq.operator(0.7).dagger, lattask.noise(lattice), lattask.noise(lattice, seed=2)
    cases = [
        (a @ b, a @ (b @ x)),
        (a - b / 2, a @ x - 0.5 * (b @ x)),
        (3 - numpy.float64(2) * a, 3 * x - 2 * (a @ x)),
        (2j * a + 1, 2j * (a @ x) + x),
        (a.normal, a.dagger @ (a @ x)),
        (a.normal.chebyshev(1, 3, 1), 2 * x - a.normal @ x),
    ]
    for combined, expected in cases:
        assert distance(combined @ x, expected) < 1e-14
        assert complex(dot(combined.dagger @ y, x)) == pytest.approx(complex(dot(y, expected)))
    assert (a.normal + b.normal).positive and not (a.normal - b.normal).positive


@pytest.mark.parametrize("batch", [1, 2])
def test_a_textbook_cg_finds_the_built_in_solution(hisq, batch):
    a = hisq.operator(0.3, "even")
    b = lattask.noise(*a.space, batch=batch)
    x, r, p, rr = b.zeros_like(), b.copy(), b.copy(), norm2(b)
    while numpy.any(rr > 1e-22 * norm2(b)):
        ap = a @ p
        alpha = rr / dot(p, ap).real
        x += alpha * p
        r -= alpha * ap
        rr, before = norm2(r), rr
        p = r + rr / before * p
    assert distance(x, lattask.solve(a, b)) < 1e-8


@pytest.mark.parametrize("method", ["bicgstab", "gcr", "cg"])
def test_each_method_meets_its_tolerance(clover, method):
    m = clover.operator()
    b = lattask.noise(*m.space, batch=2)
    x = lattask.solve(m, b, method=method, tolerance=1e-8, precision="half")
    assert x.converged and len(x.reports) == 2
    assert distance(m @ x, b) == pytest.approx(x.residual, rel=1e-3) and x.residual < 1e-8


def test_preconditioners_and_guesses_save_iterations(clover):
    m = clover.operator("even")
    b = lattask.noise(*m.space)
    plain = lattask.solve(m, b, method="gcr")
    assert lattask.solve(m, b, preconditioner=lattask.Solver(m, method="gcr", steps=4)).iterations < plain.iterations
    multigrid = lattask.Multigrid(clover, [{"vectors": 8, "setup_iterations": 10}, {}])
    assert multigrid.levels[0]["vectors"] == 8
    assert lattask.solve(clover.operator(), b.on("both"), preconditioner=multigrid.cycle(clover)).iterations < 15
    rough = lattask.solve(m, b, tolerance=1e-6)
    assert 0 < lattask.solve(m, b, method="gcr", guess=rough).iterations < plain.iterations / 2


def test_shifts_and_falling_short(hisq):
    a = hisq.operator(0.1, "even")
    b, solver = lattask.noise(*a.space), lattask.Solver(a)
    for shift, x in zip([0, 0.5], solver.solve_shifts(b, [0, 0.5]), strict=True):
        assert distance((a + shift) @ x, b) < 1e-10
    assert distance(a @ (solver @ b), b) < 1e-10
    with pytest.raises(lattask.NotConverged) as failure:
        lattask.solve(a, b, max_iterations=3)
    assert failure.value.result.iterations == 3 and not failure.value.result.converged


def laplacian(links):
    def function(x):
        return 6.5 * x - sum(lattask.transport(x, links, step) for step in "xyzXYZ")

    return lattask.Operator(function, lattask.Space(links.lattice, "vector", "both"), positive=True)


def test_a_function_is_an_operator(links):
    a = laplacian(links)
    b = lattask.noise(*a.space)
    assert distance(a @ lattask.solve(a, b), b) < 1e-10


def test_what_a_function_keeps_holds_its_value(lattice):
    weights, kept = numpy.random.default_rng(1).uniform(1, 2, (8, 4, 4, 4, 1)), []

    def function(x):
        kept.append((numpy.asarray(x), x, 2 * x, x.copy()))
        return lattask.field(weights * kept[-1][0], "vector")

    b = lattask.noise(lattice)
    x = lattask.solve(lattask.Operator(function, b.space, positive=True, precision="single"), b)
    assert_allclose(numpy.asarray(x), numpy.asarray(b) / weights, atol=1e-8)
    for array, same, doubled, copied in kept:
        for field, factor in (same, 1), (doubled, 2), (copied, 1):
            assert_array_equal(numpy.asarray(field), factor * array)


def test_eigenpairs_are_found_saved_and_used(hisq, modes, tmp_path):
    a = hisq.operator(0, "even")
    for value, vector in zip(modes.values, modes.vectors, strict=True):
        assert distance(a @ vector, value * vector) < 1e-6
    assert_allclose(modes.vectors.dots(modes.vectors), numpy.eye(6), atol=1e-12)
    modes.save(tmp_path / "modes", "HISQ")
    loaded = lattask.Eigenpairs.load(tmp_path / "modes", a)
    assert_array_equal(loaded.values, modes.values)
    with pytest.raises(lattask.Error, match="HISQ"):
        lattask.Eigenpairs.load(tmp_path / "modes", 2 * a)
    m, b = hisq.operator(0.01), lattask.noise(a.lattice)
    assert distance(m @ lattask.solve(m, b, deflation=loaded), b) < 1e-10
    with pytest.raises(ValueError, match="cannot be changed"):
        modes.vectors[0] = modes.vectors[1]


def test_subspaces_are_matrices(lattice):
    v, x = lattask.Subspace(lattice, count=14), lattask.noise(lattice, batch=14)
    v[:] = x
    columns = numpy.moveaxis(numpy.asarray(x), 4, -1).reshape(-1, 14)
    matrix = numpy.random.default_rng(1).normal(size=(14, 2)) * (1 + 2j)
    assert_allclose(v.dots(v[-1])[:, 0], columns.conj().T @ columns[:, -1], atol=1e-10)
    combined = v.combine(matrix)
    assert_allclose(numpy.moveaxis(numpy.asarray(combined), 4, -1).reshape(-1, 2), columns @ matrix, atol=1e-12)
    v.rotate(matrix)
    assert len(v) == 2 and distance(v[:], combined) < 1e-14


def test_contractions_and_propagator_files(clover, lattice, tmp_path):
    source = lattask.point_source(lattice, "spinor")
    x = lattask.solve(clover.operator(), source, tolerance=1e-4)
    squares = (abs(numpy.asarray(x)) ** 2).sum(axis=(4, 5, 6))
    assert_allclose(lattask.slice_sums(lattask.meson_densities(x, x, ["5"])), squares.sum(axis=(1, 2, 3)))
    moving = lattask.slice_sums(lattask.dot_density(x, x), [(0, 0, 0), (1, 0, 0)])
    assert_allclose(moving[1], numpy.fft.fft(squares.sum(axis=(1, 2)))[:, 1])
    lattask.write_propagator(tmp_path / "s", source, x)
    for read, written in zip(lattask.read_propagator(tmp_path / "s", lattice), (source, x), strict=True):
        assert_array_equal(numpy.asarray(read), numpy.asarray(written))


def test_sources_and_maps(links, lattice):
    x = lattask.noise(lattice)
    array, t, coordinate = numpy.asarray(x), numpy.arange(8)[:, None, None, None, None], numpy.arange(4)[:, None]
    assert_allclose(numpy.asarray(lattask.plane_wave(x, (1, 0, 0))), array * 1j**coordinate, atol=1e-14)
    assert_array_equal(numpy.asarray(lattask.sequential_source(x, 3, "x")), array * (t == 3) * (-1) ** coordinate)
    assert_array_equal(numpy.asarray(lattask.transport(x, None, "X")), numpy.roll(array, 1, axis=3))
    assert_allclose(abs(numpy.asarray(lattask.spin_taste(x, "rhox"))), abs(array))
    assert_allclose(abs(numpy.asarray(lattask.wall_source(lattice, t=2))), numpy.ones(array.shape) * (t == 2))
    assert_array_equal(norm2(lattask.corner_wall_source(lattice)), [8, 8, 8])
    assert 0 < norm2(lattask.gaussian_smear(x, links, 1.5)) < 0.5 * norm2(x)


def test_an_operator_names_the_kind_that_it_takes(links):
    with pytest.raises(ValueError, match="acts on spinor fields, and this is a vector"):
        lattask.Wilson(links, 0.1).operator() @ lattask.point_source(links.lattice)
