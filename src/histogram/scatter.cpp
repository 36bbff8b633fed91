// The general histogram kernel: any axis, any number of bins, any back end.
#include <Kokkos_ScatterView.hpp>

#include "histogram/algorithms.hpp"
#include "histogram/binning.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

struct Clear {
  Counts counts;

  KOKKOS_FUNCTION void operator()(Index bin) const { counts(bin) = 0; }
};

template <class T, class Space>
struct Scatter {
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  // Atomics on the host too: ScatterView's copies are Views, and freeing those fences globally.
  using Counters = Kokkos::Experimental::ScatterView<
      std::uint64_t*, Kokkos::LayoutRight, Device, Kokkos::Experimental::ScatterSum,
      Kokkos::Experimental::ScatterNonDuplicated, Kokkos::Experimental::ScatterAtomic>;

  Samples<T> samples;
  UniformAxis axis;
  NearestEdge nearest;
  bool nearest_applies;
  Counters counters;
  Index counter_stride;

  Scatter(Samples<T> input, const UniformAxis& bins, Counts counts)
      : samples(input),
        axis(bins),
        nearest(bins),
        nearest_applies(nearest.applies()),
        counters(typename Counters::original_view_type(
            counts.data, static_cast<std::size_t>((bins.bins() - 1) * counts.stride[0] + 1))),
        counter_stride(counts.stride[0]) {}

  KOKKOS_FUNCTION void operator()(Index i) const {
    const double x = samples(i);
    if (!nearest.holds(x)) return;
    const int bin = nearest_applies ? nearest.bin(x) : search_bin(axis, x);
    counters.access()(bin * counter_stride) += 1;
  }
};

}  // namespace

void clear(Executor exec, Counts counts) {
  for_each_index(exec, "karyon::histogram::clear", counts.size(), Clear{counts});
}

template <class T>
void count_by_scatter(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts) {
  clear(exec, counts);
  with_space(exec, [&]<class Space>(const Space& space) {
    Kokkos::parallel_for("karyon::histogram::scatter", range_policy(space, samples.size()),
                         Scatter<T, Space>(samples, axis, counts));
  });
}

template void count_by_scatter(Executor, Samples<float>, const UniformAxis&, Counts);
template void count_by_scatter(Executor, Samples<double>, const UniformAxis&, Counts);

}  // namespace karyon::detail::histogram_kernels
