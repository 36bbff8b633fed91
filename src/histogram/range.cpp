// The range of the finite samples, on the host: a reduction over the threads' shares.
#include "histogram/range.hpp"

#include "support/spaces.hpp"

namespace karyon::detail::histogram_kernels {

Range range_on_host(Executor exec, const Column& samples) {
  constexpr Index min_samples_per_worker = 1 << 14;
  const int workers = worker_count(exec, samples.size, min_samples_per_worker);
  const auto join_share = [&](Index worker, Kokkos::MinMaxScalar<double>& range) {
    const KeepSubnormals subnormals;
    const Range found =
        range_of_share(samples, share_of(static_cast<int>(worker), workers, samples.size));
    range.min_val = smaller(range.min_val, found.lo);
    range.max_val = larger(range.max_val, found.hi);
  };
  Kokkos::MinMaxScalar<double> range{};
  with_host_space(exec, [&](const auto& space) {
    Kokkos::parallel_reduce(for_tools("karyon::histogram::find_range"),
                            range_policy(space, workers), join_share,
                            Kokkos::MinMax<double, Kokkos::HostSpace>(range));
  });
  return {range.min_val, range.max_val};
}

}  // namespace karyon::detail::histogram_kernels
