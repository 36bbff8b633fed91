// A pass down the rows of a triangle, for work with one vector. A few threads share the matrix, and
// take a band of its rows at a time. Each row is worked off from the left, with what the rows
// before it have found; so threads wait for each other only within the band's own columns.
#pragma once

#include <algorithm>
#include <bit>

#include "backend/teams.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

/// A walk along a row or a column. In a packed matrix, each step of a column differs by `growth`.
template <class T>
struct Walk {
  const T* at;
  Index step;
  Index growth = 0;

  KOKKOS_FORCEINLINE_FUNCTION const T* next() {
    const T* const entry = at;
    at += step;
    step += growth;
    return entry;
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Walk<T> along_row(const MatrixAt<const T>& matrix, int i) {
  return {&matrix(i, 0), matrix.column_stride};
}

/// From entry (i, j) upwards.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Walk<T> up_column(const MatrixAt<const T>& matrix, int i, int j) {
  return {&matrix(i, j), -matrix.row_stride - i * matrix.triangle_stride, matrix.triangle_stride};
}

/// A thread's place among those that share a triangle.
template <class Found>
struct BandPlace {
  int own;  ///< its row of each band
  int height;
  int columns;  ///< that the whole team goes through
  int size;     ///< of its own triangle
  Found* findings;
  int stride;

  /// What row i has found.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Found& found(int i) const {
    return findings[i * stride];
  }

  /// Row i lies along `walk_of(i)`, and begins with `start(i)`. Each entry left of the diagonal
  /// changes that by `apply(rest, entry, j)`, and then `finish(rest, diagonal, i)` writes what the
  /// row has found.
  template <class T, class WalkOf, class Start, class Apply, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void pass(const Team& team, const WalkOf& walk_of, const Start& start,
                                        const Apply& apply, const Finish& finish) const {
    constexpr int run = sizeof(T) <= 8 ? 8 : 4;  // entries of a row that are loaded together
    KARYON_NO_UNROLL
    for (int band = 0; band < columns; band += height) {
      const int i = band + own < size ? band + own : -1;
      T rest = i >= 0 ? start(i) : T{};
      Walk<T> walk = walk_of(larger(i, 0));
      Packet<T, run> next{};
      const auto load = [&](int first) {
        if (first > i) return;
        KARYON_UNROLL
        for (int k = 0; k < run; ++k) {
          if (const T* entry = walk.next(); first + k <= i) next.value[k] = *entry;
        }
      };
      const int end = smaller(band + height, columns);
      load(0);
      KARYON_NO_UNROLL
      for (int first = 0; first < end; first += run) {
        const Packet<T, run> entries = next;
        load(first + run);
        KARYON_UNROLL
        for (int k = 0; k < run; ++k) {
          const int j = first + k;
          if (j >= band) {
            if (j >= end) break;
            if (j == i) finish(rest, entries.value[k], i);
            plain_barrier(team);
          }
          if (j < i) apply(rest, entries.value[k], j);
        }
      }
    }
  }
};

/// How teams share out tasks of one triangle each.
class Bands {
 public:
  static constexpr int largest_team = 512;

  /// Where neighbouring triangles are `interleaved` in memory, neighbouring threads take those.
  /// `busy_threads` are enough for a multiprocessor.
  Bands(const DeviceLimits& limits, int n, Index tasks, bool interleaved, int busy_threads)
      : n_(n), tasks_(tasks), task_fastest_(interleaved && tasks >= 4 * limits.multiprocessors) {
    const int fewest_slots = task_fastest_ ? 4 : 1;
    // The others wait while one thread finishes its row, so a long batch has low bands.
    const auto bands = static_cast<int>(
        std::clamp<Index>(tasks * n / limits.resident_threads(busy_threads), 1, 8));
    height_ =
        smaller<int>(std::bit_ceil<unsigned>(ceil_div(n, bands)), largest_team / fewest_slots);
    slots_ = larger(64 / height_, fewest_slots);
  }

  /// The tasks that a team has at once.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots() const { return slots_; }
  [[nodiscard]] int team_size() const { return slots_ * height_; }
  [[nodiscard]] Index teams() const { return smaller<Index>(ceil_div(tasks_, slots_), 1 << 30); }
  /// What their rows find, in all.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int team_rows() const { return slots_ * n_; }

  /// Calls `work(task, slot, place)` on all threads. A slot with no task has the size bad_size.
  template <class Found, class SizeOf, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_task(const Team& team, Found* found,
                                                 const SizeOf& size_of, const Work& work) const {
    const int rank = team.team_rank();
    const int slot = task_fastest_ ? rank % slots_ : rank / height_;
    const int own = task_fastest_ ? rank / slots_ : rank % height_;
    KARYON_NO_UNROLL
    for (Index first = Index{team.league_rank()} * slots_; first < tasks_;
         first += Index{team.league_size()} * slots_) {
      const Index task = first + slot;
      const int size = task < tasks_ ? size_of(task) : bad_size;
      work(task, slot,
           BandPlace<Found>{own, height_, slots_ == 1 ? size : n_, size, found + slot, slots_});
      plain_barrier(team);
    }
  }

 private:
  int n_;
  Index tasks_;
  bool task_fastest_;
  int height_;
  int slots_;
};

}  // namespace karyon::detail::cholesky_kernels
