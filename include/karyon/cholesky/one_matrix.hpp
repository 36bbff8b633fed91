// The Cholesky operations on one N x N matrix, for use inside a kernel. A matrix is anything with
// (i, j) or [i][j], and a vector anything with (i) or [i]; their extents are not checked. Each call
// returns info, and gives NaN unless that is 0. An output may be the input of the same shape.
#pragma once

#include <karyon/cholesky/detail/elements.hpp>
#include <karyon/cholesky/detail/factorization.hpp>
#include <karyon/cholesky/options.hpp>

namespace karyon {
namespace detail {

/// The factor of a user's matrix, in local variables. An upper triangle is read and written
/// transposed, which for a Hermitian matrix is to conjugate the whole problem.
template <int N, class Matrix>
class LocalFactor {
  static_assert(N >= 1, "karyon::cholesky: N must be at least 1");
  static_assert(Indexable<const Matrix, 2>, "karyon::cholesky: a must have (i, j) or [i][j]");

 public:
  using Scalar = ScalarOf<ElementOf<const Matrix, 2>>;
  using Real = RealOf<Scalar>;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "karyon::cholesky: a must hold float, double, or a complex form of these");

  KARYON_INLINE LocalFactor(const Matrix& a, CholeskyOptions options)
      : upper_(options.triangle == Triangle::upper) {
    l().read([&](int i, int j) { return get_element<2>(a, upper_ ? j : i, upper_ ? i : j); });
    l().factor(options.factored, options.tolerance.shares<Real>());
    info_ = l().info();
  }

  KARYON_INLINE Factorization<Scalar> l() { return {storage_, N}; }
  [[nodiscard]] KARYON_INLINE int info() const { return static_cast<int>(info_); }
  [[nodiscard]] KARYON_INLINE Real taint() const { return Factorization<Scalar>::taint(info_); }

  template <class Output>
  KARYON_INLINE void write(bool hermitian, Output& output) {
    constexpr bool fits = WritableArrayOf<Output, 2, Scalar>;
    static_assert(fits, "karyon::cholesky: the output must be a writable matrix of a's scalar");
    if constexpr (fits) {
      l().write(hermitian, taint(), [&](int i, int j, const Scalar& entry) {
        set_element<2>(output, upper_ ? j : i, upper_ ? i : j, entry);
      });
    }
  }

  /// Writes what `change(column)` makes of each column of b.
  template <int Rank, int Columns, class Sides, class Results, class Change>
  KARYON_INLINE void map_columns(const Sides& b, Results& x, Real taint, const Change& change) {
    constexpr bool fits =
        ArrayOf<const Sides, Rank, Scalar> && WritableArrayOf<Results, Rank, Scalar>;
    static_assert(
        fits,
        "karyon::cholesky::solve: b and a writable x must hold a's scalar, as vectors "
        "for solve<N> and as matrices for solve<N, Columns>; likewise for whiten and multiply");
    if constexpr (fits) {
      for (int c = 0; c < Columns; ++c) {
        Scalar column[N];
        for (int i = 0; i < N; ++i) column[i] = oriented(get_element<Rank>(b, i, c));
        change(column);
        for (int i = 0; i < N; ++i)
          set_element<Rank>(x, i, c, add_to_each_part(oriented(column[i]), taint));
      }
    }
  }

  template <int Rank, int Columns, class Sides, class Results>
  KARYON_INLINE int solve(const Sides& b, Results& x) {
    map_columns<Rank, Columns>(b, x, taint(), [&](Scalar* column) { l().solve(column); });
    return info();
  }

  template <int Rank, int Columns, class Sides, class Results>
  KARYON_INLINE int whiten(const Sides& r, Results& y) {
    map_columns<Rank, Columns>(r, y, taint(), [&](Scalar* column) { l().whiten(column); });
    return info();
  }

  template <int Rank, int Columns, class Sides, class Results>
  KARYON_INLINE void multiply(const Sides& z, Results& y) {
    map_columns<Rank, Columns>(z, y, 0, [&](Scalar* column) { l().multiply(column); });
  }

  /// Writes only the factor's own triangle, and nothing if it fails.
  template <class Output, class Vector>
  KARYON_INLINE int update(Output& factor, const Vector& v, bool downdate,
                           PivotTolerance tolerance) {
    constexpr bool fits = WritableArrayOf<Output, 2, Scalar> && ArrayOf<const Vector, 1, Scalar>;
    static_assert(fits,
                  "karyon::cholesky::update: l must be writable, and v a vector of its scalar; "
                  "likewise for downdate");
    if constexpr (fits) {
      Scalar column[N];
      for (int i = 0; i < N; ++i) column[i] = oriented(get_element<1>(v, i, 0));
      l().update(column, downdate, tolerance.shares<Real>());
      info_ = l().info();
      if (info() != 0) return info();
      l().write(false, 0, [&](int i, int j, const Scalar& entry) {
        if (j <= i) set_element<2>(factor, upper_ ? j : i, upper_ ? i : j, entry);
      });
    }
    return 0;
  }

