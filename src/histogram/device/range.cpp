// The range of the finite samples, on a GPU.
#include "histogram/range.hpp"
#include "histogram/device/samples.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

struct FindRange {
  Column column;
  Index lines;
  int teams;  ///< of threads that share a line
  int team_size;

  KOKKOS_FUNCTION void operator()(Index thread, Kokkos::MinMaxScalar<double>& range) const {
    with_type(column, [&](const auto& samples) {
      const Range found =
          range_of<std::remove_cvref_t<decltype(*samples.data)>>(static_cast<int>(thread));
      range.min_val = smaller(range.min_val, found.lo);
      range.max_val = larger(range.max_val, found.hi);
    });
  }

  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Range range_of(int thread) const {
    T lo = Kokkos::reduction_identity<T>::min();
    T hi = Kokkos::reduction_identity<T>::max();
    const int rank = pop_digit(thread, team_size);
    const auto widen = [&](T x) {
      bool finite = true;
      if constexpr (std::is_floating_point_v<T>) finite = Kokkos::isfinite(x);
      lo = finite && x < lo ? x : lo;
      hi = finite && x > hi ? x : hi;
    };
    for (Index line = thread; line < lines; line += teams)
      for_each_sample(line_of<T>(column, line), rank, team_size, widen);
    return range_around(lo, hi);
  }
};

}  // namespace

Range range_on_device(Executor exec, const Column& samples) {
  constexpr Index min_samples_per_thread = 8;
  // The kernel's registers let 1280 threads run on a multiprocessor.
  const int threads = device_limits(exec).resident_threads(1280);
  const Index line = samples.extent[Column::last];
  const Index lines = line == 0 ? 0 : samples.size() / line;
  const Index useful =
      smaller<Index>(line / min_samples_per_thread, threads / larger<Index>(lines, 1));
  const auto team_size = static_cast<int>(round_up<Index>(larger<Index>(useful, 1), 32));
  const auto teams = static_cast<int>(std::clamp<Index>(lines, 1, larger(threads / team_size, 1)));
  Kokkos::MinMaxScalar<double> range{};
  Kokkos::parallel_reduce(for_tools("karyon::histogram::find_range"),
                          range_policy(device_space(exec), Index{teams} * team_size),
                          FindRange{samples, lines, teams, team_size},
                          Kokkos::MinMax<double, Kokkos::HostSpace>(range));
  return {range.min_val, range.max_val};
}

}  // namespace karyon::detail::histogram_kernels
