// The loops that define the batched Cholesky calls, in long double, on host Views. They check
// nothing.
#pragma once

#include <karyon/cholesky/options.hpp>
#include <karyon/detail/complex.hpp>
#include <karyon/detail/ieee.hpp>

#include <cmath>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace karyon::reference {
namespace detail {

template <class Element>
auto widened(const Element& z) {
  if constexpr (std::is_floating_point_v<Element>) {
    return static_cast<long double>(z);
  } else {
    return std::complex<long double>(z.real(), z.imag());
  }
}

inline long double conjugated(long double x) { return x; }
inline std::complex<long double> conjugated(std::complex<long double> z) { return std::conj(z); }

/// L of one matrix of a batch, where A = L L^H.
template <class Matrices>
class Factor {
 public:
  using Wide = decltype(widened(std::declval<typename Matrices::non_const_value_type>()));
  using Column = std::vector<Wide>;
  using Real = karyon::detail::RealOf<karyon::detail::ScalarOf<typename Matrices::value_type>>;

  Factor(const Matrices& a, std::size_t m, CholeskyOptions options)
      : n(a.extent(1)), l(n, Column(n)) {
    for (std::size_t j = 0; j < n && (info == 0 || options.factored); ++j) {
      for (std::size_t i = j; i < n; ++i) {
        l[i][j] = options.triangle == Triangle::lower ? widened(a(m, i, j))
                                                      : conjugated(widened(a(m, j, i)));
        for (std::size_t k = 0; k < j && !options.factored; ++k)
          l[i][j] -= l[i][k] * conjugated(l[j][k]);
      }
      const long double pivot = std::real(l[j][j]);
      const long double floor = options.factored
                                    ? 0
                                    : options.tolerance.shares<Real>().floor(
                                          static_cast<int>(j), std::real(widened(a(m, j, j))));
      if (info == 0 && (!karyon::detail::is_finite(static_cast<double>(pivot)) || pivot <= floor))
        info = static_cast<int>(j) + 1;
      l[j][j] = pivot;
      for (std::size_t i = j; i < n && !options.factored; ++i) l[i][j] /= std::sqrt(pivot);
    }
  }

  /// L x.
  [[nodiscard]] Column multiplied(const Column& x) const {
    Column y(n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t k = 0; k <= i; ++k) y[i] += l[i][k] * x[k];
    }
    return y;
  }

  /// L^-1 x.
  [[nodiscard]] Column whitened(Column x) const {
    if (info != 0) return Column(n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t k = 0; k < i; ++k) x[i] -= l[i][k] * x[k];
      x[i] /= std::real(l[i][i]);
    }
    return x;
  }

  /// A^-1 x.
  [[nodiscard]] Column solved(Column x) const {
    if (info != 0) return Column(n);
    x = whitened(x);
    for (std::size_t i = n; i-- > 0;) {
      for (std::size_t k = i + 1; k < n; ++k) x[i] -= conjugated(l[k][i]) * x[k];
      x[i] /= std::real(l[i][i]);
    }
    return x;
  }

  /// Rounds a result, or gives NaN if the matrix has failed.
  template <class Element, class Value>
  void store(Element& to, const Value& value) const {
    const long double taint = info == 0 ? 0 : karyon::detail::quiet_nan<double>();
    if constexpr (std::is_floating_point_v<Element>) {
      to = static_cast<Element>(std::real(value) + taint);
    } else {
      to = Element(static_cast<Real>(std::real(value) + taint),
                   static_cast<Real>(std::imag(value) + taint));
    }
  }

  std::size_t n;
  std::vector<Column> l;
  int info = 0;
};

template <class Matrices, class Info, class Use>
void for_each_factor(const Matrices& a, const Info& info, CholeskyOptions options, const Use& use) {
  for (std::size_t m = 0; m < a.extent(0); ++m) {
    const Factor factor(a, m, options);
    info(m) = factor.info;
    use(m, factor);
  }
}

/// Column c of matrix m. A View of rank 2 has one column.
template <class Sides>
auto column_of(const Sides& b, std::size_t m, std::size_t c) {
  typename Factor<Sides>::Column column;
  for (std::size_t i = 0; i < b.extent(1); ++i) column.push_back(widened(b.access(m, i, c)));
  return column;
}

template <class Sides>
std::size_t column_count(const Sides& b) {
  return Sides::rank == 3 ? b.extent(2) : 1;
}

/// Stores `change(column)` for each column of matrix m.
template <class Matrices, class Sides, class Results, class Change>
void change_columns(const Factor<Matrices>& f, std::size_t m, const Sides& b, const Results& x,
                    const Change& change) {
  for (std::size_t c = 0; c < column_count(b); ++c) {
    const auto column = change(column_of(b, m, c));
    for (std::size_t i = 0; i < f.n; ++i) f.store(x.access(m, i, c), column[i]);
  }
}

