#pragma once

#include <cmath>
#include <limits>

#include "arrays.hpp"

namespace karyon::test {

/// Whether each entry is within 4 n eps kappa sqrt(x_ii x_jj) of the inverse x, where kappa, the
/// sum of a_ii x_ii, is the condition of the matrix after scaling to a unit diagonal.
template <class Found, class Matrices, class Exact>
testing::AssertionResult is_inverse(const Found& found, const Matrices& a, const Exact& x) {
  const std::size_t n = a.extent(1);
  return within(found, x, [&](std::size_t place) {
    const std::size_t b = place / (n * n);
    const std::size_t i = place / n % n;
    const std::size_t j = place % n;
    double kappa = 0;
    for (std::size_t k = 0; k < n; ++k) kappa += static_cast<double>(a(b, k, k)) * x(b, k, k);
    return 4.0 * static_cast<double>(n) *
           std::numeric_limits<typename Found::value_type>::epsilon() * kappa *
           std::sqrt(x(b, i, i)) * std::sqrt(x(b, j, j));
  });
}

}  // namespace karyon::test
