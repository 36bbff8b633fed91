// The entries of a snapshot, as the kinds of histogram see them.
#pragma once

#include <karyon/histogram/snapshot.hpp>

#include "histogram/reading.hpp"

namespace karyon::detail::histogram_kernels {

/// Plane 0 has the sums, and plane 1 the squares.
inline ExactSum exact_sum_in(const HistogramSnapshot& state, int plane, std::size_t entry) {
  const std::size_t entries = state.sums.size();
  return {&state.exact(plane * entries * ExactSum::words + entry), static_cast<Index>(entries)};
}

inline Averaging::Tally tally_in(const HistogramSnapshot& state, std::size_t entry) {
  return {state.centres(entry),
          {state.sums(entry), state.deviations(entry), state.squared_deviations(entry)},
          state.squares(entry),
          1};
}

inline void store_tally(const HistogramSnapshot& state, std::size_t entry,
                        const Averaging::Tally& tally) {
  state.centres(entry) = tally.centre + 0.0;
  state.sums(entry) = tally.sums.weights;
  state.deviations(entry) = tally.sums.first;
  state.squared_deviations(entry) = tally.sums.second;
  state.squares(entry) = tally.squares;
}

}  // namespace karyon::detail::histogram_kernels
