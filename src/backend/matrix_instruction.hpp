// A warp's matrix product in double. On a GPU whose limits name it, it has up to twice the rate of
// plain multiply-adds, and rounds as they do. The portable form is right, but slow.
#pragma once

#include <karyon/detail/compiler.hpp>

#include "backend/packets.hpp"

namespace karyon::detail {

/// Adds a product of depth 4 or 8, which all 32 lanes of a warp take together. Lanes 4 g to 4 g + 3
/// share their rows, whose entries are left(row, k). For each 4 of depth, `right` has a list of
/// tiles, each of 8 columns of 4 entries, and lane 4 g + c has the columns 2 c and 2 c + 1 of each.
template <int Depth, int Rows, int Columns, class Left>
KOKKOS_FORCEINLINE_FUNCTION void add_matrix_product(double (&sums)[Rows][Columns], int lane,
                                                    const Left& left, const double* right) {
  static_assert(Depth == 4 || Depth == 8);
  constexpr int list_size = 16 * Columns;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const int k = lane % 4;
  KARYON_UNROLL
  for (int row = 0; row < Rows; row += 2) {
    KARYON_UNROLL
    for (int column = 0; column < Columns; column += 2) {
      double* const upper = sums[row] + column;
      double* const lower = sums[row + 1] + column;
      const double* const entry = right + 16 * column + lane;
      if constexpr (Depth == 4) {
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
            "{%0, %1, %2, %3};"
            : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
            : "d"(left(row, k)), "d"(left(row + 1, k)), "d"(entry[0]));
      } else {
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
            "{%8, %9}, {%0, %1, %2, %3};"
            : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
            : "d"(left(row, k)), "d"(left(row + 1, k)), "d"(left(row, k + 4)),
              "d"(left(row + 1, k + 4)), "d"(entry[0]), "d"(entry[list_size]));
      }
    }
  }
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  KARYON_UNROLL
  for (int k = 0; k < Depth; k += 4) {
    KARYON_UNROLL
    for (int row = 0; row < Rows; ++row) {
      KARYON_UNROLL
      for (int column = 0; column < Columns; column += 2) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[row][column]), "+d"(sums[row][column + 1])
            : "d"(left(row, k + lane % 4)), "d"(right[k / 4 * list_size + 16 * column + lane]));
      }
    }
  }
#else
  for (int row = 0; row < Rows; ++row) {
    for (int column = 0; column < Columns; ++column) {
      const int first = column / 2 * 32 + lane % 4 * 8 + column % 2 * 4;
      for (int k = 0; k < Depth; ++k)
        sums[row][column] += left(row, k) * right[first + k / 4 * list_size + k % 4];
    }
  }
#endif
}

/// A warp holds a square of 8 x 8, in which lane 4 g + c has the entries (g, c) and (g, c + 4).
using Fragment = Packet<double, 2>;

/// Adds left right^T, where left(g, c) and right(g, c) give those pairs of two other squares.
template <class Left, class Right>
KOKKOS_FORCEINLINE_FUNCTION void add_fragment_product(Fragment& sums, int lane, const Left& left,
                                                      const Right& right) {
  const int g = lane / 4;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const Fragment a = left(g, lane % 4);
  const Fragment b = right(g / 2 + g % 2 * 4, lane % 4);
  KARYON_UNROLL
  for (int k = 0; k < 2; ++k) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums.value[0]), "+d"(sums.value[1])
        : "d"(a.value[k]), "d"(b.value[k]));
  }
#else
  for (int half = 0; half < 2; ++half) {
    for (int k = 0; k < 8; ++k)
      sums.value[half] +=
          left(g, k % 4).value[k / 4] * right(lane % 4 + 4 * half, k % 4).value[k / 4];
  }
#endif
}

}  // namespace karyon::detail