  template <class Vector>
  KARYON_INLINE Real chi_square(const Vector& r) {
    constexpr bool fits = ArrayOf<const Vector, 1, Scalar>;
    static_assert(fits, "karyon::cholesky::chi_square: r must be a vector of a's scalar");
    Scalar column[N];
    if constexpr (fits) {
      for (int i = 0; i < N; ++i) column[i] = oriented(get_element<1>(r, i, 0));
    }
    l().whiten(column);
    return l().sum_of_squares(column) + taint();
  }

 private:
  [[nodiscard]] KARYON_INLINE Scalar oriented(const Scalar& z) const {
    return upper_ ? conjugate(z) : z;
  }

  Scalar storage_[N * (N + 3) / 2];
  Real info_;
  bool upper_;
};

}  // namespace detail

namespace cholesky {

/// L or U, written whole, with zeros in the other triangle.
template <int N, class Matrix, class Factor>
KARYON_INLINE int factor(const Matrix& a, Factor&& result, CholeskyOptions options) {
  detail::LocalFactor<N, Matrix> local(a, options);
  local.write(false, result);
  return local.info();
}

template <int N, class Matrix, class Factor>
KARYON_INLINE int factor(const Matrix& a, Factor&& result, Triangle triangle = Triangle::lower) {
  return factor<N>(a, result, CholeskyOptions{.triangle = triangle});
}

/// A^-1, written whole.
template <int N, class Matrix, class Inverse>
KARYON_INLINE int invert(const Matrix& a, Inverse&& inverse, CholeskyOptions options = {}) {
  detail::LocalFactor<N, Matrix> local(a, options);
  local.l().invert();
  local.write(true, inverse);
  return local.info();
}

/// A x = b, for vectors.
template <int N, class Matrix, class Side, class Solution>
KARYON_INLINE int solve(const Matrix& a, const Side& b, Solution&& x,
                        CholeskyOptions options = {}) {
  return detail::LocalFactor<N, Matrix>(a, options).template solve<1, 1>(b, x);
}

/// A X = B, for N x Columns matrices.
template <int N, int Columns, class Matrix, class Sides, class Solutions>
KARYON_INLINE int solve(const Matrix& a, const Sides& b, Solutions&& x,
                        CholeskyOptions options = {}) {
  return detail::LocalFactor<N, Matrix>(a, options).template solve<2, Columns>(b, x);
}

/// y = L^-1 r, for vectors.
template <int N, class Matrix, class Side, class Result>
KARYON_INLINE int whiten(const Matrix& a, const Side& r, Result&& y, CholeskyOptions options = {}) {
  return detail::LocalFactor<N, Matrix>(a, options).template whiten<1, 1>(r, y);
}

/// The same for N x Columns matrices.
template <int N, int Columns, class Matrix, class Sides, class Results>
KARYON_INLINE int whiten(const Matrix& a, const Sides& r, Results&& y,
                         CholeskyOptions options = {}) {
  return detail::LocalFactor<N, Matrix>(a, options).template whiten<2, Columns>(r, y);
}

/// y = L z for a given factor, and vectors. It cannot fail.
template <int N, class Factor, class Side, class Result>
KARYON_INLINE void multiply(const Factor& l, const Side& z, Result&& y,
                            Triangle triangle = Triangle::lower) {
  detail::LocalFactor<N, Factor>(l, {triangle, true}).template multiply<1, 1>(z, y);
}

/// The same for N x Columns matrices.
template <int N, int Columns, class Factor, class Sides, class Results>
KARYON_INLINE void multiply(const Factor& l, const Sides& z, Results&& y,
                            Triangle triangle = Triangle::lower) {
  detail::LocalFactor<N, Factor>(l, {triangle, true}).template multiply<2, Columns>(z, y);
}

/// The factor L becomes that of L L^H + v v^H. If that fails, it stays as it was.
template <int N, class Factor, class Vector>
KARYON_INLINE int update(Factor&& l, const Vector& v, CholeskyOptions options = {}) {
  return detail::LocalFactor<N, std::remove_cvref_t<Factor>>(l, {options.triangle, true})
      .update(l, v, false, options.tolerance);
}

/// The same for L L^H - v v^H.
template <int N, class Factor, class Vector>
KARYON_INLINE int downdate(Factor&& l, const Vector& v, CholeskyOptions options = {}) {
  return detail::LocalFactor<N, std::remove_cvref_t<Factor>>(l, {options.triangle, true})
      .update(l, v, true, options.tolerance);
}

/// ln det A.
template <int N, class Matrix>
KARYON_INLINE int log_determinant(const Matrix& a,
                                  typename detail::LocalFactor<N, Matrix>::Real& result,
                                  CholeskyOptions options = {}) {
  detail::LocalFactor<N, Matrix> local(a, options);
  result = local.l().log_determinant() + local.taint();
  return local.info();
}

/// r^H A^-1 r.
template <int N, class Matrix, class Vector>
KARYON_INLINE int chi_square(const Matrix& a, const Vector& r,
                             typename detail::LocalFactor<N, Matrix>::Real& result,
                             CholeskyOptions options = {}) {
  detail::LocalFactor<N, Matrix> local(a, options);
  result = local.chi_square(r);
  return local.info();
}

}  // namespace cholesky
}  // namespace karyon
