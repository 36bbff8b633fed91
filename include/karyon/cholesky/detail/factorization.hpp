// The mathematics of A = L L^H. The same lines serve a user's kernel, a GPU thread with a matrix in
// its registers, and a host thread with one in each vector lane.
#pragma once

#include <karyon/cholesky/detail/rotation.hpp>

namespace karyon::detail {

template <class Integer>
KARYON_INLINE constexpr Integer triangle_size(Integer n) {
  return n * (n + 1) / 2;
}

/// A lower triangle in the caller's storage, packed row by row, which holds in turn A, its factor
/// L, and perhaps its inverse. Where n is a constant, every loop unrolls.
template <class Scalar>
class Factorization {
 public:
  using Real = RealOf<Scalar>;
  using Number = typename Diagonal<Real>::Number;

  KARYON_INLINE static constexpr int place(int i, int j) { return triangle_size(i) + j; }

  /// The triangle, and then the reciprocals of L's diagonal.
  KARYON_INLINE static constexpr int storage_size(int n) { return place(n, n); }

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
        Scalar sum = j < i ? x(i, j) * reciprocal(i) : Scalar{};
        KARYON_UNROLL
        for (int k = i + 1; k < n_; ++k) sum = add_product(sum, conjugate(x(k, i)), x(k, j));
        x(i, j) = j < i ? sum : from_real<Scalar>(real_part(sum) + reciprocal(i) * reciprocal(i));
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

  /// From b to L^-1 b.
  KARYON_INLINE void whiten(Scalar* x) const {
    KARYON_UNROLL
    for (int i = 0; i < n_; ++i) {
      Scalar sum = x[i];
      KARYON_UNROLL
      for (int k = 0; k < i; ++k) sum = add_product(sum, -(*this)(i, k), x[k]);
      x[i] = sum * reciprocal(i);
    }
  }

  /// From z to L z. It needs no call of factor().
  KARYON_INLINE void multiply(Scalar* x) const {
    KARYON_UNROLL
    for (int i = n_ - 1; i >= 0; --i) {
      Scalar sum = x[i] * diagonal(i);
      KARYON_UNROLL
      for (int k = 0; k < i; ++k) sum = add_product(sum, (*this)(i, k), x[k]);
      x[i] = sum;
    }
  }

  /// From L to the factor of L L^H + v v^H, or with a minus. It overwrites v, and needs no call of
  /// factor().
  KARYON_INLINE void update(Scalar* v, bool downdate, PivotShares<Number> least_shares) const {
    const Factorization& l = *this;
    KARYON_UNROLL
    for (int j = 0; j < n_; ++j) {
      const auto rotation = Rotation<Scalar>::of(j, diagonal(j), v[j], downdate, least_shares);
      l(j, j) = from_real<Scalar>(rotation.diagonal);
      KARYON_UNROLL
      for (int i = j + 1; i < n_; ++i) l(i, j) = rotation.turn(l(i, j), v[i], downdate);
    }
  }

  /// From b to A^-1 b.
  KARYON_INLINE void solve(Scalar* x) const {
    whiten(x);
    substitute_backward(x);
  }

  /// From y to L^-H y.
  KARYON_INLINE void substitute_backward(Scalar* x) const {
    KARYON_UNROLL
    for (int i = n_ - 1; i >= 0; --i) {
      Scalar sum = x[i];
      KARYON_UNROLL
      for (int k = n_ - 1; k > i; --k) sum = add_product(sum, -conjugate((*this)(k, i)), x[k]);
      x[i] = sum * reciprocal(i);
    }
  }

  /// Of L^-1 r, this is r^H A^-1 r.
  KARYON_INLINE Real sum_of_squares(const Scalar* r) const {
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

  /// A(i, j), less what the columns of L before j account for. A diagonal entry may be far larger
  /// than each of those terms, and so comes last.
  [[nodiscard]] KARYON_INLINE Scalar remainder(int i, int j) const {
    const Factorization& l = *this;
    Scalar sum = i == j ? Scalar{} : l(i, j);
    KARYON_UNROLL
    for (int k = 0; k < j; ++k) sum = add_product(sum, -l(i, k), conjugate(l(j, k)));
    return i == j ? l(j, j) + sum : sum;
  }

  Scalar* storage_;
  int n_;
};

}  // namespace karyon::detail
