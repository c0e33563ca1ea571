"""Fields to and from arrays, and their arithmetic against NumPy's."""

import copy
import math
import operator
import pickle
import random

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lattask
from lattask import dot, norm2

MEMBERS = {"scalar": (), "complex": (), "vector": (3,), "spinor": (4, 3), "matrix": (3, 3), "algebra": (8,)}


def random_array(shape, is_complex=True, seed=1):
    real, imaginary = numpy.random.default_rng(seed).normal(size=(2, *shape))
    return real + 1j * imaginary if is_complex else real


def is_even(lattice):
    return numpy.indices(lattice.dims[::-1]).sum(axis=0) % 2 == 0


@pytest.mark.parametrize("tiles", [(1, 1), (2, 3)])
@pytest.mark.parametrize("members", [(), (2,)])
@pytest.mark.parametrize("kind", MEMBERS)
def test_every_kind_makes_the_round_trip(kind, members, tiles):
    array = random_array((8, 4, 6, 4, *members, *MEMBERS[kind]), kind not in ("scalar", "algebra"))
    lattice = lattask.Lattice((4, 6, 4, 8), tiles=tiles)
    x = lattask.field(array, kind, lattice=lattice)
    assert (x.shape, x.dtype, x.batch) == (array.shape, array.dtype, math.prod(members))
    assert_array_equal(numpy.asarray(x), array, strict=True)
    single = numpy.asarray(x.astype("single"))
    assert_array_equal(single, array.astype("complex64" if numpy.iscomplexobj(array) else "float32"), strict=True)
    assert_array_equal(numpy.asarray(lattask.field(single, kind, lattice=lattice)), single)


def test_the_axes_are_t_z_y_x():
    array = numpy.asarray(lattask.point_source(lattask.Lattice((4, 6, 8, 10)), "spinor", (1, 2, 3, 5)))
    assert array.shape == (10, 8, 6, 4, 12, 4, 3)
    assert_array_equal(array[5, 3, 2, 1].reshape(12, 12), numpy.eye(12))
    assert numpy.count_nonzero(array) == 12


def test_links_are_kept_as_given():
    array = random_array((8, 4, 4, 6, 4, 3, 3))
    u = lattask.gauge(array)
    assert isinstance(u, lattask.Gauge) and u.lattice.dims == (6, 4, 4, 8)
    assert_array_equal(numpy.asarray(u), array, strict=True)
    assert_array_equal(numpy.from_dlpack(u, device="cpu"), array)


def test_any_strides_and_byte_order_are_read(lattice):
    array = random_array((8, 4, 4, 4, 6))
    for view in (
        array[..., ::2],
        array[::-1, ..., :3],
        numpy.asfortranarray(array[..., :3]),
        array[..., 3:].astype(">c16"),
    ):
        assert_array_equal(numpy.asarray(lattask.field(view, "vector")), view)
    assert_array_equal(numpy.asarray(lattask.field(array.real[..., :3].tolist(), "vector")), array.real[..., :3])


def test_one_parity_has_zeros_elsewhere_or_is_packed(lattice):
    array, even = random_array((8, 4, 4, 4, 3)), is_even(lattice)
    x = lattask.field(array, "vector", "even")
    assert_array_equal(numpy.asarray(x), array * even[..., None])
    packed = x.export(numpy.empty((8, 4, 4, 2, 3), complex))
    assert_array_equal(packed.reshape(-1, 3), array[even])
    whole = lattask.field(array, "vector", "odd").on("both")
    whole.assign(lattask.field(packed, "vector", "even", lattice=lattice))
    assert_array_equal(numpy.asarray(whole), array)
    assert_array_equal(whole.block((2, 0, 1, 3), (2, 4, 2, 1)), array[3:4, 1:3, :, 2:4])


def test_half_precision_and_bases(lattice):
    x = lattask.noise(lattice, "spinor")
    assert 0 < norm2(x.astype("half") - x) / norm2(x) < 1e-8
    turned = x.export(numpy.empty(x.shape, complex), basis="chiral")
    assert not numpy.allclose(turned, numpy.asarray(x))
    assert_array_equal(numpy.asarray(lattask.field(turned, "spinor", basis="chiral")), numpy.asarray(x))


