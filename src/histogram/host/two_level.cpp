// The host histogram for many bins: threads sort tiles by group, and then each counts whole groups.
#include <algorithm>
#include <numeric>

#include "histogram/host/chunks.hpp"
#include "histogram/host/exact_sums.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class Kind>
constexpr GroupShape host_groups = GroupShape::on_host(Kind::numbers);

/// Not inlined, so that its buffers and those of find_cells are never on the stack together.
template <class Kind>
[[gnu::noinline]] void sort_by_group(const Points& points, const Groups groups, int tile,
                                     Cell* cells, int size) {
  constexpr GroupShape shape = host_groups<Kind>;
  const Index tile_start = Index{tile} * Groups::tile_size;
  std::uint16_t* const keys = groups.keys + tile_start;
  // What this sweep leaves out is sorted last, into a group that nobody counts.
  const Cell left_out = groups.groups * shape.group_cells();
  for (int i = 0; i < size; ++i) {
    const Cell cell = cells[i] - groups.first_cell;
    cells[i] = cell < groups.cells ? cell : left_out;
  }
  std::uint16_t places[Groups::max_groups + 1];
  std::fill_n(places, groups.groups + 1, 0);
  for (int i = 0; i < size; ++i) ++places[cells[i] >> shape.key_bits];
  std::exclusive_scan(places, places + groups.groups + 1, places, std::uint16_t{0});
  std::copy_n(places, groups.groups + 1, groups.starts_in(tile));

  for (int i = 0; i < size; ++i) {
    const int place = places[cells[i] >> shape.key_bits]++;
    keys[place] = cells[i] % shape.group_cells();
    if (Kind::numbers > 0) cells[i] = place;
  }
  for (int plane = 0; plane < Kind::numbers; ++plane) {
    double* const sorted = groups.entry_plane<double>(plane) + tile_start;
    for (int first = 0; first < size; first += chunk_size) {
      const int count = smaller(chunk_size, size - first);
      alignas(64) double room[chunk_size];
      const double* numbers =
          read_numbers(points, plane == 0 ? Operands::weights : Operands::values,
                       tile_start + first, count, room);
      for (int i = 0; i < count; ++i) sorted[cells[first + i]] = numbers[i];
    }
  }
}

template <class Kind>
void sort_tile(const Points& points, const Groups& groups, int tile) {
  const Index tile_start = Index{tile} * Groups::tile_size;
  const auto size =
      static_cast<int>(std::clamp<Index>(points.size - tile_start, 0, Groups::tile_size));
  alignas(64) Cell cells[Groups::tile_size];
  const std::uint16_t* const keys = groups.keys + tile_start;
  for (int first = 0; first < size; first += chunk_size) {
    // The keys will be written out of order, which no hardware foresees.
    for (int i = first; i < smaller(first + chunk_size, size); i += 32)
      __builtin_prefetch(keys + i, 1);
    find_cells(points, 0, tile_start + first, smaller(chunk_size, size - first), cells + first);
  }
  sort_by_group<Kind>(points, groups, tile, cells, size);
}

/// Calls `visit(keys, chunk)` for the samples of a group in each tile. The chunk has no cells.
template <class Kind, class Visit>
KARYON_INLINE void for_each_in_group(const Groups groups, int group, const Visit& visit) {
  constexpr int tiles_ahead = 8;  // no hardware foresees where the group lies in the next tiles
  const auto numbers = [&](int plane, int first) -> const double* {
    return plane < Kind::numbers ? groups.entry_plane<double>(plane) + first : nullptr;
  };
  const auto start_of = [&](int tile, int of_group) {
    return tile * Groups::tile_size + groups.starts_in(tile)[of_group];
  };
  for (int tile = 0; tile < groups.tiles; ++tile) {
    if (tile + tiles_ahead < groups.tiles) {
      const int soon = start_of(tile + tiles_ahead, group);
      const int end = smaller(start_of(tile + tiles_ahead, group + 1), soon + 512);
      for (int i = soon; i < end; i += 32) __builtin_prefetch(groups.keys + i);
      for (int i = soon; Kind::numbers > 0 && i < smaller(end, soon + 64); i += 8)
        __builtin_prefetch(numbers(0, i));
    }
    const int first = start_of(tile, group);
    visit(groups.keys + first,
          Chunk{start_of(tile, group + 1) - first, nullptr, numbers(0, first), numbers(1, first)});
  }
}

template <class Kind>
void count_group(const Totals totals, const Groups& groups, int group) {
  using Tally = typename Kind::Tally;
  constexpr Cell group_cells = host_groups<Kind>.group_cells();
  const Cell first_cell = groups.first_cell + group * group_cells;
  if constexpr (is_exact<Kind>) {
    for_each_in_group<Kind>(groups, group, [&](const std::uint16_t* keys, const Chunk run) {
      add_exactly(run.weights, run.count, [=](int i, int plane) {
        return Kind::plane(totals, plane, first_cell + keys[i]);
      });
    });
  } else {
    static_assert(group_cells * sizeof(Tally) <= max_stack_buffer_bytes);
    Tally tallies[group_cells] = {};
    for_each_in_group<Kind>(groups, group, [&](const std::uint16_t* keys, const Chunk run) {
      for (int i = 0; i < run.count; ++i) tallies[keys[i]].add(run.entry<Kind>(i));
    });
    for (Cell i = 0; i < groups.cells_in(group); ++i)
      Kind::template add<false>(totals, 0, first_cell + i, tallies[i]);
  }
}

}  // namespace

template <class Kind>
void count_groups_on_host(Executor exec, const Problem& problem, const Groups& groups) {
  const int sorters = worker_count(exec, groups.tiles, 2);
  for_each_worker(exec, "karyon::histogram::sort_tiles", groups.tiles, sorters,
                  [&](WorkerRange own) {
                    for (Index tile = own.begin; tile < own.end; ++tile) {
                      sort_tile<Kind>(problem.points, groups, static_cast<int>(tile));
                    }
                  });
  // Neighbouring groups are about equally full, so the threads take them in turn.
  const int counters = worker_count(exec, groups.groups);
  for_each_worker(exec, "karyon::histogram::count_groups", counters, counters,
                  [&](WorkerRange own) {
                    for (int group = own.worker; group < groups.groups; group += counters) {
                      count_group<Kind>(problem.totals, groups, group);
                    }
                  });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_groups_on_host)

}  // namespace karyon::detail::histogram_kernels
