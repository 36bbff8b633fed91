// The range of the finite samples, on a GPU.
#include "histogram/device_samples.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class T>
struct FindRange {
  Samples<T> samples;
  Index threads;

  KOKKOS_FUNCTION void operator()(Index thread, Kokkos::MinMaxScalar<T>& range) const {
    T lo = range.min_val;
    T hi = range.max_val;
    for_each_sample(samples, thread, threads, [&](T x) {
      const bool finite = Kokkos::isfinite(x);
      lo = finite && x < lo ? x : lo;
      hi = finite && x > hi ? x : hi;
    });
    range.min_val = lo;
    range.max_val = hi;
  }
};

}  // namespace

template <class T>
Range<T> range_on_device(Executor exec, Samples<T> samples) {
  constexpr Index min_samples_per_thread = 8;
  const Index threads =
      smaller(samples.size() / min_samples_per_thread + Packet<T>::count, resident_threads(exec));
  Kokkos::MinMaxScalar<T> range{};
  Kokkos::parallel_reduce("karyon::histogram::find_range",
                          range_policy(device_space(exec), threads), FindRange<T>{samples, threads},
                          Kokkos::MinMax<T, Kokkos::HostSpace>(range));
  return {range.min_val, range.max_val};
}

template Range<float> range_on_device(Executor, Samples<float>);
template Range<double> range_on_device(Executor, Samples<double>);

}  // namespace karyon::detail::histogram_kernels
