// One matrix in the registers of a square grid of GPU threads, and its factorization.
//
// Entries are dealt out in turn: thread (p, q) of a grid of side s holds (p + s I, q + s J) for
// J <= I < Blocks. Every operation is a pass over the pivots, in which the owners of the pivot's
// row or column send it through scratch, and all threads add an outer product to their entries.
#pragma once

#include "backend/teams.hpp"
#include "cholesky/problem.hpp"

namespace karyon::detail::cholesky_kernels {

/// What one row of a grid is told at each pivot. Pivots use the two halves in turn, so that each
/// needs only one barrier.
template <class Message>
struct PivotBuffer {
  Message half[2];
  Packet<char> against_bank_conflicts;
};

/// What each pivot of one row of a grid must exceed. An odd number avoids bank conflicts.
template <class Real, int Blocks>
using PivotFloors = Real[Blocks | 1];

/// A thread's place in its grid.
struct GridPlace {
  int side;
  int p;
  int q;
  int first_buffer;
  int buffer_stride;

  /// The number, within the team, of the buffer of a row of this grid.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int buffer(int row) const {
    return first_buffer + row * buffer_stride;
  }
};

/// Pivot k = turn + side * block.
struct Pivot {
  int block;
  int turn;

  /// Whether k follows, is, or precedes the index `thread + side * other_block`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool follows(int thread, int other_block) const {
    return other_block < block || (other_block == block && thread < turn);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is(int thread, int other_block) const {
    return other_block == block && thread == turn;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool precedes(int thread, int other_block) const {
    return other_block > block || (other_block == block && thread > turn);
  }
};

struct BlockRange {
  int begin;
  int end;
};

/// A thread's part of a matrix. Every thread of the team makes the calls that take the team.
template <class T, int Blocks, int Extra = 0>
class GridPart {
 public:
  using Real = RealOf<T>;
  /// A value for each block, and some for the caller's own use.
  using Message = Packet<T, Blocks + Extra>;
  using Buffer = PivotBuffer<Message>;
  using Floors = PivotFloors<Real, Blocks>;

  const GridPlace at;

  KOKKOS_FORCEINLINE_FUNCTION GridPart(GridPlace place, int n, Buffer* buffers)
      : at(place),
        n_(n),
        buffers_(buffers),
        for_rows_(buffers[place.buffer(place.p)].half),
        for_columns_(buffers[place.buffer(place.q)].half) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int row, int column) {
    return entries_[row * (row + 1) / 2 + column];
  }

  /// The current pivot's messages about this thread's rows, and about its columns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Message& for_rows() const { return *for_rows_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Message& for_columns() const { return *for_columns_; }

  /// The matrix whose entry (I, J) is this thread's.
  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION Matrix own(const Matrix& a) const {
    return a.from(at.p, at.q, at.side);
  }

