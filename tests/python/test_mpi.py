"""mpi4py's communicators."""

import ctypes
import importlib.util
import shutil

import pytest

from lattask._core.native import LIBRARY_FOLDER

HAS_MPI = hasattr(ctypes.CDLL(str(LIBRARY_FOLDER / "liblattask_python.so")), "PMPI_Comm_rank")
pytestmark = pytest.mark.skipif(
    not (importlib.util.find_spec("mpi4py") and shutil.which("mpirun")), reason="needs mpi4py and mpirun"
)


@pytest.fixture(autouse=True)
def allow_any_machine(monkeypatch):
    for name in "OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "OMPI_MCA_rmaps_base_oversubscribe":
        monkeypatch.setenv(name, "1")


def test_two_ranks_give_the_bits_of_one_or_the_build_says_why_not(run_script):
    script = """
        import lattask, numpy
        from mpi4py import MPI
        world, dims = MPI.COMM_WORLD, (4, 4, 4, 8)

        def solution(u):
            return lattask.solve(lattask.Staggered(u, "naive").operator(2.0), lattask.noise(u.lattice), tolerance=1e-3)

        def trajectories(u):
            own = lattask.Action(u.lattice, lambda u: 3 * 4 * 512 * u.link_trace(), numpy.asarray)
            return lattask.Chain(lattask.Integrator([own, lattask.GaugeAction(u.lattice, 6)]), u, steps=1).update(2)

        with lattask.Runtime():
            u = lattask.Gauge(lattask.Lattice(dims)).updated(6.0)
            links, expected = numpy.asarray(u), numpy.asarray(solution(u))
            history = trajectories(u)
        try:
            runtime = lattask.Runtime(communicator=world)
        except lattask.Error as error:
            raise SystemExit(print(error))
        origin, own = (0, 2 * world.rank, 0, 0), slice(2 * world.rank, 2 * world.rank + 2)
        x = solution(lattask.gauge(links[:, :, own], lattice=lattask.Lattice(dims, runtime=runtime), origin=origin))
        assert runtime.info["ranks"] == 2
        assert numpy.array_equal(x.block(origin, (4, 2, 4, 8)), expected[:, :, own])
        assert numpy.array_equal(x, expected)
        assert trajectories(lattask.gauge(links, lattice=x.lattice)) == history
        if world.rank == 0:  # the other leaves that to its exit
            MPI.Finalize()
            print("closed" if x.closed else "open")
    """
    assert ("closed" if HAS_MPI else "has no MPI") in run_script(script, "mpirun", "-n", "2").stdout
