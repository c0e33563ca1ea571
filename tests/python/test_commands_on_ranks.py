"""Commands and campaigns on the ranks of an mpi4py communicator."""

from test_mpi import HAS_MPI, allow_any_machine, pytestmark  # noqa: F401


def test_every_rank_gets_the_result_or_the_failure_and_goes_on(run_script, tmp_path):
    script = f"""
        import os, lattask
        from mpi4py import MPI
        os.chdir("{tmp_path}")
        world, quarks = MPI.COMM_WORLD, dict(action="naive", mass=2, tolerance=1e-3)

        def pion(links, **options):
            return lattask.pion(links, **quarks, **options)["correlators"][0]["values"]

        try:
            chain = dict(lattice="4x4x4x4", beta=5.8, count=2, seed=1, thermalization=1, separation=1, output="e")
            path = lattask.generate(**chain, communicator=world)["files"][1]
        except lattask.Error as error:
            raise SystemExit(print(error))
        alone = pion(path)
        try:
            pion(path, max_iterations=1, communicator=world)
        except lattask.NotConverged as error:
            assert error.result["run"]["devices"]["ranks"] == 2
        assert (pion(path, communicator=world) == alone).all()

        campaign, rank = lattask.Campaign("e/*.ildg"), world.rank
        campaign.add("own", lambda u: dict(pion=pion(u), ranks=u.lattice.runtime.info["ranks"], rank=rank))
        for deal in False, True:
            own = campaign.run(f"out-{{deal}}", deal=deal, communicator=world)["own"]
            assert (own["pion"][1] == alone).all() and own["ranks"].tolist() == [1 if deal else 2] * 2
        print("agreed")
    """
    assert run_script(script, "mpirun", "-n", "2").stdout.count("agreed" if HAS_MPI else "has no MPI") == 2