  /// Calls `visit(I, J, entry)` for this thread's entries of the lower triangle, in its first
  /// `rows` rows.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_entry(int rows, const Visit& visit) {
    KARYON_UNROLL
    for (int row = 0; row < Blocks; ++row) {
      if (at.p + at.side * row >= rows) break;
      KARYON_UNROLL
      for (int column = 0; column <= row; ++column) {
        if (column < row || at.q <= at.p) visit(row, column, (*this)(row, column));
      }
    }
  }

  /// Past `size`, the matrix goes on as the identity.
  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Matrix& a, int size) {
    const Matrix part = own(a);
    for_each_entry(size, [&](int row, int column, T& entry) { entry = part(row, column); });
    if (size == n_ || at.p != at.q) return;
    KARYON_UNROLL
    for (int block = 0; block < Blocks; ++block) {
      if (at.p + at.side * block >= size) (*this)(block, block) = from_real<T>(1);
    }
  }

  /// Calls `begin(block)` and then `step(pivot)` for each pivot of that block. Only the blocks are
  /// unrolled, which is enough to index the registers.
  template <bool Backward, class Begin, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pivot(const Begin& begin, const Step& step) {
    KARYON_UNROLL
    for (int done = 0; done < Blocks; ++done) {
      const int block = Backward ? Blocks - 1 - done : done;
      const int turns = smaller(at.side, n_ - at.side * block);
      if (turns <= 0) continue;
      begin(block);
      KARYON_NO_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        step(Pivot{block, Backward ? turns - 1 - turn : turn});
        for_rows_ += to_other_half_;
        for_columns_ += to_other_half_;
        to_other_half_ = -to_other_half_;
      }
    }
  }

  template <bool Backward, class Step>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pivot(const Step& step) {
    for_each_pivot<Backward>([](int /*block*/) {}, step);
  }

  /// Sends column k from the pivot down. Taking it leaves zeros, for an update to fill.
  template <bool Take>
  KOKKOS_FORCEINLINE_FUNCTION void send_column(Pivot k) {
    if (at.q != k.turn) return;
    KARYON_UNROLL
    for (int row = k.block; row < Blocks; ++row) {
      for_rows().value[row] = k.follows(at.p, row) ? T{} : (*this)(row, k.block);
      if (Take) (*this)(row, k.block) = T{};
    }
  }

  /// a_ij += u(I) conj(v(J)) in some blocks.
  template <class U, class V>
  KOKKOS_FORCEINLINE_FUNCTION void add_outer_product(BlockRange rows, const U& u,
                                                     BlockRange columns, const V& v) {
    KARYON_UNROLL
    for (int row = rows.begin; row < rows.end; ++row) {
      KARYON_UNROLL
      for (int column = columns.begin; column < columns.end; ++column) {
        if (column <= row)
          (*this)(row, column) = add_product((*this)(row, column), u(row), conjugate(v(column)));
      }
    }
  }

  /// From A to L, and returns info. With `unit_form`, each column is divided by its diagonal entry,
  /// and that entry is replaced by its reciprocal. `floors` is scratch, with one for each buffer.
  KOKKOS_FORCEINLINE_FUNCTION int factor(const Team& team, PivotShares<Real> least_shares,
                                         Floors* floors, bool unit_form) {
    if (at.p == at.q) {
      KARYON_UNROLL
      for (int block = 0; block < Blocks; ++block) {
        floors[at.buffer(at.p)][block] =
            least_shares.floor(at.p + at.side * block, real_part((*this)(block, block)));
      }
    }
    int first_bad = n_;
    for_each_pivot<false>([&](Pivot k) {
      send_column<true>(k);
      plain_barrier(team);
      const Buffer& buffer = buffers_[at.buffer(k.turn)];
      const Real pivot = real_part(buffer.half[(1 - to_other_half_) / 2].value[k.block]);
      // No infinite pivot passes, since its floor is infinite or NaN.
      if (!(pivot > floors[at.buffer(k.turn)][k.block]))
        first_bad = smaller(first_bad, k.turn + at.side * k.block);
      const Diagonal<Real> root = Diagonal<Real>::root_of(pivot);
      const auto of_l = [&](const Message& column, int thread, Real scale, Real at_pivot) {
        return [=](int block) {
          return k.is(thread, block) ? from_real<T>(at_pivot) : column.value[block] * scale;
        };
      };
      // The update subtracts from the columns after k, and fills column k itself.
      add_outer_product(
          {k.block, Blocks}, of_l(for_rows(), at.p, root.reciprocal, unit_form ? 1 : root.value),
          {k.block, Blocks},
          of_l(for_columns(), at.q, -root.reciprocal, unit_form ? root.reciprocal : 1));
    });
    return first_bad < n_ ? first_bad + 1 : 0;
  }

 private:
  T entries_[Blocks * (Blocks + 1) / 2] = {};
  int n_;
  Buffer* buffers_;
  Message* for_rows_;
  Message* for_columns_;
  int to_other_half_ = 1;
};

}  // namespace karyon::detail::cholesky_kernels
