// The rows of a fit's patch in a team's scratch.
#pragma once

#include "backend/teams.hpp"
#include "volterra/regressor_value.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
class StagedRows {
 public:
  using W = Wide<T>;
  static constexpr int thread_times = ThreadTile<W>::times;
  static constexpr int warp_size = 32;
  /// A warp works out so many numbers of a row at once.
  static constexpr int span = warp_size * thread_times;

  /// Some consecutive columns.
  struct Columns {
    int first;
    int count;
    int row;  ///< where the first one's leader has time 0
    int shift;
    std::uint32_t leaders;
  };

  KOKKOS_FORCEINLINE_FUNCTION StagedRows(const Chunk<T>& chunk, const PatchTiles& tiles, W* cells)
      : chunk_(chunk), tiles_(tiles), cells_(cells + chunk.longest_shift) {}

  /// At time 0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION W* row(int slot) const {
    return cells_ + slot * tiles_.pitch;
  }

  /// Those of the tile that lies so far across a patch, which may be none.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Columns columns(const Patch& patch, int across) const {
    const Lags own =
        patch.columns.part(patch.columns.begin + across * tiles_.columns, tiles_.columns);
    if (own.size() <= 0) return {};
    const FitColumn first = chunk_.columns[own.begin];
    return {own.begin, own.size(), (first.run - patch.runs.begin) * tiles_.pitch, first.shift,
            first.leaders & (~0U >> (32 - own.size()))};
  }

  /// Calls visit(j, values) with each column at a thread's times. They come in whole fours, which
  /// other numbers fill up. A column that follows another in its run takes one more load.
  template <int Most, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Columns& some, int time,
                                            const Visit& visit) const {
    const W* leader = cells_ + (some.row + time);
    const W* cell = leader - some.shift;
    W window[Most + thread_times - 1];
    KARYON_UNROLL_BY(32)
    for (int j = 0; j < Most; ++j) {
      if (j % 4 == 0 && j > 0 && j >= some.count) return;
      W* const values = window + (Most - 1 - j);
      const bool leads = j > 0 && (some.leaders >> j & 1) != 0;
      if (j > 0 && j < some.count) --cell;
      if (leads) cell = leader += tiles_.pitch;
      values[0] = read_cell(cell);
      if (j == 0 || leads) {
        KARYON_UNROLL
        for (int k = 1; k < thread_times; ++k) values[k] = read_cell(cell + k);
      }
      visit(j, values);
    }
  }

  /// The times from `first` on, between two barriers. Those from `end` on are 0.
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, const Patch& patch, int first,
                                         int end) const {
    const int halo = chunk_.longest_shift;
    const int spans = ceil_div(static_cast<unsigned>(tiles_.pitch), span);
    const Index oldest = chunk_.first + first - halo;
    const bool is_inside = first + tiles_.times <= end &&
                           chunk_.record.x.holds(oldest - (chunk_.lags.end - 1),
                                                 Index{spans} * span + chunk_.lags.size() - 1);
    const int slots = patch.slots();
    plain_barrier(team);
    if (is_inside) {
      const int lane = team.team_rank() % warp_size;
      int slot = 0;
      for (int own = team.team_rank() / warp_size;; own += fit_team_size / warp_size) {
        for (; own >= spans; own -= spans) ++slot;
        if (slot >= slots) break;
        const int cell = own * span + lane;
        write_span(patch.run_in(slot), oldest + cell, row(slot) - halo + cell, tiles_.pitch - cell);
      }
    } else {
      const int count = slots * tiles_.pitch;
      KARYON_NO_UNROLL
      for (int cell = team.team_rank(); cell < count; cell += fit_team_size) {
        int slot = cell;
        const int time = first + pop_digit(slot, tiles_.pitch) - halo;
        cells_[cell - halo] = {};
        if (time < end) cells_[cell - halo] = row_at(chunk_, patch.run_in(slot), time);
      }
    }
    plain_barrier(team);
  }

 private:
  /// A lane's numbers lie a warp apart. The row has `room` more cells.
  KOKKOS_FORCEINLINE_FUNCTION void write_span(int run, Index time, W* to, int room) const {
    const auto at = [&](const Strided<const T, 2>& signal, int lag, int n) {
      return widened(
          (signal.data + (time - lag) * signal.stride[1])[n * warp_size * signal.stride[1]]);
    };
    W values[thread_times];
    if (run == chunk_.run_count - 1) {
      KARYON_UNROLL
      for (int n = 0; n < thread_times; ++n)
        values[n] = at(chunk_.record.y.x, 0, n) * chunk_.y_scale;
    } else {
      const Regressor leader = chunk_.runs[run].leader;
      values_of(
          leader,
          [&](int sample, int n) {
            return at(chunk_.record.x.x, leader.lags[sample], n) * chunk_.x_scale;
          },
          values);
    }
    KARYON_UNROLL
    for (int n = 0; n < thread_times; ++n) {
      if (n * warp_size < room) write_cell(to + n * warp_size, values[n]);
    }
  }

  const Chunk<T>& chunk_;
  const PatchTiles& tiles_;
  W* cells_;
};

}  // namespace karyon::detail::volterra_kernels