@pytest.mark.parametrize("seed", range(5))
def test_any_program_has_the_values_that_numpy_gives_it(lattice, seed):
    """Names, aliases and combinations that wait, whose operands then change or are closed."""
    chance = random.Random(seed)
    fields = [lattask.noise(lattice, seed=k) for k in range(5)]
    arrays = [numpy.asarray(x) for x in fields]
    for _ in range(150):
        i, j, k = (chance.randrange(5) for _ in range(3))
        a = chance.choice([0.5, -0.7, 0.3 + 0.4j, numpy.float64(0.6)])
        step = chance.choice(["combine", "combine", "add", "subtract", "scale", "alias", "assign", "sum", "look"])
        if step == "sum":
            ratio, value = norm2(fields[j]), numpy.vdot(arrays[j], arrays[j]).real
            if value > 1e-3:
                fields[i] = dot(fields[j], fields[k]) / ratio * fields[j]
                arrays[i] = numpy.vdot(arrays[j], arrays[k]) / value * arrays[j]
        elif step == "assign":
            fresh = random_array(arrays[i].shape, seed=j)
            fields[i].assign(fresh)
            arrays[i][...] = fresh
        elif step == "look":
            assert_allclose(numpy.asarray(fields[i]), arrays[i], atol=1e-9)
        for values in fields, arrays:
            if step == "combine":
                values[i] = a * values[j] - values[k] / 2
            elif step in ("add", "subtract"):
                (operator.iadd if step == "add" else operator.isub)(values[i], a * values[j])
            elif step == "scale":
                values[i] *= a
            elif step == "alias":
                values[i] = values[j]
    for x, array in zip(fields, arrays, strict=True):
        assert_allclose(numpy.asarray(x), array, atol=1e-9)


def test_a_combination_outlives_changes_to_its_operands(lattice):
    x, y = lattask.noise(lattice, seed=1), lattask.noise(lattice, seed=2)
    expected = 2 * numpy.asarray(x) + numpy.asarray(y)
    z = 2 * x + y
    x += y
    y.close()
    assert_allclose(numpy.asarray(z), expected, atol=1e-14)


def test_four_terms_take_one_pass_and_updates_no_new_field(lattice):
    x, r, p, q = (lattask.noise(lattice, seed=k).wait() for k in range(4))
    size = x.dtype.itemsize * math.prod(x.shape)

    def passes(update):
        before = lattice.runtime.info["bytes"]
        update().wait()
        return (lattice.runtime.info["bytes"] - before) / size

    assert passes(lambda: operator.iadd(x, 2 * p - 3 * (q + r))) == 5
    p = r + 0.5 * p
    assert passes(lambda: p) == 3


def test_a_sum_is_a_number(lattice):
    x, y = lattask.noise(lattice, seed=1), lattask.noise(lattice, seed=2)
    a, b = numpy.asarray(x), numpy.asarray(y)
    n, d = numpy.vdot(a, a).real, numpy.vdot(a, b)
    formulas = [
        lambda n, d: d / n,
        lambda n, d: n / d + 3 / (2 * d) + 1j / n,
        lambda n, d: -d * d / 3,
        lambda n, d: (2j * d).real + d.imag,
        lambda n, d: (d / n).real * numpy.float64(2) - 1,
        lambda n, d: math.sqrt(n) + n**0.5 + numpy.sqrt(n) + abs(d),
        lambda n, d: numpy.float32(2) * n / (1 + d.conjugate()),
    ]
    for formula in formulas:
        assert complex(formula(norm2(x), dot(x, y))) == pytest.approx(formula(n, d), rel=1e-6)
    assert f"{norm2(x):.3f}" == f"{n:.3f}" and n - 1 < norm2(x) < n + 1
    assert type(pickle.loads(pickle.dumps(norm2(x)))) is float
    assert float(norm2(x) / norm2(y)) == float(norm2(x)) / float(norm2(y))


def test_each_member_has_its_own_coefficient(lattice):
    x = lattask.noise(lattice, batch=3)
    array, factors = numpy.asarray(x), numpy.array([1, 2j, -3])
    norms = (abs(array) ** 2).sum(axis=(0, 1, 2, 3, 5))
    assert_allclose(norm2(x), norms)
    assert_allclose(numpy.asarray(factors * x), factors[:, None] * array)
    assert_allclose(norm2(x / numpy.sqrt(norm2(x))), 1)
    assert_allclose(numpy.asarray(dot(x, factors * x) / norm2(x) * x), factors[:, None] * array)


def test_precisions_mix_as_in_numpy(lattice):
    x, y = lattask.noise(lattice), lattask.noise(lattice, precision="single", seed=2)
    assert (x + y).precision == (y + x).precision == "double"
    expected = numpy.asarray(x) + numpy.asarray(y)
    y += x
    assert y.precision == "single"
    assert_allclose(numpy.asarray(y), expected, atol=1e-6)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_are_independent(links, duplicate):
    x = lattask.noise(links.lattice, "spinor", "odd", precision="single", batch=2)
    y, before = duplicate(x), numpy.asarray(x)
    x *= 2
    assert (y.space, y.precision) == (x.space, "single")
    assert_array_equal(numpy.asarray(y), before)
    assert duplicate(links).plaquette() == links.plaquette()


def test_an_array_is_not_added_to_a_field_on_either_side(lattice):
    x = lattask.noise(lattice)
    for first, second in (x, numpy.asarray(x)), (numpy.asarray(x), x):
        with pytest.raises(TypeError, match="added to a field must be Field, not ndarray"):
            first + second
