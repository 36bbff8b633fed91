// The product of two rows of tiles, in the registers of one team.
#pragma once

#include "backend/matrix_instruction.hpp"
#include "cholesky/device/tile_moves.hpp"

namespace karyon::detail::cholesky_kernels {

/// Up to tile_side rows of a matrix. Threads that are past the last read that one again.
template <class T>
struct TileRows {
  MatrixAt<const T> at;
  int count;
};

/// Thread 4 g + c has the rows g + 8 r, and the columns 2 c and 2 c + 1 of every eight, as a GPU's
/// matrix instruction has them.
template <class T, bool Instruction>
class TileProduct {
  static constexpr int depth = sizeof(T) == 4 ? 32 : 16;
  static constexpr int own_rows = 4;
  static constexpr int own_columns = 8;

 public:
  /// Threads load in quads of 4 depths by 8 rows, which are whole sectors whichever way a matrix
  /// lies.
  using Quad = Packet<T, 4>;
  struct Scratch {
    Quad quads[2][depth / 4][tile_side];
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit TileProduct(const Team& team)
      : team_(team), rank_(team.team_rank()) {}

  /// Calls `visit(i, j, sum)` for this thread's entries.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) {
    KARYON_UNROLL
    for (int r = 0; r < own_rows; ++r) {
      KARYON_UNROLL
      for (int c = 0; c < own_columns; ++c) visit(row(r), column(c), sums_[r][c]);
    }
  }

  /// Takes the entries (i, j) of a tile for which j <= i + reach.
  KOKKOS_FORCEINLINE_FUNCTION void start_from(const MatrixAt<const T>& tile, int height, int width,
                                              int reach) {
    KARYON_UNROLL
    for (int r = 0; r < own_rows; ++r) {
      const int own = (row(r) < height ? smaller(width, row(r) + reach + 1) : 0) - column(0);
      const T* pair = &tile(row(r), column(0));
      KARYON_UNROLL
      for (int c = 0; c < own_columns; c += 2, pair += 8 * tile.column_stride) {
        if (4 * c < own) sums_[r][c] = *pair;
        if (4 * c + 1 < own) sums_[r][c + 1] = pair[tile.column_stride];
      }
    }
  }

  /// Subtracts left(i, k) right(j, k) over k in [begin, end), with the right side conjugated if
  /// asked. It ends with a barrier.
  KOKKOS_FORCEINLINE_FUNCTION void subtract(Scratch& scratch, const TileRows<T>& left,
                                            const TileRows<T>& right, int begin, int end,
                                            bool conjugates) {
    const bool same = left.at.data == right.at.data && left.at.row_stride == right.at.row_stride &&
                      left.at.column_stride == right.at.column_stride && left.count == right.count;
    KARYON_NO_UNROLL
    for (int first = begin; first < end;) {
      // A short stage is the first, so that the others stay on the edges of tiles.
      const int next = first + (end - first - 1) % depth + 1;
      stage(left, first, next, scratch.quads[0]);
      if (!same) stage(right, first, next, scratch.quads[1]);
      first = next;
      await_scratch_copies(team_);
      multiply(scratch.quads[0], scratch.quads[same ? 0 : 1], conjugates);
      plain_barrier(team_);
    }
  }

 private:
  using Quads = Quad[depth / 4][tile_side];

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(int r) const { return rank_ / 4 + 8 * r; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int column(int c) const {
    return c / 2 * 8 + rank_ % 4 * 2 + c % 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(const TileRows<T>& rows, int first, int end,
                                         Quads& quads) const {
    const int k = first + rank_ % 4;
    const auto copy = [&](const auto& exists) {
      KARYON_UNROLL
      for (int r = 0; r < own_rows; ++r) {
        const T* from = &rows.at(smaller(row(r), rows.count - 1), k);
        KARYON_UNROLL
        for (int q = 0; q < depth / 4; ++q, from += 4 * rows.at.column_stride) {
          T* const to = quads[q][row(r)].value + rank_ % 4;
          if (exists(k + 4 * q)) {
            copy_to_scratch<true>(to, from);
          } else {
            *to = T{};
          }
        }
      }
    };
    if (first + depth <= end) return copy([](int /*k*/) { return true; });
    copy([end](int column) { return column < end; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Quads& left, const Quads& right,
                                            [[maybe_unused]] bool conjugates) {
    if constexpr (Instruction) {
      KARYON_UNROLL
      for (int q = 0; q < depth / 4; q += 2)
        add_matrix_product<8>(
            sums_, rank_, [&](int r, int k) { return -left[q + k / 4][row(r)].value[k % 4]; },
            right[q][0].value);
    } else {
      using Piece = Packet<T>;
      constexpr int pieces = 4 / Piece::count;
      KARYON_NO_UNROLL
      for (int step = 0; step < depth / Piece::count; ++step) {
        const auto piece = [&](const Quads& quads, int i) {
          return reinterpret_cast<const Piece*>(&quads[step / pieces][i])[step % pieces];
        };
        Piece a[own_rows];
        KARYON_UNROLL
        for (int r = 0; r < own_rows; ++r) a[r] = piece(left, row(r));
        KARYON_UNROLL
        for (int c = 0; c < own_columns; ++c) {
          const Piece b = piece(right, column(c));
          KARYON_UNROLL
          for (int k = 0; k < Piece::count; ++k) {
            const T factor = conjugates ? conjugate(b.value[k]) : b.value[k];
            KARYON_UNROLL
            for (int r = 0; r < own_rows; ++r)
              sums_[r][c] = add_product(sums_[r][c], -a[r].value[k], factor);
          }
        }
      }
    }
  }

  const Team& team_;
  int rank_;
  T sums_[own_rows][own_columns] = {};
};

/// Calls `function` with whether to use the matrix instruction, as a constant.
template <class T, class Function>
void with_instruction(const DeviceLimits& limits, const Function& function) {
  if constexpr (std::is_same_v<T, double> && compiled_matrix_instruction) {
    if (limits.matrix_instruction) return function(std::true_type{});
  }
  function(std::false_type{});
}

}  // namespace karyon::detail::cholesky_kernels
