// The mathematics of A = L L^H. The same lines serve a user's kernel, a GPU thread with a matrix in
// its registers, a host thread with one in each vector lane, and a matrix in memory.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>
#include <karyon/cholesky/options.hpp>
#include <karyon/detail/complex.hpp>
#include <karyon/detail/ieee.hpp>

namespace karyon::detail {

/// A diagonal entry of L. The host kernels specialise this for their vectors.
template <class Real>
struct Diagonal {
  using Number = Real;

  Real value;
  Real reciprocal;

  KARYON_INLINE static Diagonal root_of(Real pivot) {
    KOKKOS_IF_ON_DEVICE((return from_inverse_root(pivot);))
    KOKKOS_IF_ON_HOST((return from_root(opaque(Kokkos::sqrt(pivot)));))
  }

  KARYON_INLINE static Diagonal from_root(Real root) { return {root, 1 / root}; }

  KARYON_INLINE static bool is_usable(Real root) { return is_positive_finite(root); }

  /// A GPU has a quick 1 / sqrt, which in float needs a Newton step. Another gives the root.
  KARYON_INLINE static Diagonal from_inverse_root(Real pivot) {
    constexpr Real half = 0.5;
    Real r = Kokkos::rsqrt(pivot);
    if constexpr (std::is_same_v<Real, float>) r += half * r * (1 - pivot * r * r);
    const Real root = pivot * r;
    return {root + half * r * Kokkos::fma(-root, root, pivot), r};
  }
};

/// Info from the diagonal d of L, as a Real so that it can be a vector. A pivot has passed exactly
/// if its root is positive and finite.
template <class Real, class Entry>
KARYON_INLINE Real first_bad_root(int n, const Entry& d) {
  using Number = typename Diagonal<Real>::Number;
  const Real zero{};
  Real first = zero;
  KARYON_UNROLL
  for (int j = n; j > 0; --j) {
    first = Diagonal<Real>::is_usable(d(j - 1)) ? first : zero + static_cast<Number>(j);
  }
  return first;
}

/// log(d_0^2 ... d_(n-1)^2). It takes a logarithm only when the product would leave the range.
template <class Real, class Entry>
KARYON_INLINE Real log_of_squared_product(int n, const Entry& d) {
  Real sum = 0;
  Real product = 1;
  KARYON_UNROLL
  for (int j = 0; j < n; ++j) {
    const Real next = opaque(product * d(j));
    const bool in_range = is_positive_normal(next);
    if (!in_range) sum += opaque(Kokkos::log(product));
    product = in_range ? next : d(j);
  }
  return 2 * (sum + Kokkos::log(product));
}

/// A lower triangle in the caller's storage, packed row by row, which holds in turn A, its factor
/// L, and perhaps its inverse. Where n is a constant, every loop unrolls.
template <class Scalar, class Offset = int>
class Factorization {
 public:
  using Real = RealOf<Scalar>;
  using Number = typename Diagonal<Real>::Number;

  KARYON_INLINE static constexpr Offset place(int i, int j) { return Offset{i} * (i + 1) / 2 + j; }

  /// The triangle, and then the reciprocals of L's diagonal.
  KARYON_INLINE static constexpr Offset storage_size(int n) { return place(n, n); }

  KARYON_INLINE Factorization(Scalar* storage, int order) : storage_(storage), n_(order) {}

  [[nodiscard]] KARYON_INLINE int order() const { return n_; }
  KARYON_INLINE Scalar& operator()(int i, int j) const { return storage_[place(i, j)]; }
  [[nodiscard]] KARYON_INLINE Real diagonal(int j) const { return real_part((*this)(j, j)); }

  template <class Matrix>
  KARYON_INLINE void read(const Matrix& a) const {
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) {
      KARYON_UNROLL
      for (int j = 0; j <= i; ++j) (*this)(i, j) = a(i, j);
    }
  }

  /// Makes L ready for use: from A, or from L itself if the triangle holds that already.
  KARYON_INLINE void factor(bool factored, PivotShares<Number> least_shares) const {
    const Factorization& l = *this;
    if (factored) {
      KARYON_UNROLL
      for (int j = 0; j < n_; ++j) set_diagonal(j, {diagonal(j), Number{1} / diagonal(j)});
      return;
    }
    KARYON_UNROLL
    for (int j = 0; j < n_; ++j) {
      const Real pivot = opaque(real_part(remainder(j, j)));
      const Real passed = pivot > least_shares.floor(j, diagonal(j)) ? pivot : Real{};
      set_diagonal(j, Diagonal<Real>::root_of(passed));
      KARYON_UNROLL
      for (int i = j + 1; i < n_; ++i) l(i, j) = remainder(i, j) * reciprocal(j);
    }
  }

