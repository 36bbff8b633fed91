// The inverse of one matrix, in place on its lower triangle. The same lines serve a GPU thread with
// the matrix in registers, a host thread with one matrix in each vector lane, and a matrix in
// memory.
#pragma once

#include <limits>

#include "support/shared_math.hpp"

namespace karyon::detail::cholesky_kernels {

KOKKOS_FORCEINLINE_FUNCTION constexpr int triangle_size(int n) { return n * (n + 1) / 2; }

/// Where entry (i, j) of a symmetric matrix lies in its lower triangle, packed row by row.
KOKKOS_FORCEINLINE_FUNCTION constexpr int packed(int i, int j) {
  return triangle_size(larger(i, j)) + smaller(i, j);
}

/// A packed lower triangle, seen as a matrix.
template <class Value>
struct Triangle {
  Value* entries;

  KARYON_INLINE Value& operator()(int i, int j) const { return entries[triangle_size(i) + j]; }
};

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// A = L L^T. Leaves L with the reciprocals of its diagonal, and returns info.
template <class T, class Value, class Matrix>
KARYON_INLINE Value factor(const Matrix& a, int n) {
  const Value zero{};
  Value info = zero;
  KARYON_UNROLL
  for (int j = 0; j < n; ++j) {
    Value pivot = a(j, j);
    KARYON_UNROLL
    for (int k = 0; k < j; ++k) pivot -= a(j, k) * a(j, k);
    const Value verdict = pivot > zero && pivot <= largest<T> ? zero : zero + static_cast<T>(j + 1);
    info = info == zero ? verdict : info;
    a(j, j) = inverse_root(pivot);
    KARYON_UNROLL
    for (int i = j + 1; i < n; ++i) {
      Value sum = a(i, j);
      KARYON_UNROLL
      for (int k = 0; k < j; ++k) sum -= a(i, k) * a(j, k);
      a(i, j) = sum * a(j, j);
    }
  }
  return info;
}

/// X = L^-1, from what factor() leaves.
template <class Value, class Matrix>
KARYON_INLINE void invert_factor(const Matrix& a, int n) {
  KARYON_UNROLL
  for (int i = 1; i < n; ++i) {
    KARYON_UNROLL
    for (int j = 0; j < i; ++j) {
      Value sum = a(i, j) * a(j, j);
      KARYON_UNROLL
      for (int k = j + 1; k < i; ++k) sum += a(i, k) * a(k, j);
      a(i, j) = -sum * a(i, i);
    }
  }
}

/// A^-1 = X^T X.
template <class Value, class Matrix>
KARYON_INLINE void multiply_by_transpose(const Matrix& a, int n) {
  KARYON_UNROLL
  for (int i = 0; i < n; ++i) {
    KARYON_UNROLL
    for (int j = 0; j <= i; ++j) {
      Value sum = a(i, i) * a(i, j);
      KARYON_UNROLL
      for (int k = i + 1; k < n; ++k) sum += a(k, i) * a(k, j);
      a(i, j) = sum;
    }
  }
}

/// Overwrites the lower triangle of an n x n matrix, n >= 1, with that of its inverse. Returns info
/// as a `Value`, which is T or a vector of T. A constant n unrolls every loop.
template <class T, class Value = T, class Matrix>
KARYON_INLINE Value invert_lower(const Matrix& a, int n) {
  const Value info = factor<T, Value>(a, n);
  // This entry is a factor of one term of every entry of the inverse, so its NaN reaches them all.
  a(n - 1, n - 1) = info == Value{} ? a(n - 1, n - 1) : Value{} + not_a_number<T>;
  invert_factor<Value>(a, n);
  multiply_by_transpose<Value>(a, n);
  return info;
}

}  // namespace karyon::detail::cholesky_kernels
