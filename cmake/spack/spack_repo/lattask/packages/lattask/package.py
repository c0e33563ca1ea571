from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Lattask(CMakePackage, CudaPackage):
    """Lattice QCD as StarPU task graphs, with the same bits on every GPU and CPU."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the clone that holds this recipe

    license("MIT")

    version("main", branch="main")

    variant("mpi", default=True, description="Spread lattices over MPI ranks")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("cmake@3.24:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("random123", type="build")

    depends_on("starpu@1.4 ~simgrid")
    depends_on("starpu +cuda", when="+cuda")
    depends_on("starpu +mpi", when="+mpi")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2:")
    depends_on("libdeflate@1.18:")
    depends_on("libxml2")
    depends_on("jansson")
    depends_on("libyaml")
    depends_on("hdf5 ~mpi")
    depends_on("cminpack")
    depends_on("cunit", type="test")
    depends_on("zlib-api", type="test")

    conflicts("cuda_arch=none", when="+cuda", msg="Name the GPU, as in cuda_arch=90")
    conflicts("^cuda@13:", when="^starpu@:1.4.12", msg="This StarPU does not compile with CUDA 13")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("LATTASK_PROVIDE_STARPU", False),
            self.define("LATTASK_TESTS", self.run_tests),
            self.define_from_variant("LATTASK_CUDA", "cuda"),
            self.define_from_variant("LATTASK_MPI", "mpi"),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"))
        return arguments
