// A user's file: a call into the library, and each of the calls that run in the user's own kernels.
#include <karyon/karyon.hpp>

#include <cstdio>

namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class Counts>
bool second_is(const Counts& counts, typename Counts::value_type expected) {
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

bool own_loops_count(const Space& exec) {
  const karyon::PeriodicAxis axis(3, 0, 3);
  karyon::Histogram counted(exec, axis);
  counted.fill_with(
      exec, 99, KOKKOS_LAMBDA(std::int64_t i, const karyon::Histogram<>::Adder& add) { add(i); });
  karyon::Profile profile(exec, axis);
  profile.fill_with(
      exec, 99,
      KOKKOS_LAMBDA(std::int64_t i, const karyon::Profile<>::Adder& add) { add(i, 1e9, 2); });
  return second_is(counted.counts(), 33) && second_is(profile.counts(), 66);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space exec;
  const bool right = the_library_counts(exec) && own_kernels_count(exec) && own_loops_count(exec);
  std::puts(right ? "right" : "wrong");
  return right ? 0 : 1;
}
