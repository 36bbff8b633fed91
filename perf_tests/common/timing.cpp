#include "common/timing.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace karyon::check {

double seconds_of(const std::function<void()>& call) {
  const Kokkos::DefaultExecutionSpace exec;
  exec.fence();
  const Kokkos::Timer timer;
  call();
  exec.fence();
  return timer.seconds();
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

double median_seconds(const std::function<void()>& call, double budget) {
  constexpr std::size_t min_calls = 3;
  std::vector<double> times;
  for (const Kokkos::Timer timer; times.size() < min_calls || timer.seconds() < budget;) {
    times.push_back(seconds_of(call));
  }
  return median(times);
}

}  // namespace karyon::check
