#pragma once

#include "backend/intrinsics.hpp"
#include "conv2d/long_sums.hpp"

namespace karyon::detail::conv2d_kernels {

/// The totals behind a thread's sums, if those are long. They are seldom touched, so an index that
/// the compiler cannot see keeps them out of the registers.
template <class T, int Rows, int Columns>
class Totals {
 public:
  using Sums = T[Rows][Columns];

  /// `memory` is an array of its own, or all of this object would leave the registers.
  KOKKOS_FORCEINLINE_FUNCTION Totals(Index terms, T (&memory)[Rows * Columns])
      : totals_(memory), in_blocks_(is_long_sum<T>(terms)) {
    if (in_blocks()) for_each([](T& total, int, int) { total = 0; });
  }

  /// Tells that the sums have got so many more terms, and at most block_terms.
  KOKKOS_FORCEINLINE_FUNCTION void count(int terms, Sums& sums) {
    if (!in_blocks()) return;
    terms_ += terms;
    if (terms_ < block_terms) return;
    terms_ = 0;
    for_each([&](T& total, int i, int j) { end_block(total, sums[i][j]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to(Sums& sums) {
    if (in_blocks()) for_each([&](T total, int i, int j) { sums[i][j] += total; });
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool in_blocks() const {
    return std::is_same_v<T, float> && in_blocks_;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) {
    T* const totals = totals_ + recomputed(0);
    KARYON_UNROLL
    for (int i = 0; i < Rows; ++i) {
      KARYON_UNROLL
      for (int j = 0; j < Columns; ++j) visit(totals[i * Columns + j], i, j);
    }
  }

  T* totals_;
  bool in_blocks_;
  int terms_ = 0;
};

}  // namespace karyon::detail::conv2d_kernels