  [[nodiscard]] KARYON_INLINE Real info() const {
    return first_bad_root<Real>(n_, [this](int j) { return diagonal(j); });
  }

  /// What is added to every result: 0, or NaN if the matrix has failed.
  KARYON_INLINE static Real taint(const Real& info) {
    return info == Real{} ? Real{} : Real{} + quiet_nan<Number>();
  }

  /// From L to the lower triangle of A^-1 = X^H X, where X solves X L = I. Solving L X = I, as
  /// Gauss-Jordan elimination does, can multiply the residual by the root of A's condition.
  KARYON_INLINE void invert() const {
    const Factorization& x = *this;
    KARYON_UNROLL
    for (int i = n_ - 1; i >= 0; --i) {
      KARYON_UNROLL
      for (int j = i - 1; j >= 0; --j) {
        Scalar sum = x(i, j) * reciprocal(i);
        KARYON_UNROLL
        for (int k = i - 1; k > j; --k) sum = add_product(sum, x(i, k), x(k, j));
        x(i, j) = -sum * reciprocal(j);
      }
    }
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) {
      KARYON_UNROLL
      for (int j = 0; j <= i; ++j) {
        Scalar sum = (j < i ? x(i, j) : from_real<Scalar>(reciprocal(i))) * reciprocal(i);
        KARYON_UNROLL
        for (int k = i + 1; k < n_; ++k) sum = add_product(sum, conjugate(x(k, i)), x(k, j));
        x(i, j) = j < i ? sum : from_real<Scalar>(real_part(sum));
      }
    }
  }

  /// Calls `put(i, j, entry)` for the whole matrix: above the diagonal are the mirror image if
  /// `hermitian`, and else zeros. They go first, since (i, j) and (j, i) may be one cell.
  template <class Put>
  KARYON_INLINE void write(bool hermitian, const Real& taint, const Put& put) const {
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) {
      KARYON_UNROLL
      for (int j = 0; j <= i; ++j) {
        const Scalar entry = add_to_each_part((*this)(i, j), taint);
        if (j < i) put(j, i, hermitian ? conjugate(entry) : in_each_part<Scalar>(taint));
        put(i, j, entry);
      }
    }
  }

  /// From b to A^-1 b.
  KARYON_INLINE void solve(Scalar* x) const {
    substitute_forward(x);
    KARYON_UNROLL
    for (int i = n_ - 1; i >= 0; --i) {
      Scalar sum = x[i];
      KARYON_UNROLL
      for (int k = n_ - 1; k > i; --k) sum = add_product(sum, -conjugate((*this)(k, i)), x[k]);
      x[i] = sum * reciprocal(i);
    }
  }

  /// r^H A^-1 r = |L^-1 r|^2. It overwrites r.
  KARYON_INLINE Real chi_square(Scalar* r) const {
    substitute_forward(r);
    Scalar sum{};
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) sum = add_product(sum, conjugate(r[i]), r[i]);
    return real_part(sum);
  }

  [[nodiscard]] KARYON_INLINE Real log_determinant() const {
    return log_of_squared_product<Real>(n_, [this](int j) { return diagonal(j); });
  }

 private:
  [[nodiscard]] KARYON_INLINE Real reciprocal(int j) const { return real_part((*this)(n_, j)); }

  KARYON_INLINE void set_diagonal(int j, const Diagonal<Real>& entry) const {
    (*this)(j, j) = from_real<Scalar>(entry.value);
    (*this)(n_, j) = from_real<Scalar>(entry.reciprocal);
  }

  /// A(i, j), less what the columns of L before j account for.
  [[nodiscard]] KARYON_INLINE Scalar remainder(int i, int j) const {
    const Factorization& l = *this;
    Scalar sum = l(i, j);
    KARYON_UNROLL
    for (int k = 0; k < j; ++k) sum = add_product(sum, -l(i, k), conjugate(l(j, k)));
    return sum;
  }

  /// From b to L^-1 b.
  KARYON_INLINE void substitute_forward(Scalar* x) const {
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) {
      Scalar sum = x[i];
      KARYON_UNROLL
      for (int k = 0; k < i; ++k) sum = add_product(sum, -(*this)(i, k), x[k]);
      x[i] = sum * reciprocal(i);
    }
  }

  Scalar* storage_;
  int n_;
};

}  // namespace karyon::detail
