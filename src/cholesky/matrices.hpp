// Where the entries of a batch lie.
#pragma once

#include <karyon/cholesky/detail/factorization.hpp>

#include "backend/scalar.hpp"

namespace karyon::detail::cholesky_kernels {

/// One matrix of a batch. Each row of a packed one is longer than the last by `triangle_stride`.
template <class T, class Stride = Index>
struct MatrixAt {
  T* data;
  Stride row_stride;
  Stride column_stride;
  Stride triangle_stride = 0;

  /// In bytes, so that unrolled code scales each stride once, and not each sum of them.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int j) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    constexpr Stride size = sizeof(T);
    return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + i * (row_stride * size) +
                                 triangle_size<Stride>(i) * (triangle_stride * size) +
                                 j * (column_stride * size));
  }

  /// The entries (i + step I, j + step J).
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt from(int i, int j, int step = 1) const {
    return {&(*this)(i, j),
            row_stride * step + triangle_stride * (step * i - triangle_size(step - 1)),
            column_stride * step, triangle_stride * step * step};
  }

  /// Whether the entries of a row lie closer together than those of a column.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool lies_in_rows() const {
    const auto length = [](Stride stride) { return stride < 0 ? -stride : stride; };
    return triangle_stride != 0 || row_stride == 0 || length(column_stride) <= length(row_stride);
  }

  // The rest are not for packed matrices.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt transposed() const {
    return {data, column_stride, row_stride};
  }
  /// With the first `n` columns in reverse order.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt mirrored(int n) const {
    return {&(*this)(0, n - 1), row_stride, -column_stride};
  }
  /// Entry (i, j) is that at (n - 1 - j, n - 1 - i), so a lower triangle stays one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt flipped(int n) const {
    return {&(*this)(n - 1, n - 1), -column_stride, -row_stride};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION MatrixAt<const T, Stride> read_only() const {
    return {data, row_stride, column_stride};
  }
};

/// A batch as (batch, rows, columns). If it is packed, its rows have no stride but the triangle's.
template <class T>
struct Matrices : Strided<T, 3> {
  bool packed = false;
  Index triangle_stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index m, Index i, Index j) const {
    return (&Strided<T, 3>::operator()(m, i, j))[triangle_size(i) * triangle_stride];
  }

  /// Those that a square matrix has in memory.
  [[nodiscard]] int entries() const {
    const auto n = static_cast<int>(this->extent[1]);
    return packed ? triangle_size(n) : n * n;
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_at(const Strided<T, 3>& view, Index m) {
  return {view.data + m * view.stride[0], view.stride[1], view.stride[2]};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION MatrixAt<T> matrix_at(const Matrices<T>& view, Index m) {
  return {view.data + m * view.stride[0], view.stride[1], view.stride[2], view.triangle_stride};
}

/// The columns [first, first + count) of each matrix, as rows.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Strided<T, 3> as_rows(const Strided<T, 3>& sides, Index first,
                                                  Index count) {
  return {sides.data + first * sides.stride[2],
          {sides.extent[0], count, sides.extent[1]},
          {sides.stride[0], sides.stride[2], sides.stride[1]}};
}

/// A kernel that is compiled for plain batches sees them as plain arrays, and pays nothing for the
/// others.
template <bool Plain, class T>
KOKKOS_FORCEINLINE_FUNCTION auto seen_as(const Matrices<T>& view)
    -> const std::conditional_t<Plain, Strided<T, 3>, Matrices<T>>& {
  return view;  // NOLINT(bugprone-return-const-ref-from-parameter): only members are passed
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_packed(const Strided<T, 3>& /*view*/) {
  return false;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_packed(const Matrices<T>& view) {
  return view.packed;
}

/// Whether neighbouring matrices have their entries side by side, as in SOA.
template <class T>
bool interleaved(const Strided<T, 3>& view) {
  return view.extent[1] == 1 || view.stride[0] < smaller(view.stride[1], view.stride[2]);
}

template <class T>
bool interleaved(const Matrices<T>& view) {
  return interleaved<T>(static_cast<const Strided<T, 3>&>(view)) ||
         (view.packed && view.stride[0] < view.stride[2]);
}

}  // namespace karyon::detail::cholesky_kernels
