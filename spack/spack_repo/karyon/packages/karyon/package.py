import os

from spack.package import *
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Karyon(CMakePackage, CudaPackage):
    """Fast, exact kernels for science codes, on Kokkos: histograms, batched Cholesky, Volterra
    filters, 2-D convolution, and negacyclic polynomial products."""

    license("BSD-3-Clause")

    # There is no public address to fetch from. Use spack develop or dev-build on a checkout.
    version("0.1.0")

    variant("openmp", default=False, description="Run on OpenMP")
    variant("kokkos_kernels", default=True, description="Offer conv2d through KokkosBlas::gemm")
    variant("mpi", default=False, description="Let karyon-check run across ranks")
    variant("shared", default=True, description="Build a shared library, if Kokkos is one")
    variant("perf_tests", default=False, description="Install the benchmarks")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("kokkos@4.5:5")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos-kernels", when="+kokkos_kernels")
    depends_on("mpi", when="+mpi")
    depends_on("benchmark", when="+perf_tests")

    # The solver would dodge a wrapper that is asked for only under some compilers.
    depends_on("kokkos+wrapper", when="+cuda")
    depends_on("kokkos~cuda", when="~cuda")
    depends_on("cuda@12:", when="+cuda")
    conflicts("+cuda", when="cuda_arch=none", msg="Name the GPU, such as cuda_arch=90")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(
            f"kokkos-kernels+cuda cuda_arch={arch}", when=f"+kokkos_kernels+cuda cuda_arch={arch}"
        )

    consumer = os.path.join("unit_tests", "consumer")

    def compiler_args(self) -> list[str]:
        if self.spec.satisfies("~cuda"):
            return []
        # Kokkos installs its own copy, which an external Kokkos has too.
        return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].prefix.bin.nvcc_wrapper)]

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        env.set("NVCC_WRAPPER_DEFAULT_COMPILER", self.compiler.cxx)

    def cmake_args(self) -> list[str]:
        return [
            *self.compiler_args(),
            self.define("CMAKE_UNITY_BUILD", True),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("KARYON_ENABLE_KOKKOS_KERNELS", "kokkos_kernels"),
            self.define_from_variant("KARYON_ENABLE_MPI", "mpi"),
            self.define_from_variant("KARYON_BUILD_PERF_TESTS", "perf_tests"),
        ]

    @run_after("install")
    def keep_the_consumer(self) -> None:
        cache_extra_test_sources(self, [self.consumer])

    def test_consumer(self) -> None:
        """Build and run an outside project against the installed package."""
        source = os.path.join(self.test_suite.current_test_cache_dir, self.consumer)
        cmake = self.spec["cmake"].command
        cmake("-S", source, "-B", "build", f"-Dkaryon_ROOT={self.prefix}", *self.compiler_args())
        cmake("--build", "build")
        Executable(os.path.join("build", "first_call"))()
