#include <karyon/conv2d/detail/calls.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/execution.hpp"
#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/workspace.hpp"

namespace karyon::detail {

Index gaussian_tap_count(double sigma, double truncate) {
  const Checks check("karyon::gaussian_taps");
  constexpr double max_radius = 1 << 24;
  check.require(sigma >= 0, "sigma is ", sigma, "; expected at least 0");
  check.require(truncate >= 0, "truncate is ", truncate, "; expected at least 0");
  // Rounded before the sum, as SciPy's is.
  const volatile double radius = truncate * sigma;
  check.require(radius <= max_radius, "truncate times sigma is ", truncate * sigma,
                "; expected at most 2^24");
  return 2 * static_cast<Index>(std::floor(radius + 0.5)) + 1;
}

template <class T>
void write_gaussian_taps(Executor exec, double sigma, const Strided<T, 1>& taps) {
  const Region region("karyon::conv2d::gaussian_taps");
  const Index radius = taps.extent[0] / 2;
  const auto bell = [&](Index x) {
    return x == 0 ? 1 : std::exp(-0.5 / (sigma * sigma) * static_cast<double>(x * x));
  };
  long double sum = 0;
  for (Index x = -radius; x <= radius; ++x) sum += bell(x);
  std::vector<T> values;
  for (Index x = -radius; x <= radius; ++x)
    values.push_back(static_cast<T>(bell(x) / static_cast<double>(sum)));
  if (exec.kind == Executor::Kind::device)
    return upload(exec, taps.data, values.data(), values.size() * sizeof(T));
  std::ranges::copy(values, taps.data);
}

KARYON_INSTANTIATE(KARYON_REALS, write_gaussian_taps)

}  // namespace karyon::detail
