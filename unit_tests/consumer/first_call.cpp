// A user's file: a call into the library, and each of the calls that run in the user's own kernels.
#include <karyon/karyon.hpp>

#include <cstdio>

namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class Counts>
bool second_is(const Counts& counts, std::uint64_t expected) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts)(1) == expected;
}

bool the_library_counts(const Space& exec) {
  const Kokkos::View<float*> samples("samples", 1000);
  const Kokkos::View<std::uint64_t*> counts("counts", 3);
  karyon::histogram(exec, samples, karyon::fit_axis(exec, samples, 3), counts);
  return second_is(counts, 1000);
}

bool own_kernels_count(const Space& exec) {
  const karyon::UniformAxis axis(3, 0, 3);
  karyon::Histogram histogram(exec, axis);
  const auto filler = histogram.filler(exec);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(exec, 0, 100), KOKKOS_LAMBDA(int i) {
        const float indefinite[2][2] = {{1, 0}, {2.0F + static_cast<float>(i), 1}};
        float inverse[2][2];
        filler(karyon::cholesky::invert<2>(indefinite, inverse) - 1);
        filler(axis.edge(1));
        filler((karyon::Goldilocks(i + 1) * karyon::Goldilocks(i + 1).inverse()).value());
      });
  histogram.collect(exec, filler);
  return second_is(histogram.counts(), 300);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space exec;
  const bool right = the_library_counts(exec) && own_kernels_count(exec);
  std::puts(right ? "right" : "wrong");
  return right ? 0 : 1;
}
