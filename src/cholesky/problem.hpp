#pragma once

#include <karyon/cholesky/detail/calls.hpp>
#include <karyon/cholesky/detail/factorization.hpp>

#include "backend/scalar.hpp"

namespace karyon::detail::cholesky_kernels {

using Operation = CholeskyOperation;

/// The arguments of any call, checked. Kernels know only the lower triangle: for the upper one they
/// get the matrices transposed, which are the conjugates, and so they conjugate b and x too.
template <class T>
struct Problem {
  Operation operation;
  bool factored = false;
  bool conjugated = false;
  PivotShares<RealOf<T>> least_shares{};
  Strided<const T, 3> a{};
  Strided<const T, 3> b{};          ///< (batch, n, columns), for solve and chi_square
  Strided<T, 3> result{};           ///< the factor, the inverse, or x
  Strided<RealOf<T>, 2> numbers{};  ///< (batch, columns): the log-determinant or chi-square
  Strided<int, 1> info{};

  [[nodiscard]] KOKKOS_FUNCTION Index batch() const { return a.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION int order() const { return static_cast<int>(a.extent[1]); }
  [[nodiscard]] KOKKOS_FUNCTION Index columns() const { return b.extent[2]; }
  [[nodiscard]] KOKKOS_FUNCTION bool inverts() const { return operation == Operation::invert; }
  [[nodiscard]] KOKKOS_FUNCTION bool gives_matrices() const {
    return operation == Operation::factor || inverts();
  }

  template <class Scalar>
  [[nodiscard]] KARYON_INLINE Scalar oriented(const Scalar& z) const {
    return conjugated ? conjugate(z) : z;
  }
};

/// Whether neighbouring matrices have their entries side by side, as in SOA.
template <class T>
bool interleaved(const Strided<T, 3>& view) {
  return view.extent[1] == 1 || view.stride[0] < smaller(view.stride[1], view.stride[2]);
}

/// One matrix of a batch.
template <class T, class Stride = Index>
struct MatrixAt {
  T* data;
  Stride row_stride;
  Stride column_stride;

  /// In bytes, so that unrolled code scales each stride once, and not each sum of them.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int j) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    constexpr Stride size = sizeof(T);
    return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + i * (row_stride * size) +
                                 j * (column_stride * size));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt transposed() const {
    return {data, column_stride, row_stride};
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_at(const Strided<T, 3>& view, Index m) {
  return {view.data + m * view.stride[0], view.stride[1], view.stride[2]};
}

}  // namespace karyon::detail::cholesky_kernels
