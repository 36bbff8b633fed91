// The range of the finite samples, on a GPU.
#include "histogram/range.hpp"
#include "histogram/device/samples.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

struct FindRange {
  Column column;
  int threads;

  KOKKOS_FUNCTION void operator()(Index thread, Kokkos::MinMaxScalar<double>& range) const {
    with_type(column, [&](const auto& samples) {
      const Range found = range_of(samples, thread);
      range.min_val = smaller(range.min_val, found.lo);
      range.max_val = larger(range.max_val, found.hi);
    });
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Range range_of(const Strided<const T, 2>& samples,
                                                           Index thread) const {
    T lo = Kokkos::reduction_identity<T>::min();
    T hi = Kokkos::reduction_identity<T>::max();
    for_each_sample(samples, thread, threads, [&](T x) {
      bool finite = true;
      if constexpr (std::is_floating_point_v<T>) finite = Kokkos::isfinite(x);
      lo = finite && x < lo ? x : lo;
      hi = finite && x > hi ? x : hi;
    });
    return range_around(lo, hi);
  }
};

}  // namespace

Range range_on_device(Executor exec, const Column& samples) {
  constexpr Index min_samples_per_thread = 8;
  // The kernel's registers let 1536 threads run on a multiprocessor.
  const auto threads =
      static_cast<int>(smaller(samples.size / min_samples_per_thread + Packet<char>::count,
                               device_limits(exec).resident_threads(1536)));
  Kokkos::MinMaxScalar<double> range{};
  Kokkos::parallel_reduce(for_tools("karyon::histogram::find_range"),
                          range_policy(device_space(exec), threads), FindRange{samples, threads},
                          Kokkos::MinMax<double, Kokkos::HostSpace>(range));
  return {range.min_val, range.max_val};
}

}  // namespace karyon::detail::histogram_kernels
