// A third-order kernel folded onto i <= j <= l, and the sum over it:
//
//   y = sum_j x_j sum_(l >= j) x_l sum_(i <= j) h(i, j, l) x_i,     x_i = x[t - i].
//
// The lags l go in bands. For one band and one j, the innermost sum is a small matrix product: each
// step loads a row of coefficients and a few samples, and multiplies every one with every other.
#pragma once

#include "support/shared_math.hpp"

namespace karyon::detail::volterra_kernels {

/// The folded form of the longest memory takes 180 MB in double.
inline constexpr int max_folded_memory = 512;

/// Band b holds the lags [end(b) - width, end(b)). The bands are aligned to the oldest lag, so the
/// first may start below 0; as l >= j >= 0, those lags are never read, and no zero meets a NaN.
/// A band stores one row of `width` coefficients for each i <= j < end(b), with i running fastest.
struct FoldedLayout {
  int memory;
  int width;

  [[nodiscard]] KOKKOS_FUNCTION int bands() const { return ceil_div(memory, width); }
  [[nodiscard]] KOKKOS_FUNCTION int end(int band) const {
    return memory - (bands() - 1 - band) * width;
  }
  [[nodiscard]] KOKKOS_FUNCTION static int rows_before(int j) { return j * (j + 1) / 2; }
  [[nodiscard]] KOKKOS_FUNCTION int rows(int band) const { return rows_before(end(band)); }
  [[nodiscard]] KOKKOS_FUNCTION int size() const {
    int total = 0;
    for (int band = 0; band < bands(); ++band) total += rows(band);
    return total * width;
  }
};

/// Sums a folded kernel for Tile::outputs values at once, each a scalar or a vector. A Tile gives
/// Value, Row (Tile::width coefficients), coefficients(row) and sample(output, lag).
template <class Tile>
class FoldedSum {
 public:
  using Value = typename Tile::Value;
  using Row = typename Tile::Row;
  static constexpr int width = Tile::width;
  static constexpr int outputs = Tile::outputs;

  Value y[outputs] = {};

  /// Adds the terms with j = first_j, first_j + j_step, ...
  KARYON_INLINE void add(const Tile& tile, const Row* rows, int memory, int first_j, int j_step) {
    const FoldedLayout layout{memory, width};
    for (int band = 0; band < layout.bands(); ++band) {
      const int end = layout.end(band);
      for (int j = first_j; j < end; j += j_step) {
        add_from<0>(tile, rows + FoldedLayout::rows_before(j), j, end - width);
      }
      rows += layout.rows(band);
    }
  }

 private:
  /// Picks the code that leaves out the band's lags below j, so no multiply-add is spent on a zero.
  template <int First>
  KARYON_INLINE void add_from(const Tile& tile, const Row* rows, int j, int band_begin) {
    if constexpr (First + 1 < width) {
      if (j > band_begin + First) return add_from<First + 1>(tile, rows, j, band_begin);
    }
    Value inner[width][outputs] = {};
    KARYON_UNROLL_BY(2)
    for (int i = 0; i <= j; ++i) {
      Value x[outputs];
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) x[n] = tile.sample(n, i);
      const auto& row = tile.coefficients(rows[i]);
      KARYON_UNROLL
      for (int l = First; l < width; ++l) {
        KARYON_UNROLL
        for (int n = 0; n < outputs; ++n) inner[l][n] += row.value[l] * x[n];
      }
    }
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) {
      Value middle = inner[First][n] * tile.sample(n, band_begin + First);
      KARYON_UNROLL
      for (int l = First + 1; l < width; ++l)
        middle += inner[l][n] * tile.sample(n, band_begin + l);
      y[n] += middle * tile.sample(n, j);
    }
  }
};

}  // namespace karyon::detail::volterra_kernels
