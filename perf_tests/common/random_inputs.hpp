// Seeded inputs, for the workloads and the tests.
#pragma once

#include <cmath>
#include <complex>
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

/// B B^H + shift I in C order, with each part of B's entries in [-1, 1], times decay^k in
/// column k. T is real or complex.
template <class T>
std::vector<T> gram_matrices(Random& random, int count, int n, double shift, double decay = 1) {
  constexpr bool real = std::is_floating_point_v<T>;
  std::uniform_real_distribution<double> draw(-1, 1);
  std::vector<T> values;
  std::vector<std::complex<double>> b(static_cast<std::size_t>(n) * n);
  for (int m = 0; m < count; ++m) {
    for (std::size_t k = 0; k < b.size(); ++k) {
      b[k] = std::complex<double>{draw(random), real ? 0 : draw(random)} * std::pow(decay, k % n);
    }
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        std::complex<double> sum = i == j ? shift : 0;
        for (int k = 0; k < n; ++k) sum += b[i * n + k] * std::conj(b[j * n + k]);
        if constexpr (real) {
          values.push_back(static_cast<T>(sum.real()));
        } else {
          values.emplace_back(sum.real(), i == j ? 0 : sum.imag());
        }
      }
    }
  }
  return values;
}

}  // namespace karyon::check
