// A diagonal tile of L in scratch, and the substitution that it serves. Each thread has one row x
// of X L^H = C, so threads wait for each other only while they make L itself.
#pragma once

#include "cholesky/device/tile_moves.hpp"

namespace karyon::detail::cholesky_kernels {

template <class T, int Side = tile_side>
class TileTriangle {
  using Real = RealOf<T>;
  /// Columns are taken so many at a time, which gives a thread as many independent sums.
  static constexpr int block = 8;
  using Block = Packet<T, block>;

 public:
  /// Takes the leading `width` rows of a factor. They are there after await_scratch_copies.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(int rank, const MatrixAt<const T>& l, int width) {
    for_each_in_tile(rank, l, width, width, [&](int i, int j, const T& entry) {
      if (j < i) copy_to_scratch<true>(&(*this)(i, j), &entry);
    });
    if (rank < width) reciprocals_[rank] = 1 / real_part(l(rank, rank));
  }

  /// Makes a row that of the identity.
  KOKKOS_FORCEINLINE_FUNCTION void pad(int row) {
    for (int j = 0; j < row; ++j) (*this)(row, j) = T{};
    reciprocals_[row] = 1;
  }

  /// From a thread's row of C to that of X. Unless it `conjugates`, the equation is X L^T = C.
  KOKKOS_FORCEINLINE_FUNCTION void substitute(T* row, int width, bool conjugates) {
    eliminate(
        width, [&](int j) { return conjugates ? row[j] : conjugate(row[j]); },
        [&](int j, const T& x) { row[j] = conjugates ? x : conjugate(x); });
  }

  /// From b to L^-1 b, in a thread's registers. Entries past `width` mean nothing.
  KOKKOS_FORCEINLINE_FUNCTION void whiten(T (&x)[Side], int width) {
    KARYON_UNROLL
    for (int first = 0; first < Side; first += block) {
      if (first >= width) break;
      KARYON_UNROLL
      for (int j = 0; j < first + block; ++j) {
        if (j >= first) x[j] = x[j] * reciprocals_[j];
        const Block l = *reinterpret_cast<const Block*>(&(*this)(first, j));
        KARYON_UNROLL
        for (int k = larger(j + 1 - first, 0); k < block; ++k)
          x[first + k] = add_product(x[first + k], -l.value[k], x[j]);
      }
    }
  }

  /// From y to L^-H y. Past `width`, x must be 0, and the rows padded.
  KOKKOS_FORCEINLINE_FUNCTION void substitute_backward(T (&x)[Side], int width) {
    KARYON_UNROLL
    for (int first = Side - block; first >= 0; first -= block) {
      if (first >= width) continue;
      KARYON_UNROLL
      for (int j = first + block - 1; j >= 0; --j) {
        const Block l = *reinterpret_cast<const Block*>(&(*this)(first, j));
        KARYON_UNROLL
        for (int k = block - 1; k >= larger(j + 1 - first, 0); --k) {
          x[j] = add_product(x[j], -conjugate(l.value[k]), x[first + k]);
        }
        if (j >= first) x[j] = x[j] * reciprocals_[j];
      }
    }
  }

  /// From each thread's row of A to that of L, which this triangle then holds too. The thread's
  /// pivot must exceed `floor`.
  KOKKOS_FORCEINLINE_FUNCTION void factor(const Team& team, int rank, T* row, int width,
                                          Real floor) {
    Real pivot = real_part(row[rank]);
    const auto share_root = [&](int j) {
      // Only one thread's root counts. A bad number on another would send the whole warp the slow
      // way.
      const Real reciprocal =
          Diagonal<Real>::root_above(rank == j ? pivot : 1, rank == j ? floor : 0).reciprocal;
      if (rank == j) reciprocals_[j] = reciprocal;
      plain_barrier(team);
    };
    share_root(0);
    eliminate(
        width, [&](int j) { return row[j]; },
        [&](int j, const T& x) {
          const T entry = rank > j ? x : T{};
          if (rank > j) (*this)(rank, j) = x;
          row[j] = entry;
          pivot = real_part(add_product(from_real<T>(pivot), -entry, conjugate(entry)));
          share_root(j + 1);
        });
    // As fetch() would find it, so that it makes no difference which team has made the triangle.
    const auto diagonal = Diagonal<Real>::from_root(Diagonal<Real>::root_above(pivot, floor).value);
    row[rank] = from_real<T>(diagonal.value);
    reciprocals_[rank] = diagonal.reciprocal;
  }

 private:
  /// Column j begins with the first row of its block, and has room to spare against bank conflicts.
  static constexpr int longest = Side + Packet<T>::count;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int j) {
    const int skipped = j / block * block;
    return entries_[j * (longest - skipped) + skipped * (skipped + block) / 2 - skipped + i];
  }

  /// x_j = (read(j) - what the earlier columns account for) / L_jj. Once found(j, x_j) has seen it,
  /// read(j) must give it. The last block may end in columns that mean nothing.
  template <class Read, class Found>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int width, const Read& read, const Found& found) {
    KARYON_NO_UNROLL
    for (int first = 0; first < width; first += block) {
      T x[block];
      KARYON_UNROLL
      for (int j = 0; j < block; ++j) x[j] = read(first + j);
      const auto subtract = [&](const T& known, const T* column, int from) {
        const Block l = *reinterpret_cast<const Block*>(column);
        KARYON_UNROLL
        for (int j = from; j < block; ++j) x[j] = add_product(x[j], -known, conjugate(l.value[j]));
      };
      KARYON_NO_UNROLL
      for (int earlier = 0; earlier < first; earlier += block) {
        const T* const columns = &(*this)(first, earlier);
        KARYON_UNROLL
        for (int k = 0; k < block; ++k)
          subtract(read(earlier + k), columns + k * (longest - earlier), 0);
      }
      const T* const columns = &(*this)(first, first);
      KARYON_UNROLL
      for (int k = 0; k < block; ++k) {
        x[k] = x[k] * reciprocals_[first + k];
        found(first + k, x[k]);
        subtract(x[k], columns + k * (longest - first), k + 1);
      }
    }
  }

  alignas(packet_bytes) T entries_[Side * (2 * longest - Side + block) / 2];
  Real reciprocals_[Side];
};

}  // namespace karyon::detail::cholesky_kernels
