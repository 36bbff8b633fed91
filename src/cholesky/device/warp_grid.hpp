// A lower triangle of doubles in the registers of a square grid of warps, as fragments of 8 x 8.
//
// Warp (p, q) of a grid of side s holds the fragments (p + s I, q + s J) for J <= I < Blocks. A
// column or a row of fragments goes through a panel in scratch, and all warps add its outer
// product.
#pragma once

#include "backend/matrix_instruction.hpp"
#include "cholesky/device/grid.hpp"

namespace karyon::detail::cholesky_kernels {

inline constexpr int fragment_side = 8;
inline constexpr int fragment_lanes = 32;

/// Rows of 8 entries. Neither a warp with a fragment, nor threads with a row each, meet in a bank.
template <int Rows>
class Panel {
 public:
  using Row = double[fragment_side];

  KOKKOS_FORCEINLINE_FUNCTION Fragment& pair(int i, int c) { return pairs_[c][i]; }
  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int i, int j) {
    return pair(i, j % 4).value[j / 4];
  }

  KOKKOS_FORCEINLINE_FUNCTION void read(int i, Row& row) {
    KARYON_UNROLL
    for (int c = 0; c < 4; ++c) {
      const Fragment entries = pair(i, c);
      row[c] = entries.value[0];
      row[c + 4] = entries.value[1];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int i, const Row& row) {
    KARYON_UNROLL
    for (int c = 0; c < 4; ++c) pair(i, c) = {{row[c], row[c + 4]}};
  }

 private:
  Fragment pairs_[4][Rows + 2];
};

/// A thread's part of the triangle. Here a Pivot is a whole row and column of fragments.
template <int Side, int Blocks>
class WarpGrid {
 public:
  static constexpr int threads = Side * Side * fragment_lanes;
  static constexpr int max_order = Side * Blocks * fragment_side;
  using Strip = Panel<max_order>;

  KOKKOS_FORCEINLINE_FUNCTION explicit WarpGrid(unsigned rank)
      : p_(static_cast<int>(rank / fragment_lanes / Side)),
        q_(static_cast<int>(rank / fragment_lanes % Side)),
        lane_(static_cast<int>(rank % fragment_lanes)) {}

  /// Calls `visit(own, stored)` for the thread's entries below the diagonal, and on it if asked.
  template <class Entry, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(const MatrixAt<Entry>& matrix, int size,
                                                  bool with_diagonal, const Visit& visit) {
    // Kept from the reading to the writing, these would crowd the registers.
    const auto top = static_cast<int>(recomputed(first_row(0) + lane_ / 4));
    const auto first = static_cast<int>(recomputed(first_column(0) + lane_ % 4));
    const MatrixAt<Entry> part = matrix.from(top, first);
    const Index half_step = 4 * matrix.column_stride;
    KARYON_UNROLL
    for (int row = 0; row < Blocks; ++row) {
      const int down = fragment_side * Side * row;
      if (top + down >= size) continue;
      Entry* stored = &part(down, 0);
      KARYON_UNROLL
      for (int column = 0; column <= row; ++column, stored += half_step * 2 * Side) {
        KARYON_UNROLL
        for (int half = 0; half < 2; ++half) {
          const int below = column < row ? 1 : top - first - 4 * half;
          if (below >= (with_diagonal ? 0 : 1))
            visit(at(row, column).value[half], stored[half * half_step]);
        }
      }
    }
  }

  /// Calls `step(k)` for the fragments whose first row is `first`, with a block that the compiler
  /// knows, so that it can index the registers.
  template <int Block = 0, class Step>
  KOKKOS_FORCEINLINE_FUNCTION static void at_pivot(int first, const Step& step) {
    const int k = first / fragment_side;
    if constexpr (Block + 1 < Blocks) {
      if (k >= Side * (Block + 1)) return at_pivot<Block + 1>(first, step);
    }
    step(Pivot{Block, k - Side * Block});
  }

  /// Rows of the panel that lie above the pivot mean nothing.
  KOKKOS_FORCEINLINE_FUNCTION void send_column(Pivot k, Strip& panel) {
    for_each_in_column(k, panel, [](Fragment own, Fragment& shared) { shared = own; });
  }

  /// The fragments above the pivot are not in the triangle.
  KOKKOS_FORCEINLINE_FUNCTION void receive_column(Pivot k, Strip& panel) {
    for_each_in_column(k, panel, [](Fragment& own, Fragment shared) { own = shared; });
  }

  /// Moves a row to the panel, transposed, and leaves zeros for a product to fill.
  KOKKOS_FORCEINLINE_FUNCTION void take_row(Pivot k, Strip& panel) {
    if (p_ != k.turn) return;
    KARYON_UNROLL
    for (int column = 0; column <= k.block; ++column) {
      KARYON_UNROLL
      for (int half = 0; half < 2; ++half) {
        panel(first_column(column) + lane_ % 4 + 4 * half, lane_ / 4) =
            k.precedes(q_, column) ? 0 : at(k.block, column).value[half];
      }
      at(k.block, column) = {};
    }
  }

  /// Adds left right^T, or with a minus, in some blocks.
  template <int Sign>
  KOKKOS_FORCEINLINE_FUNCTION void add_product(BlockRange rows, Strip& left, BlockRange columns,
                                               Strip& right) {
    KARYON_UNROLL
    for (int column = columns.begin; column < columns.end; ++column) {
      KARYON_UNROLL
      for (int row = rows.begin; row < rows.end; ++row) {
        if (row < column) continue;
        add_fragment_product(
            at(row, column), lane_, [&](int g, int c) { return left.pair(first_row(row) + g, c); },
            [&](int g, int c) {
              const Fragment pair = right.pair(first_column(column) + g, c);
              return Fragment{{Sign * pair.value[0], Sign * pair.value[1]}};
            });
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Fragment& at(int row, int column) {
    return fragments_[triangle_size(row) + column];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_row(int row) const {
    return fragment_side * (p_ + Side * row);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_column(int column) const {
    return fragment_side * (q_ + Side * column);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_in_column(Pivot k, Strip& panel, const Visit& visit) {
    if (q_ != k.turn) return;
    KARYON_UNROLL
    for (int row = k.block; row < Blocks; ++row)
      visit(at(row, k.block), panel.pair(first_row(row) + lane_ / 4, lane_ % 4));
  }

  Fragment fragments_[triangle_size(Blocks)] = {};

  int p_;
  int q_;
  int lane_;
};

}  // namespace karyon::detail::cholesky_kernels
