// From a factor in a grid of threads to the inverse, by the same sums as Factorization::invert.
#pragma once

#include "cholesky/device_grid.hpp"

namespace karyon::detail::cholesky_kernels {

/// Both passes need rows that no earlier step of theirs changes. So all threads post a block of
/// rows at once, which takes a fraction of the scratch traffic of a message for each pivot.
template <class T, int Blocks>
class GridInverse {
 public:
  /// One thread's part of a row. An odd number of packets avoids bank conflicts; the largest would
  /// not fit scratch so.
  struct Post {
    static constexpr int width = Packet<T>::count;
    static constexpr int filled = ceil_div(Blocks, width);

    Packet<T> packets[filled < 8 ? filled | 1 : filled];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](int block) {
      return packets[block / width].value[block % width];
    }
  };

  /// `board` has a post for each thread of a team with that many mailboxes.
  KOKKOS_FORCEINLINE_FUNCTION GridInverse(const Team& team, GridPart<T, Blocks>& grid, Post* board,
                                          int mailboxes)
      : team_(team), grid_(grid), board_(board), mailboxes_(mailboxes) {}

  /// Takes L in unit form. The board is in use from the first barrier to the last.
  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const GridPlace at = grid_.at;
    // X L = I, from the last column: column k of X times row k of L leaves the columns before it.
    grid_.template for_each_pivot<true>(
        [&](int block) { post_rows(block, at.q < at.p); },
        [&](Pivot k) {
          grid_.template send_column<false>(k);
          plain_barrier(team_);
          const auto x = grid_.for_rows();
          Post l = posted(k.turn, at.q);
          grid_.add_outer_product(
              {k.block, Blocks}, [&](int row) { return -x.value[row]; }, {0, k.block + 1},
              [&](int column) { return l[column]; });
        });
    // X^H X, a row of X at a time.
    grid_.template for_each_pivot<false>(
        [&](int block) {
          post_rows(block, at.q <= at.p);
          plain_barrier(team_);
        },
        [&](Pivot k) {
          Post for_rows = posted(k.turn, at.p);
          Post for_columns = posted(k.turn, at.q);
          grid_.add_outer_product(
              {0, k.block + 1}, [&](int row) { return for_rows[row]; }, {0, k.block + 1},
              [&](int column) { return for_columns[column]; });
        });
    plain_barrier(team_);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Post& posted(int p, int q) const {
    return board_[p * mailboxes_ + grid_.at.mailbox(q)];
  }

  /// Moves the conjugate of the thread's row to the board, and leaves zeros for the updates to
  /// fill.
  KOKKOS_FORCEINLINE_FUNCTION void post_rows(int block, bool with_last) const {
    Post post{};
    KARYON_UNROLL
    for (int column = 0; column <= block; ++column) {
      if (column == block && !with_last) break;
      post[column] = conjugate(grid_(block, column));
      grid_(block, column) = T{};
    }
    plain_barrier(team_);
    KARYON_UNROLL
    for (int k = 0; k <= block / Post::width; ++k)
      posted(grid_.at.p, grid_.at.q).packets[k] = post.packets[k];
  }

  const Team& team_;
  GridPart<T, Blocks>& grid_;
  Post* board_;
  int mailboxes_;
};

}  // namespace karyon::detail::cholesky_kernels
