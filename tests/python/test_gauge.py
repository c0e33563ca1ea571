"""Gauge files, observables, and the fields that smoothing and fixing make."""

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lattask


def plaquette_of(array):
    def ahead(link, mu):
        return numpy.roll(link, -1, axis=3 - mu)

    u = [array[..., mu, :, :] for mu in range(4)]
    planes = [(u[m] @ ahead(u[n], m)) * (u[n] @ ahead(u[m], n)).conj() for m in range(4) for n in range(m)]
    return numpy.mean([plane.sum(axis=(-1, -2)).real / 3 for plane in planes])


def test_observables_agree_with_numpy(links):
    array = numpy.asarray(links)
    assert links.plaquette() == pytest.approx(plaquette_of(array), abs=1e-14)
    assert links.link_trace() == pytest.approx(numpy.trace(array, axis1=-1, axis2=-2).real.mean() / 3, abs=1e-14)
    assert links.action_loops()["plaquette"] == pytest.approx(links.plaquette(), abs=1e-14)
    assert links.wilson_loops(2, 3)[1, 2] == pytest.approx(
        numpy.mean([links.loop(2 * s + "ttt" + 2 * s.upper() + "TTT").real for s in "xyz"]), abs=1e-14
    )
    assert links.polyakov_loop() == pytest.approx(links.loop(8 * "t"), abs=1e-14)
    topology = links.topology(five_loop=True)
    assert topology["charge_by_slice"].sum() == pytest.approx(topology["charge"], abs=1e-12)
    assert links.su3_distance() < 1e-12
    assert_array_equal(numpy.asarray(lattask.transport(None, links, "y")), array[..., 1, :, :])


@pytest.mark.parametrize("format", ["ildg", "milc", "nersc", "openqcd"])
def test_files_come_back(links, tmp_path, format):
    lattask.write_gauge(tmp_path / "u", links, format=format)
    stored = lattask.read_gauge(tmp_path / "u", reunitarize=False)
    assert stored.lattice == links.lattice
    assert_allclose(numpy.asarray(stored), numpy.asarray(links), rtol=0, atol=1e-7 if format == "milc" else 0)
    assert_array_equal(numpy.asarray(lattask.read_gauge(str(tmp_path / "u"))), numpy.asarray(stored.reunitarized()))


def test_a_bad_file_raises_or_warns(links, tmp_path):
    path = tmp_path / "u"
    with pytest.raises(lattask.Error, match="No such file") as failure:
        lattask.read_gauge(path)
    assert failure.value.status == "file"
    lattask.write_gauge(path, links, format="milc")
    with pytest.raises(ValueError, match="4x4x4x4"):
        lattask.read_gauge(path, lattice=(4, 4, 4, 4))
    record = b"\x45\x67\x89\xab\0\1\xc0\0" + (512 * 576).to_bytes(8, "big") + b"ildg-binary-data".ljust(128, b"\0")
    (tmp_path / "bare").write_bytes(record + numpy.asarray(links).astype(">c16").tobytes())
    with pytest.raises(ValueError, match=r"512 sites.*lattice=\(x, y, z, t\)"):
        lattask.read_gauge(tmp_path / "bare")
    damaged = bytearray(path.read_bytes())
    damaged[99] ^= 1  # the last bit of the first number
    path.write_bytes(damaged)
    with pytest.raises(lattask.Error, match="checksum"):
        lattask.read_gauge(path)
    with pytest.warns(lattask.LattaskWarning, match="checksum"):
        lattask.read_gauge(path, ignore_checksum=True)


@pytest.mark.parametrize("method", ["stout", "overimproved", "ape", "hyp"])
def test_smearing_smooths_a_copy(links, method):
    before = links.plaquette()
    twice = links.smeared(method, 2)
    assert twice.plaquette() > before == links.plaquette()
    assert_array_equal(numpy.asarray(twice), numpy.asarray(links.smeared(method).smeared(method)))


def test_smearing_takes_its_own_parameters(links):
    spatial = links.smeared("hyp", dims=3, alpha=(0.6, 0.3))
    assert_array_equal(numpy.asarray(spatial), numpy.asarray(links.smeared("hyp", dims=3)))
    assert_array_equal(numpy.asarray(spatial)[..., 3, :, :], numpy.asarray(links)[..., 3, :, :])
    assert links.smeared("ape", alpha=0).plaquette() == pytest.approx(links.plaquette(), abs=1e-12)
    commands = lattask.smear(links, method="ape", steps=1, project="maxtrace").gauge
    assert_array_equal(numpy.asarray(links.smeared("ape", project="maxtrace")), numpy.asarray(commands))
    assert links.smeared("ape").plaquette() != commands.plaquette()
    with pytest.raises(ValueError, match="must be 'polar' or 'maxtrace'"):
        links.smeared("ape", project="trace")
    with pytest.raises(ValueError, match="rho does not apply"):
        links.smeared("ape", rho=0.1)
    with pytest.warns(lattask.LattaskWarning, match="unstable"):
        links.smeared("stout", 2, rho=0.3)


def test_the_flow_shows_its_steps_and_finds_its_scale(links):
    seen = []
    flowed = links.flowed(0.3, dt=0.05, reference=0.05, observe=lambda t, u: seen.append((t, u)))
    times = [t for t, _ in seen]
    assert times == pytest.approx(numpy.arange(7) * 0.05) and flowed.steps == 6
    assert seen[0][1].plaquette() == links.plaquette() and seen[-1][1].plaquette() == flowed.plaquette()
    assert flowed.t0 == pytest.approx(
        numpy.interp(0.05, [t * t * u.topology()["energy"] for t, u in seen], times), 0.02
    )


def test_fixing_gives_its_transformation(links):
    fixed = links.fixed("coulomb", tolerance=1e-8)
    assert fixed.theta("coulomb") < 1e-8 < fixed.report["theta_start"]
    again = lattask.gauge_transform(links, fixed.transformation)
    assert_allclose(numpy.asarray(again), numpy.asarray(fixed), atol=1e-12)
    with pytest.raises(lattask.NotConverged) as failure:
        links.fixed("landau", max_iterations=2)
    assert failure.value.result.report["iterations"] == 2


def test_a_chain_goes_on_with_the_same_bits(links):
    halves = lattask.Gauge(links.lattice).updated(6.0, 2).updated(6.0, 3, first=2)
    assert_array_equal(numpy.asarray(halves), numpy.asarray(links))


def test_unitarizing_reports_a_singular_link(links):
    array = 2 * numpy.asarray(links)
    assert_allclose(numpy.asarray(lattask.gauge(array).unitarized()), array / 2, atol=1e-12)
    array[3, 2, 1, 0] = 0
    with pytest.raises(lattask.Error, match=r"\(0, 1, 2, 3\)"):
        lattask.gauge(array).unitarized()
