// The host histogram for many bins: threads sort tiles by group, and then each counts whole groups.
#include <algorithm>
#include <numeric>

#include "histogram/host/cells.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class Kind>
void sort_tile(const Points& points, const Groups<Kind> groups, int tile) {
  using Layout = Groups<Kind>;
  const Index tile_start = Index{tile} * Layout::tile_size;
  const auto size =
      static_cast<int>(std::clamp<Index>(points.size - tile_start, 0, Layout::tile_size));
  alignas(64) Cell cells[Layout::tile_size];
  std::uint16_t* const keys = groups.keys + tile_start;
  for (int first = 0; first < size; first += chunk_size) {
    // The keys will be written out of order, which no hardware foresees.
    for (int i = first; i < smaller(first + chunk_size, size); i += 32)
      __builtin_prefetch(keys + i, 1);
    find_cells(points, 0, tile_start + first, smaller(chunk_size, size - first), cells + first);
  }
  // What this sweep leaves out is sorted last, into a group that nobody counts.
  const Cell left_out = groups.groups * Layout::group_cells;
  for (int i = 0; i < size; ++i) {
    const Cell cell = cells[i] - groups.first_cell;
    cells[i] = cell < groups.cells ? cell : left_out;
  }
  std::uint16_t places[Layout::max_groups + 1];
  std::fill_n(places, groups.groups + 1, 0);
  for (int i = 0; i < size; ++i) ++places[cells[i] >> Layout::key_bits];
  std::exclusive_scan(places, places + groups.groups + 1, places, std::uint16_t{0});
  std::copy_n(places, groups.groups + 1, groups.starts_in(tile));

  for (int i = 0; i < size; ++i) {
    const int place = places[cells[i] >> Layout::key_bits]++;
    keys[place] = cells[i] % Layout::group_cells;
    if constexpr (Kind::weighted)
      groups.weights[tile_start + place] = points.weight(tile_start + i);
  }
}

template <class Kind>
void count_group(const Totals<Kind>& totals, const Groups<Kind> groups, int group) {
  using Layout = Groups<Kind>;
  constexpr int tiles_ahead = 8;  // no hardware foresees where the group lies in the next tiles
  Tally<Kind> tallies[Layout::group_cells] = {};
  const auto start_of = [&](int tile, int of_group) {
    return Index{tile} * Layout::tile_size + groups.starts_in(tile)[of_group];
  };
  for (int tile = 0; tile < groups.tiles; ++tile) {
    if (tile + tiles_ahead < groups.tiles) {
      const Index soon = start_of(tile + tiles_ahead, group);
      const Index end = smaller(start_of(tile + tiles_ahead, group + 1), soon + 512);
      for (Index i = soon; i < end; i += 32) __builtin_prefetch(groups.keys + i);
    }
    const Index end = start_of(tile, group + 1);
    for (Index i = start_of(tile, group); i < end; ++i) {
      tallies[groups.keys[i]] += Tally<Kind>::of(Kind::weighted ? groups.weights[i] : 0);
    }
  }
  const Cell first_cell = groups.first_cell + group * Layout::group_cells;
  for (Cell i = 0; i < groups.cells_in(group); ++i) tallies[i].add_to(totals, 0, first_cell + i);
}

}  // namespace

template <class Kind>
void count_groups_on_host(Executor exec, const Problem<Kind>& problem, const Groups<Kind>& groups) {
  const int sorters = worker_count(exec, groups.tiles, 2);
  for_each_worker(exec, "karyon::histogram::sort_tiles", groups.tiles, sorters,
                  [&](WorkerRange own) {
                    for (Index tile = own.begin; tile < own.end; ++tile) {
                      sort_tile(problem.points, groups, static_cast<int>(tile));
                    }
                  });
  // Neighbouring groups are about equally full, so the threads take them in turn.
  const int counters = worker_count(exec, groups.groups);
  for_each_worker(exec, "karyon::histogram::count_groups", counters, counters,
                  [&](WorkerRange own) {
                    for (int group = own.worker; group < groups.groups; group += counters) {
                      count_group(problem.totals, groups, group);
                    }
                  });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_groups_on_host)

}  // namespace karyon::detail::histogram_kernels