/// Forms L L^H + sign v v^H, and factors that column by column. A pivot's tolerance is a share of
/// the old pivot.
template <class Factors, class Vectors>
int update(const Factors& factors, const Vectors& v, std::size_t m, CholeskyOptions options,
           long double sign) {
  const Factor old(factors, m, {options.triangle, true});
  const auto column = column_of(v, m, 0);
  auto l = old.l;
  for (std::size_t j = 0; j < old.n; ++j) {
    for (std::size_t i = j; i < old.n; ++i) {
      auto sum = sign * column[i] * conjugated(column[j]);
      for (std::size_t k = 0; k <= j; ++k) sum += old.l[i][k] * conjugated(old.l[j][k]);
      for (std::size_t k = 0; k < j; ++k) sum -= l[i][k] * conjugated(l[j][k]);
      l[i][j] = sum;
    }
    const long double pivot = std::real(l[j][j]);
    const long double floor = options.tolerance.shares<typename Factor<Factors>::Real>().floor(
        static_cast<int>(j), std::norm(old.l[j][j]));
    if (static_cast<int>(j) + 1 == old.info || !std::isfinite(pivot) || pivot <= floor)
      return static_cast<int>(j) + 1;
    l[j][j] = pivot;
    for (std::size_t i = j; i < old.n; ++i) l[i][j] /= std::sqrt(pivot);
  }
  for (std::size_t i = 0; i < old.n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if (options.triangle == Triangle::lower) old.store(factors(m, i, j), l[i][j]);
      if (options.triangle == Triangle::upper) old.store(factors(m, j, i), conjugated(l[i][j]));
    }
  }
  return 0;
}

}  // namespace detail

template <class Matrices, class Factors, class Info>
void cholesky_factor(const Matrices& a, const Factors& factor, const Info& info,
                     Triangle triangle = Triangle::lower) {
  detail::for_each_factor(a, info, {.triangle = triangle}, [&](std::size_t m, const auto& f) {
    for (std::size_t i = 0; i < f.n; ++i) {
      for (std::size_t j = 0; j < f.n; ++j) {
        f.store(factor(m, i, j),
                triangle == Triangle::lower ? f.l[i][j] : detail::conjugated(f.l[j][i]));
      }
    }
  });
}

template <class Matrices, class Inverses, class Info>
void cholesky_invert(const Matrices& a, const Inverses& inverse, const Info& info,
                     CholeskyOptions options = {}) {
  detail::for_each_factor(a, info, options, [&](std::size_t m, const auto& f) {
    for (std::size_t j = 0; j < f.n; ++j) {
      typename detail::Factor<Matrices>::Column unit(f.n);
      unit[j] = 1;
      const auto column = f.solved(unit);
      for (std::size_t i = 0; i < f.n; ++i) f.store(inverse(m, i, j), column[i]);
    }
  });
}

template <class Matrices, class Sides, class Solutions, class Info>
void cholesky_solve(const Matrices& a, const Sides& b, const Solutions& x, const Info& info,
                    CholeskyOptions options = {}) {
  detail::for_each_factor(a, info, options, [&](std::size_t m, const auto& f) {
    detail::change_columns(f, m, b, x, [&](const auto& column) { return f.solved(column); });
  });
}

template <class Matrices, class Sides, class Results, class Info>
void cholesky_whiten(const Matrices& a, const Sides& r, const Results& y, const Info& info,
                     CholeskyOptions options = {}) {
  detail::for_each_factor(a, info, options, [&](std::size_t m, const auto& f) {
    detail::change_columns(f, m, r, y, [&](const auto& column) { return f.whitened(column); });
  });
}

template <class Factors, class Sides, class Results>
void cholesky_multiply(const Factors& l, const Sides& z, const Results& y,
                       Triangle triangle = Triangle::lower) {
  for (std::size_t m = 0; m < l.extent(0); ++m) {
    detail::Factor f(l, m, {triangle, true});
    f.info = 0;  // a product cannot fail
    detail::change_columns(f, m, z, y, [&](const auto& column) { return f.multiplied(column); });
  }
}

template <class Factors, class Vectors, class Info>
void cholesky_update(const Factors& l, const Vectors& v, const Info& info,
                     CholeskyOptions options = {}) {
  for (std::size_t m = 0; m < l.extent(0); ++m) info(m) = detail::update(l, v, m, options, 1);
}

template <class Factors, class Vectors, class Info>
void cholesky_downdate(const Factors& l, const Vectors& v, const Info& info,
                       CholeskyOptions options = {}) {
  for (std::size_t m = 0; m < l.extent(0); ++m) info(m) = detail::update(l, v, m, options, -1);
}

template <class Matrices, class Results, class Info>
void cholesky_log_determinant(const Matrices& a, const Results& result, const Info& info,
                              CholeskyOptions options = {}) {
  detail::for_each_factor(a, info, options, [&](std::size_t m, const auto& f) {
    long double sum = 0;
    for (std::size_t j = 0; j < f.n; ++j) sum += 2 * std::log(std::real(f.l[j][j]));
    f.store(result(m), sum);
  });
}

template <class Matrices, class Residuals, class Results, class Info>
void cholesky_chi_square(const Matrices& a, const Residuals& r, const Results& result,
                         const Info& info, CholeskyOptions options = {}) {
  detail::for_each_factor(a, info, options, [&](std::size_t m, const auto& f) {
    for (std::size_t c = 0; c < detail::column_count(r); ++c) {
      const auto column = detail::column_of(r, m, c);
      const auto solution = f.solved(column);
      long double sum = 0;
      for (std::size_t i = 0; i < f.n; ++i)
        sum += std::real(detail::conjugated(column[i]) * solution[i]);
      f.store(result.access(m, c), sum);
    }
  });
}

}  // namespace karyon::reference
