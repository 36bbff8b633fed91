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

  template <int Rank, int Columns, class Sides, class Solutions>
  KARYON_INLINE void solve(const Sides& b, Solutions& x) {
    constexpr bool fits =
        ArrayOf<const Sides, Rank, Scalar> && WritableArrayOf<Solutions, Rank, Scalar>;
    static_assert(fits,
                  "karyon::cholesky::solve: b and a writable x must hold a's scalar, as vectors "
                  "for solve<N> and as matrices for solve<N, Columns>");
    if constexpr (fits) {
      for (int c = 0; c < Columns; ++c) {
        Scalar column[N];
        for (int i = 0; i < N; ++i) column[i] = oriented(get_element<Rank>(b, i, c));
        l().solve(column);
        for (int i = 0; i < N; ++i) {
          set_element<Rank>(x, i, c, add_to_each_part(oriented(column[i]), taint()));
        }
      }
    }
  }

  template <class Vector>
  KARYON_INLINE Real chi_square(const Vector& r) {
    constexpr bool fits = ArrayOf<const Vector, 1, Scalar>;
    static_assert(fits, "karyon::cholesky::chi_square: r must be a vector of a's scalar");
    Scalar column[N];
    if constexpr (fits) {
      for (int i = 0; i < N; ++i) column[i] = oriented(get_element<1>(r, i, 0));
    }
    return l().chi_square(column) + taint();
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
  detail::LocalFactor<N, Matrix> local(a, options);
  local.template solve<1, 1>(b, x);
  return local.info();
}

/// A X = B, for N x Columns matrices.
template <int N, int Columns, class Matrix, class Sides, class Solutions>
KARYON_INLINE int solve(const Matrix& a, const Sides& b, Solutions&& x,
                        CholeskyOptions options = {}) {
  detail::LocalFactor<N, Matrix> local(a, options);
  local.template solve<2, Columns>(b, x);
  return local.info();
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
