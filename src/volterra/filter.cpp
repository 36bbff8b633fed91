// The choice of kernel for the signals of one call, and of how far to split the series.
#include <algorithm>

#include "support/has_device.hpp"
#include "support/workspace.hpp"
#include "volterra/storage.hpp"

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
bool can_stage(const Packed<T>& series) {
  return larger(series.nests[2].hull().size(), series.nests[3].hull().size()) <= max_staged_span<T>;
}

/// Whether small cubes go a stretch of one channel at a time.
template <class T>
bool in_stretches(const Signals<T>& signals) {
  constexpr int min_interleaved_channels = 4;
  constexpr int min_stretch = 128;
  return signals.length() >= min_stretch &&
         !(signals.interleaved() && signals.channels() >= min_interleaved_channels);
}

/// Enough parts to give each multiprocessor 512 threads, where a channel takes `part_threads` for
/// each.
template <class T>
Sums<T> split(Executor exec, const Packed<T>& series, Strided<T, 2> y, std::span<T> partial_sums,
              Index part_threads) {
  const Index threads = y.extent[0] * part_threads;
  Index most_blocks = 0;
  for (const Nest& nest : series.nests) most_blocks = larger<Index>(most_blocks, nest.blocks);
  const Index parts = std::min({device_limits(exec).resident_threads(512) / threads,
                                std::ssize(partial_sums) / y.size(), most_blocks});
  if (parts <= 1) return whole_sums(y);
  return {partial_sums.data(), {parts, y.extent[0], y.extent[1]}, {y.size(), y.extent[1], 1}};
}

/// The place in row_outputs that leaves the busiest multiprocessor with the least work, where
/// `split_for(threads)` gives the sums for that many threads to a channel.
template <class T, class Split>
int choose_row_outputs(const DeviceLimits& limits, const Signals<T>& signals,
                       const Split& split_for) {
  if (signals.y.size() <= max_few_outputs) return 0;
  constexpr int overhead = 3;  // a warp's loads of coefficients and its branches, as outputs
  const auto work = [&](int outputs) {
    const Index warps = channel_threads(limits, signals.length(), outputs) / limits.lanes;
    const Index team_warps = smaller<Index>(warps, max_team_size / limits.lanes);
    const Index parts = split_for(limits.lanes * warps).extent[0];
    const Index teams = signals.channels() * ceil_div(warps, team_warps) * parts;
    const Index busiest = ceil_div(teams, limits.multiprocessors) * team_warps;
    return static_cast<double>(busiest * (outputs + overhead)) / static_cast<double>(parts);
  };
  constexpr auto choices = row_outputs<T>();
  return static_cast<int>(std::ranges::min_element(choices, {}, work) - choices.begin());
}

template <class T>
void filter_on_device(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                      std::span<T> partial_sums) {
  if constexpr (std::is_floating_point_v<T>) {
    if (series.method == Method::unrolled) {
      if (in_stretches(signals)) return filter_unrolled(exec, series, signals);
      return filter_across_channels(exec, series, signals);
    }
  }
  const DeviceLimits limits = device_limits(exec);
  const Index length = signals.length();
  const auto split_for = [&](Index threads) {
    return split(exec, series, signals.y, partial_sums, threads);
  };
  Sums<T> sums{};
  if (series.method == Method::tiles) {
    sums = split_for(channel_threads(limits, length, 1));
    if constexpr (std::is_same_v<T, double>) filter_tiles(exec, series, signals, sums);
  } else if (can_stage(series) && length >= min_row_length) {
    const int choice = choose_row_outputs(limits, signals, split_for);
    sums = split_for(channel_threads(limits, length, row_outputs<T>()[choice]));
    filter_rows_on_device(exec, series, signals, sums, choice);
  } else {
    sums = split_for(length);
    filter_plainly(exec, series, signals, sums);
  }
  if (sums.extent[0] > 1) add_parts(exec, sums, signals.y);
}

}  // namespace

template <class T>
Index workspace_size(Executor exec, const Outline& outline) {
  if (!on_device(exec)) return concurrency(exec) * host_window_size<T>(outline);
  const bool splits = outline.method != Method::unrolled && outline.blocks >= min_blocks_to_split;
  return splits ? 2 * Index{device_limits(exec).resident_threads()} : 0;
}

template <class T>
void filter(Executor exec, const Packed<T>& series, const Signals<T>& signals,
            std::span<T> workspace) {
  constexpr int min_vector_outputs = 4;
  if (on_device(exec)) {
    if constexpr (has_device) filter_on_device(exec, series, signals, workspace);
  } else if (can_stage(series) && signals.y.size() >= min_vector_outputs) {
    filter_rows_on_host(exec, series, signals, workspace);
  } else {
    filter_plainly(exec, series, signals, whole_sums(signals.y));
  }
}

template <class T>
void filter_once(Executor exec, const VolterraTerms<T>& terms, const Outline& outline,
                 const Signals<T>& signals) {
  if constexpr (has_device && std::is_floating_point_v<T>) {
    if (outline.method == Method::unrolled && in_stretches(signals))
      return filter_unrolled(exec, Packed<T>{outline, nullptr, nullptr}, signals, &terms);
  }
  const Storage<T> storage(exec, outline, 0);
  const Workspace<std::byte> memory(exec, "karyon::volterra::folded_series", storage.bytes());
  const Packed<T> series = storage.series(memory.data());
  write_table(exec, series, series.table);
  pack(exec, terms, series);
  filter(exec, series, signals, storage.workspace(memory.data()));
}

#define KARYON_INSTANTIATE(T)                                                        \
  template void filter(Executor, const Packed<T>&, const Signals<T>&, std::span<T>); \
  template Index workspace_size<T>(Executor, const Outline&);                        \
  template void filter_once(Executor, const VolterraTerms<T>&, const Outline&, const Signals<T>&);
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail::volterra_kernels
