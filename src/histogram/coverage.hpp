// What GPU teams keep in their tables, when a table cannot hold every cell or every weight. Teams
// with different windows read the same samples. What no window holds spills to the totals.
#pragma once

#include "backend/device_limits.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// Weights are summed in fixed point, in bands of so many binary exponents each.
inline constexpr int band_exponents = 22;

struct Coverage {
  Cell first_cell;
  Cell window_cells;
  int windows;
  int bands = 1;
  int lowest_exponent = 0;  ///< as a weight stores it
  bool declined = false;    ///< the weights span so many bands that sorting them is faster

  /// The fewest windows that hold the cells [begin, end) of `kept`, with those in their middle.
  KOKKOS_INLINE_FUNCTION static Coverage of(Cell begin, Cell end, Cell kept, Cell slots,
                                            int bands = 1) {
    const Cell most = slots / bands;
    const Cell windows = ceil_div(end - begin, most);
    if (windows * most >= kept)
      return {0, ceil_div(kept, windows), static_cast<int>(windows), bands};
    const Cell before = smaller((windows * most - (end - begin)) / 2, begin);
    return {smaller(begin - before, kept - windows * most), most, static_cast<int>(windows), bands};
  }
};

/// The teams that keep tables. Where four fit on a multiprocessor, small ones have more scratch.
struct TableTeams {
  /// A table has a whole number of these, within each of which it may exchange slots, and a spare
  /// one.
  static constexpr Cell slot_block = 32;

  int size;
  int at_once;
  std::size_t bytes;
  Cell slots;

  /// Of a weight's two sums: an odd number, so that neighbouring slots begin in different banks.
  static constexpr int slot_words(int weight_bytes) { return weight_bytes == 4 ? 5 : 7; }

  /// A count takes half a word.
  TableTeams(const DeviceLimits& limits, int weight_bytes)
      : size(limits.holds(4, 256, limits.scratch_bytes_for(256)) ? 256 : 1024),
        at_once(limits.resident_teams(size, 1024 / size)),
        bytes(limits.scratch_bytes_for(size)),
        slots(static_cast<Cell>(bytes / (weight_bytes == 0 ? 2 : 4 * slot_words(weight_bytes))) /
                  slot_block * slot_block -
              slot_block) {}
};

/// Where the weights that no table takes are added.
struct Spilling {
  /// Atomics on one cache line take turns, so teams spread them over copies of the totals.
  static constexpr int copy_count = 32;

  bool exact = false;
  double* copies = nullptr;  ///< as a filler's, or none

  static Index words(Cell kept) { return Index{2} * kept * copy_count; }
};

/// What a survey of the samples may choose.
struct SurveyLimits {
  Cell slots;
  int max_bands;
  int spill_share;  ///< one sample in so many may lie beyond each end of the windows; 0 for none
  int max_windows;  ///< past which the tables are declined; 0 if they never are
};

}  // namespace karyon::detail::histogram_kernels
