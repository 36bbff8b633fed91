// The choice of kernel for the signals of one call, and of how far to split the series.
#include "volterra/dispatch.hpp"

#include <algorithm>

namespace karyon::detail::volterra_kernels {

namespace {

/// With fewer, a thread's whole sum is quicker than the launch that would add the parts.
constexpr int min_blocks_to_split = 8;

/// A warp of the rows kernel has about a hundred outputs at least, and a shorter channel would
/// leave most of it idle.
constexpr int min_row_length = 8;

/// Up to here, a call waits for its slowest thread, and not for the sum of all.
constexpr int max_few_outputs = 1 << 14;

template <class T>
bool can_stage(const SeriesLayout& series) {
  return larger(series.terms[2].hull().size(), series.terms[3].hull().size()) <= max_staged_span<T>;
}

/// Whether small cubes go a segment of one channel at a time.
template <class T>
bool in_segments(const Signals<T>& signals) {
  constexpr int min_interleaved_channels = 4;
  constexpr int min_segment = 128;
  return signals.length() >= min_segment &&
         !(signals.interleaved() && signals.channels() >= min_interleaved_channels);
}

/// The place in row_outputs that leaves the busiest multiprocessor with the least work, where
/// `parts_for(threads)` gives the parts for that many threads to a channel.
template <class T, class PartsFor>
int choose_row_outputs(const DeviceLimits& limits, const Signals<T>& signals,
                       const PartsFor& parts_for) {
  if (signals.y.size() <= max_few_outputs) return 0;
  constexpr int overhead = 3;  // a warp's loads of coefficients and its branches, as outputs
  const auto work = [&](int outputs) {
    const Index warps = channel_threads(limits, signals.length(), outputs) / limits.lanes;
    const Index team_warps = smaller<Index>(warps, max_team_size / limits.lanes);
    const Index parts = parts_for(limits.lanes * warps);
    const Index teams = signals.channels() * ceil_div(warps, team_warps) * parts;
    const Index busiest = ceil_div(teams, limits.multiprocessors) * team_warps;
    return static_cast<double>(busiest * (outputs + overhead)) / static_cast<double>(parts);
  };
  constexpr auto choices = row_outputs<T>();
  return static_cast<int>(std::ranges::min_element(choices, {}, work) - choices.begin());
}

}  // namespace

template <class T>
Index workspace_size(const SeriesLayout& series, const Machine& machine) {
  if (!machine.gpu) return machine.threads * host_window_size<T>(series);
  const bool splits = series.method != Method::unrolled && series.blocks >= min_blocks_to_split;
  return splits ? 2 * Index{machine.gpu->resident_threads()} : 0;
}

template <class T>
Choice choose_kernel(const SeriesLayout& series, const Signals<T>& signals, Index workspace,
                     const Machine& machine) {
  if (!machine.gpu) {
    constexpr int min_vector_outputs = 4;
    const bool in_vectors = can_stage<T>(series) && signals.y.size() >= min_vector_outputs;
    return {in_vectors ? Kernel::host_rows : Kernel::plain};
  }
  if (series.method == Method::unrolled)
    return {in_segments(signals) ? Kernel::device_unrolled : Kernel::device_across_channels};

  const DeviceLimits& limits = *machine.gpu;
  const Index length = signals.length();
  // Enough parts to give each multiprocessor 512 threads, where a channel takes `threads` for each.
  const auto parts_for = [&](Index threads) {
    Index most_blocks = 0;
    for (const TermLayout& term : series.terms)
      most_blocks = larger<Index>(most_blocks, term.blocks);
    return larger<Index>(std::min({limits.resident_threads(512) / (signals.channels() * threads),
                                   workspace / signals.y.size(), most_blocks}),
                         1);
  };
  if (series.method == Method::tiles)
    return {Kernel::device_tiles, parts_for(channel_threads(limits, length, 1))};
  if (!can_stage<T>(series) || length < min_row_length) return {Kernel::plain, parts_for(length)};
  const int choice = choose_row_outputs(limits, signals, parts_for);
  return {Kernel::device_rows, parts_for(channel_threads(limits, length, row_outputs<T>()[choice])),
          choice};
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, workspace_size)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, choose_kernel)

}  // namespace karyon::detail::volterra_kernels
