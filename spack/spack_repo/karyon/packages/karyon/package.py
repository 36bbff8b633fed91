import os

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import (
    EnvironmentModifications,
    Executable,
    LibraryList,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    find_libraries,
    get_cmake_prefix_path,
    license,
    run_after,
    variant,
    version,
)


class Karyon(CMakePackage, CudaPackage, ROCmPackage):
    """Fast, exact kernels for science codes, on Kokkos: histograms, batched Cholesky, Volterra
    filters, convolution, and negacyclic polynomial products."""

    license("BSD-3-Clause")

    # There is no public address to fetch from, so the fetch fails with download_instr.
    url = "file:///karyon-0.2.0.tar.gz"
    manual_download = True

    version("0.2.0")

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

    depends_on("kokkos~cmake_lang", when="+rocm")
    depends_on("kokkos~rocm", when="~rocm")
    conflicts("+cuda", when="+rocm", msg="Kokkos has one GPU back end at most")
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos+rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    consumer = os.path.join("unit_tests", "consumer")
    test_requires_compiler = True

    @property
    def download_instr(self) -> str:
        return (
            "Karyon has no address to download from. In its checkout, run "
            f"'spack dev-build karyon@{self.version}' with your variants; or, in an environment, "
            f"'spack develop --no-clone --path CHECKOUT karyon@{self.version}'."
        )

    @property
    def libs(self) -> LibraryList:
        """In the order that a static link needs."""
        parts = ("histogram", "volterra", "cholesky", "conv2d", "polynomial", "math", "core")
        names = [f"libkaryon_{part}" for part in parts]
        shared = find_libraries(names, self.prefix, recursive=True)
        return shared or find_libraries(names, self.prefix, shared=False, recursive=True)

    def gpu_compiler(self) -> str:
        """The compiler that a GPU's Kokkos needs, or nothing."""
        if self.spec.satisfies("+cuda"):
            # Kokkos installs its own copy, which an external Kokkos has too.
            return str(self["kokkos"].prefix.bin.nvcc_wrapper)
        return str(self.spec["hip"].hipcc) if self.spec.satisfies("+rocm") else ""

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        env.set("NVCC_WRAPPER_DEFAULT_COMPILER", self.compiler.cxx)

    def cmake_args(self) -> list[str]:
        compiler = self.gpu_compiler()
        return [
            *([self.define("CMAKE_CXX_COMPILER", compiler)] if compiler else []),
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
        cmake.add_default_env("NVCC_WRAPPER_DEFAULT_COMPILER", self["cxx"].cxx)
        settings = [
            self.define("CMAKE_CXX_COMPILER", self.gpu_compiler() or self["cxx"].cxx),
            self.define("CMAKE_PREFIX_PATH", get_cmake_prefix_path(self)),
            self.define("karyon_ROOT", self.prefix),
        ]
        cmake("-S", source, "-B", "build", *settings)
        cmake("--build", "build")
        Executable(os.path.join("build", "first_call"))()
