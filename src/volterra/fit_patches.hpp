// A fit's products are cut into patches of leaders by columns, and their times into parts. A GPU
// team or a host thread takes one part of one patch, and works out only the rows that it needs.
#pragma once

#include "backend/device_limits.hpp"
#include "volterra/fit_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// A FitLayout in the memory of the execution space.
struct FitTables {
  const Run* runs;
  const FitColumn* columns;
  int run_count;
  int column_count;
  int longest_shift;
  Lags lags;

  /// Whether these columns all lead later runs, whose own products then have those with `leaders`.
  [[nodiscard]] KOKKOS_FUNCTION bool mirrors(Lags leaders, Lags some) const {
    const FitColumn first = columns[some.begin];
    return first.shift == 0 && first.run >= leaders.end &&
           columns[some.end - 1].run - first.run == some.size() - 1;
  }
};

/// Its rows lie in slots: first the runs of its columns, and then its other leaders.
struct Patch {
  Lags leaders;
  Lags columns;
  Lags runs;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slots() const {
    return runs.size() + leaders.size() - shared();
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int run_in(int slot) const {
    if (slot < runs.size()) return runs.begin + slot;
    const int run = leaders.begin + slot - runs.size();
    return run < runs.begin ? run : run + shared();
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_of(int run) const {
    if (runs.holds(run)) return run - runs.begin;
    return runs.size() + run - leaders.begin - (run < runs.begin ? 0 : shared());
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int shared() const {
    return larger(smaller(leaders.end, runs.end) - larger(leaders.begin, runs.begin), 0);
  }
};

/// How a GPU team cuts its patch further. The threads of a tile take its times by turns.
struct PatchTiles {
  int down = 0;
  int across = 0;
  int columns = 0;  ///< of each
  int threads = 0;  ///< likewise
  int times = 0;    ///< that are staged at once
  int pitch = 0;    ///< of the staged rows, which have the longest shift before those times
  int rows = 0;     ///< in scratch

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return down * across; }
};

struct Patches {
  int leaders;   ///< of each; 0 where the leader is the residual
  int columns;   ///< likewise
  int rows = 0;  ///< the most in any
  int down = 0;
  int across = 0;
  int parts = 0;
  Index chunk_length = 0;  ///< at most
  PatchTiles tiles = {};

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return down * across; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Patch at(const FitTables& tables, int number) const {
    const int row = leaders == 0 ? 0 : pop_digit(number, down);
    const Lags own = Lags{0, tables.column_count}.part(number * columns, columns);
    return {Lags{0, tables.run_count}.part(row * leaders, leaders),
            own,
            {tables.columns[own.begin].run, tables.columns[own.end - 1].run + 1}};
  }
};

/// A kernel that has more parts leaves their total in so many.
inline constexpr int max_summed_parts = 48;

/// A host thread has its rows at so many times.
inline constexpr int host_fit_block = 512;

/// What a GPU thread holds in its registers.
template <class W>
struct ThreadTile {
  static constexpr int sums = is_complex<W> ? 16 : 32;
  static constexpr int leaders = 4;
  /// It is odd, so that neighbouring threads read different banks.
  static constexpr int times = is_complex<W> ? 3 : 5;
};

inline constexpr int fit_team_size = 128;
inline constexpr int resident_fit_teams = 3;

enum class Leaders { all, residual };

/// The parts do not depend on the number of host threads, and so neither do the sums.
template <class W>
Patches choose_patches(const Machine& machine, const FitLayout& layout, Leaders leaders,
                       Index outputs);

}  // namespace karyon::detail::volterra_kernels
