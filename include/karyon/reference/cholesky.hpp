#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace karyon::reference {
namespace detail {

using Matrix = std::vector<std::vector<long double>>;

/// Overwrites the lower triangle with L, where A = L L^T, and returns info.
inline int factor(Matrix& l) {
  for (std::size_t j = 0; j < l.size(); ++j) {
    for (std::size_t i = j; i < l.size(); ++i) {
      for (std::size_t k = 0; k < j; ++k) l[i][j] -= l[i][k] * l[j][k];
    }
    if (!(l[j][j] > 0 && std::isfinite(l[j][j]))) return static_cast<int>(j) + 1;
    const long double root = std::sqrt(l[j][j]);
    for (std::size_t i = j; i < l.size(); ++i) l[i][j] /= root;
  }
  return 0;
}

/// Solves L L^T x = e_column.
inline std::vector<long double> inverse_column(const Matrix& l, std::size_t column) {
  std::vector<long double> x(l.size());
  x[column] = 1;
  for (std::size_t i = 0; i < l.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) x[i] -= l[i][k] * x[k];
    x[i] /= l[i][i];
  }
  for (std::size_t i = l.size(); i-- > 0;) {
    for (std::size_t k = i + 1; k < l.size(); ++k) x[i] -= l[k][i] * x[k];
    x[i] /= l[i][i];
  }
  return x;
}

}  // namespace detail

/// The loops that define karyon::cholesky_invert, in long double, on host Views. They check
/// nothing.
template <class Matrices, class Inverses, class Info>
void cholesky_invert(const Matrices& a, const Inverses& inverse, const Info& info) {
  using Scalar = typename Inverses::value_type;
  const std::size_t n = a.extent(1);
  const std::vector<long double> failed(n, std::numeric_limits<long double>::quiet_NaN());
  detail::Matrix l(n, std::vector<long double>(n));
  for (std::size_t b = 0; b < a.extent(0); ++b) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) l[i][j] = a(b, i, j);
    }
    info(b) = detail::factor(l);
    for (std::size_t j = 0; j < n; ++j) {
      const auto column = info(b) == 0 ? detail::inverse_column(l, j) : failed;
      for (std::size_t i = 0; i < n; ++i) inverse(b, i, j) = static_cast<Scalar>(column[i]);
    }
  }
}

}  // namespace karyon::reference
