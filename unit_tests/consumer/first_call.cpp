#include <karyon/karyon.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<float*> samples("samples", 1000);
  const Kokkos::View<std::uint64_t*> counts("counts", 3);

  karyon::histogram(exec, samples, karyon::fit_axis(exec, samples, 3), counts);

  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts)(1) == 1000 ? 0 : 1;
}
