// From a factor in a grid of threads to the inverse, by the same sums as Factorization::invert.
#pragma once

#include "cholesky/device/grid.hpp"

namespace karyon::detail::cholesky_kernels {

/// Both passes need rows that no earlier step of theirs changes. So all threads put a block of
/// rows into a panel at once, which takes a fraction of the scratch traffic of a message for each
/// pivot.
template <class T, int Blocks>
class GridInverse {
 public:
  /// One thread's part of a row. An odd number of packets avoids bank conflicts; the largest would
  /// not fit scratch so.
  struct RowPart {
    static constexpr int width = Packet<T>::count;
    static constexpr int filled = ceil_div(Blocks, width);

    Packet<T> packets[filled < 8 ? filled | 1 : filled];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int block) {
      return packets[block / width].value[block % width];
    }
  };

  /// `panel` has a part for each thread of a team with that many grid rows.
  KOKKOS_FORCEINLINE_FUNCTION GridInverse(const Team& team, GridPart<T, Blocks>& grid,
                                          RowPart* panel, int grid_rows)
      : team_(team), grid_(grid), panel_(panel), grid_rows_(grid_rows) {}

  /// Takes L in unit form. The panel is in use from the first barrier to the last.
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const GridPlace at = grid_.at;
    // X L = I, from the last column: column k of X times row k of L leaves the columns before it.
    grid_.template for_each_pivot<true>(
        [&](int block) { share_rows(block, at.q < at.p); },
        [&](Pivot k) {
          grid_.template send_column<false>(k);
          plain_barrier(team_);
          const auto x = grid_.for_rows();
          RowPart l = row_part(k.turn, at.q);
          grid_.add_outer_product(
              {k.block, Blocks}, [&](int row) { return -x.value[row]; }, {0, k.block + 1},
              [&](int column) { return l[column]; });
        });
    // X^H X, a row of X at a time.
    grid_.template for_each_pivot<false>(
        [&](int block) {
          share_rows(block, at.q <= at.p);
          plain_barrier(team_);
        },
        [&](Pivot k) {
          RowPart for_rows = row_part(k.turn, at.p);
          RowPart for_columns = row_part(k.turn, at.q);
          grid_.add_outer_product(
              {0, k.block + 1}, [&](int row) { return for_rows[row]; }, {0, k.block + 1},
              [&](int column) { return for_columns[column]; });
        });
    plain_barrier(team_);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RowPart& row_part(int p, int q) const {
    return panel_[p * grid_rows_ + grid_.at.buffer(q)];
  }

  /// Moves the conjugate of the thread's row to the panel, and leaves zeros for the updates to
  /// fill.
  KOKKOS_FORCEINLINE_FUNCTION void share_rows(int block, bool with_last) const {
    RowPart part{};
    KARYON_UNROLL
    for (int column = 0; column <= block; ++column) {
      if (column == block && !with_last) break;
      part[column] = conjugate(grid_(block, column));
      grid_(block, column) = T{};
    }
    plain_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k <= block / RowPart::width; ++k)
      row_part(grid_.at.p, grid_.at.q).packets[k] = part.packets[k];
  }

  const Team& team_;
  GridPart<T, Blocks>& grid_;
  RowPart* panel_;
  int grid_rows_;
};

}  // namespace karyon::detail::cholesky_kernels
