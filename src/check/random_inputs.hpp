// Seeded inputs, for the workloads and the tests.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <type_traits>
#include <vector>

namespace karyon::check {

using Random = std::mt19937_64;

template <class T>
std::vector<T> uniform_values(Random& random, std::int64_t count, T lo, T hi) {
  using Distribution = std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<T>,
                                          std::uniform_real_distribution<T>>;
  Distribution draw(lo, hi);
  std::vector<T> values(count);
  for (T& value : values) value = draw(random);
  return values;
}

/// Covariances as a track fit has them, in C order: variances that span four decades, and mild
/// correlations. They are positive definite up to n = 16.
inline std::vector<double> track_covariances(Random& random, int count, int n) {
  std::uniform_real_distribution<double> draw(0, 1);
  std::vector<double> values(static_cast<std::size_t>(count) * n * n);
  for (int b = 0; b < count; ++b) {
    const auto a = [&](int i, int j) -> double& {
      return values[(static_cast<std::size_t>(b) * n + i) * n + j];
    };
    for (int i = 0; i < n; ++i) {
      a(i, i) = draw(random) * (i == 0 ? 1 : 1 + 10000.0 * i / (n - 1));
      for (int j = 0; j < i; ++j) {
        a(i, j) = a(j, i) = draw(random) * 0.3 * std::sqrt(a(i, i) * a(j, j));
      }
    }
  }
  return values;
}

}  // namespace karyon::check
