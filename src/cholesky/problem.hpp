#pragma once

#include <karyon/cholesky/detail/calls.hpp>
#include <karyon/cholesky/detail/factorization.hpp>

#include "cholesky/matrices.hpp"

namespace karyon::detail::cholesky_kernels {

using Operation = CholeskyOperation;

/// Of a packed call whose length is no triangle's, the order below.
template <class T>
Index order_of(const CholeskyCall<T>& call) {
  const Index length = call.a.extent[1];
  return call.packed ? static_cast<Index>((std::sqrt(8 * static_cast<double>(length) + 1) - 1) / 2)
                     : length;
}

/// The info of a ragged matrix whose size is out of range.
inline constexpr int bad_size = -1;

/// The arguments of any call, checked. Kernels know only the lower triangle: for the upper one they
/// get the matrices transposed, which are the conjugates, and so they conjugate b and x too.
template <class T>
struct Problem {
  Operation operation;
  bool factored = false;
  bool conjugated = false;
  PivotShares<RealOf<T>> least_shares{};
  Matrices<const T> a{};
  Strided<const T, 3> b{};          ///< (batch, n, columns), the right-hand sides
  Matrices<T> result{};             ///< the factor, the inverse, or x
  Strided<RealOf<T>, 2> numbers{};  ///< (batch, columns): the log-determinant or chi-square
  Strided<int, 1> info{};
  const int* sizes = nullptr;  ///< of a ragged batch
  Index size_stride = 0;

  [[nodiscard]] KOKKOS_FUNCTION Index batch() const { return a.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION int order() const { return static_cast<int>(a.extent[1]); }
  [[nodiscard]] KOKKOS_FUNCTION Index columns() const { return b.extent[2]; }
  [[nodiscard]] KOKKOS_FUNCTION bool inverts() const { return operation == Operation::invert; }
  [[nodiscard]] KOKKOS_FUNCTION bool gives_matrices() const {
    return operation == Operation::factor || inverts();
  }

  [[nodiscard]] KOKKOS_FUNCTION bool downdates() const { return operation == Operation::downdate; }
  [[nodiscard]] KOKKOS_FUNCTION bool updates() const {
    return operation == Operation::update || downdates();
  }
  [[nodiscard]] KOKKOS_FUNCTION bool ragged() const { return sizes != nullptr; }

  [[nodiscard]] bool plain() const { return !ragged() && !a.packed; }

  /// The order of matrix m, or bad_size.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size_of(Index m) const {
    if (!ragged()) return order();
    const int size = sizes[m * size_stride];
    return size >= 0 && size <= order() ? size : bad_size;
  }

  template <class Scalar>
  [[nodiscard]] KARYON_INLINE Scalar oriented(const Scalar& z) const {
    return conjugated ? conjugate(z) : z;
  }
};

}  // namespace karyon::detail::cholesky_kernels
