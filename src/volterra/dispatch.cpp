// The choice of kernel for the signals of one call, and of how far to split the series.
#include "volterra/dispatch.hpp"

#include <algorithm>

#include "backend/packets.hpp"

namespace karyon::detail::volterra_kernels {

namespace {

/// With fewer, a thread's whole sum is quicker than the launch that would add the parts.
constexpr int min_blocks_to_split = 8;

/// Where a channel fills less of its threads' outputs, a thread for each output is quicker.
constexpr int max_row_waste = 12;

/// Up to here, a call waits for its slowest thread, and not for the sum of all.
constexpr int max_few_outputs = 1 << 14;

/// Whether small cubes go a segment at a time. A team needs whole sectors of interleaved channels.
template <class T>
bool in_segments(const SeriesLayout& series, const Signals<T>& signals,
                 const DeviceLimits& limits) {
  const ChannelScratch each = scratch_for_cubes<T>(series);
  const TeamDeal deal(limits, signals, each);
  const Index side_by_side =
      signals.interleaved() ? smaller<Index>(signals.channels(), sector_bytes / sizeof(T)) : 1;
  const bool fills = signals.length() >= smaller(deal.threads * each.outputs / 3, 128);
  return fills && 2 * deal.channels >= side_by_side;
}

/// The place in row_outputs that leaves the busiest multiprocessor with the least work, where
/// `parts_for(threads)` gives the parts for that many threads to a channel.
template <class T, class PartsFor>
int choose_row_outputs(const SeriesLayout& series, const Signals<T>& signals,
                       const DeviceLimits& limits, const PartsFor& parts_for) {
  if (signals.y.size() <= max_few_outputs) return 0;
  constexpr int overhead = 3;  // a warp's loads of coefficients and its branches, as outputs
  const auto work = [&](int outputs) {
    const TeamDeal deal(limits, signals, scratch_for_rows<T>(series, outputs));
    const Index segments = ceil_div(signals.length(), deal.threads * outputs);
    const Index parts = parts_for(segments * deal.threads);
    const Index teams = ceil_div(signals.channels(), deal.channels) * segments * parts;
    const Index busiest = ceil_div(teams, limits.multiprocessors) * deal.team_size();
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
    return {signals.y.size() >= min_vector_outputs ? Kernel::host_rows : Kernel::plain};
  }
  const DeviceLimits& limits = *machine.gpu;
  if (series.method == Method::unrolled)
    return {in_segments(series, signals, limits) ? Kernel::device_unrolled
                                                 : Kernel::device_across_channels};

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
    return {Kernel::device_tiles, parts_for(round_up(length, limits.lanes))};
  const int choice = choose_row_outputs(series, signals, limits, parts_for);
  const int outputs = row_outputs<T>()[choice];
  const int threads = TeamDeal(limits, signals, scratch_for_rows<T>(series, outputs)).threads;
  const bool is_wasteful = threads * outputs > max_row_waste * length || length == 1;
  if (is_wasteful) return {Kernel::plain, parts_for(length)};
  return {Kernel::device_rows, parts_for(round_up(ceil_div(length, outputs), threads)), choice};
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, workspace_size)
KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, choose_kernel)

}  // namespace karyon::detail::volterra_kernels
