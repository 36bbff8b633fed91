// The range of the finite samples, on the host: a reduction over the threads' shares.
#include "histogram/algorithms.hpp"
#include "support/scalar.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::histogram_kernels {

template <class T>
Range<T> range_on_host(Executor exec, Samples<T> samples) {
  constexpr Index min_samples_per_worker = 1 << 14;
  const Index size = samples.size();
  const int workers = worker_count(exec, size, min_samples_per_worker);
  const auto join_share = [&](Index worker, Kokkos::MinMaxScalar<T>& range) {
    const Share share = share_of(static_cast<int>(worker), workers, size);
    const Range<T> found = range_of_share(samples, share);
    range.min_val = smaller(range.min_val, found.lo);
    range.max_val = larger(range.max_val, found.hi);
  };
  Kokkos::MinMaxScalar<T> range{};
  with_host_space(exec, [&](const auto& space) {
    Kokkos::parallel_reduce("karyon::histogram::find_range",
                            range_policy(space, workers).set_chunk_size(1), join_share,
                            Kokkos::MinMax<T, Kokkos::HostSpace>(range));
  });
  return {range.min_val, range.max_val};
}

template Range<float> range_on_host(Executor, Samples<float>);
template Range<double> range_on_host(Executor, Samples<double>);

}  // namespace karyon::detail::histogram_kernels
