// The GPU histogram for many bins: sort each tile by group, size the groups, and count each.
#include "histogram/device/batch.hpp"
#include "histogram/kernels.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// A team of this size holds a tile's cells in its registers, and scans four counters a thread.
constexpr int group_team = 512;
constexpr int counters_per_thread = 4;
constexpr int group_counters = group_team * counters_per_thread;

using Keys = Packet<std::uint16_t>;
using Counters = Packet<int, counters_per_thread>;

template <class Kind, Specialisation For>
struct SortTiles {
  using Layout = Groups<Kind>;
  static constexpr int per_thread = Layout::tile_size / group_team;
  static constexpr int step = group_team * batch_packet;
  static constexpr Cell near_cells = 128;
  static_assert(Layout::max_groups + 1 <= group_counters && Layout::key_packet == Keys::count);

  struct Scratch {
    Keys keys[Layout::tile_size / Keys::count];
    Counters counters[group_team];
    int scan[group_team / 32];
    std::uint32_t nearby[near_cells];
    Cell picked;
    int far_threads;
    int kept;
  };

  Points points;
  Totals<Kind> totals;
  Layout groups;
  /// Each group has 2^spread_bits counters, so that the threads of a warp seldom meet at one.
  int spread_bits;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int rank = team.team_rank();
    const int tile = team.league_rank();
    int* counters = scratch.counters[0].value;
    scratch.counters[rank] = {};
    for (int group = rank; tile == 0 && group < groups.groups; group += group_team) {
      groups.sizes[group] = 0;
    }

    // Only floats leave the registers to read a thread's whole share at once.
    using Part = Batch<For == Specialisation::uniform_floats ? 4 : 2>;
    const int first = tile * Layout::tile_size - head_start(points.column[0], 0);
    Cell cells[per_thread];
    KARYON_UNROLL
    for (int k = 0; k < per_thread; k += Part::size) {
      const Part part(0, first + k * group_team + rank * batch_packet, step, points.size);
      find_cells<For>(points, part, cells + k);
    }
    if constexpr (!Kind::weighted) {
      if (count_if_near(team, scratch, cells)) return record_starts(counters, rank, tile);
    } else {
      team.team_barrier();
    }

    // What this sweep leaves out is sorted last, into a group that is not kept.
    const Cell left_out = groups.groups * Layout::group_cells;
    const int spread = 1 << spread_bits;
    int* const own_counters = counters + rank % spread;
    const auto count = [&](Cell cell) {
      return scratch_add(own_counters + cell / Layout::group_cells * spread, 1);
    };
    KARYON_UNROLL
    for (Cell& cell : cells) {
      cell = smaller(cell - groups.first_cell, left_out);
      count(cell);
    }
    team.team_barrier();

    const int kept = scan(team, scratch);
    auto* const by_place = reinterpret_cast<std::uint16_t*>(scratch.keys);
    int places[per_thread];
    KARYON_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      places[k] = count(cells[k]);
      by_place[places[k]] = cells[k] % Layout::group_cells;
    }
    team.team_barrier();
    record_starts(counters, rank, tile);
    auto* sorted = reinterpret_cast<Keys*>(groups.keys + Index{tile} * Layout::tile_size);
    for (int i = rank; i * Keys::count < kept; i += group_team) sorted[i] = scratch.keys[i];
    if constexpr (Kind::weighted) gather_weights(team, by_place, places, kept, first);
  }

  /// A tile of equal, sorted or smooth samples has all its cells near one that is picked from it.
  /// Such a tile is counted at once, and needs no sorting. Returns whether it was.
  KOKKOS_FORCEINLINE_FUNCTION bool count_if_near(const Team& team, Scratch& scratch,
                                                 const Cell* cells) const {
    const Cell rank = team.team_rank();
    if (rank < near_cells) scratch.nearby[rank] = 0;
    if (rank == 0) {
      scratch.picked = cells[per_thread / 2];
      scratch.far_threads = 0;
    }
    team.team_barrier();
    const Cell lowest = scratch.picked - near_cells / 2;
    Cell distances = 0;
    KARYON_UNROLL
    for (int k = 0; k < per_thread; ++k) distances |= cells[k] - lowest;
    if (distances >= near_cells) scratch_add(&scratch.far_threads, 1);
    team.team_barrier();
    if (scratch.far_threads > 0) return false;

    KARYON_UNROLL
    for (int k = 0; k < per_thread; ++k) scratch_add(scratch.nearby + (cells[k] - lowest), 1);
    team.team_barrier();
    if (rank < near_cells && lowest + rank - groups.first_cell < groups.cells) {
      merge(Merge::atomic_add, {{scratch.nearby[rank]}}, totals, 0, lowest + rank);
    }
    return true;
  }

  /// Sorts the samples' numbers in place of the keys, because scattered writes would be far slower.
  KOKKOS_FORCEINLINE_FUNCTION void gather_weights(const Team& team, std::uint16_t* by_place,
                                                  const int* places, int kept, int first) const {
    const int rank = team.team_rank();
    team.team_barrier();
    KARYON_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      by_place[places[k]] = k / batch_packet * step + rank * batch_packet + k % batch_packet;
    }
    team.team_barrier();
    double* sorted = groups.weights + Index{team.league_rank()} * Layout::tile_size;
    KARYON_UNROLL_BY(4)
    for (int i = rank; i < kept; i += group_team) sorted[i] = points.weight(first + by_place[i]);
  }

  /// Turns each counter into the place of its first key. Returns the number of keys to keep.
  KOKKOS_FORCEINLINE_FUNCTION int scan(const Team& team, Scratch& scratch) const {
    const int rank = team.team_rank();
    const Counters counts = scratch.counters[rank];
    Counters places{};
    for (int i = 1; i < Counters::count; ++i)
      places.value[i] = places.value[i - 1] + counts.value[i - 1];
    constexpr int last = Counters::count - 1;
    const int before =
        team_sum_before<group_team>(team, places.value[last] + counts.value[last], scratch.scan);
    for (int& place : places.value) place += before;
    scratch.counters[rank] = places;

    const int* counters = scratch.counters[0].value;
    const int left_out = groups.groups << spread_bits;
    if (rank == left_out / Counters::count) scratch.kept = counters[left_out];
    team.team_barrier();
    return scratch.kept;
  }

  /// Once the keys are placed, the last counter of each group is where the next group starts.
  KOKKOS_FORCEINLINE_FUNCTION void record_starts(const int* counters, int rank, int tile) const {
    KARYON_NO_UNROLL
    for (int group = rank; group <= groups.groups; group += group_team) {
      groups.starts_in(tile)[group] = group == 0 ? 0 : counters[(group << spread_bits) - 1];
    }
  }
};

template <class Kind>
struct SizeGroups {
  Groups<Kind> groups;
  int slices;

  KOKKOS_FUNCTION void operator()(Index index) const {
    auto slice = static_cast<int>(index);
    const int group = pop_digit(slice, groups.groups);
    std::uint64_t size = 0;
    KARYON_UNROLL_BY(8)
    for (int tile = slice; tile < groups.tiles; tile += slices) {
      const std::uint16_t* start = groups.starts_in(tile) + group;
      const std::uint64_t samples = start[1] - start[0];
      size += samples << 32 | (samples > 0 ? 1 : 0);
    }
    if (size > 0) Kokkos::atomic_add(groups.sizes + group, size);
  }
};

/// A group of many samples is split between teams, each of which takes every so many tiles.
template <class Kind>
struct CountGroups {
  using Layout = Groups<Kind>;

  struct Scratch {
    Tally<Kind> tallies[Layout::group_cells + 1];
    int scan[group_team / 32];
    int group;
    int part;
  };

  Totals<Kind> totals;
  Layout groups;
  int part_size;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int rank = team.team_rank();
    find_task(team, scratch);
    const int group = scratch.group;
    if (group < 0) return;
    for (Cell i = rank; i < Layout::group_cells; i += group_team) scratch.tallies[i] = {};
    team.team_barrier();

    // Enough neighbouring threads share a tile to read its part of the group in a step or two.
    const auto tiles_with_any = static_cast<int>(groups.sizes[group] & 0xffffffff);
    int lanes = 1;
    while (lanes < 32 && lanes * 2 * Keys::count <= samples_in(group) / tiles_with_any) lanes *= 2;
    const int parts = parts_of(group);
    for (int tile = scratch.part + rank / lanes * parts; tile < groups.tiles;
         tile += group_team / lanes * parts) {
      count_tile(scratch.tallies, tile, group, rank % lanes, lanes);
    }
    team.team_barrier();

    const Cell first_cell = groups.first_cell + group * Layout::group_cells;
    for (Cell i = rank; i < groups.cells_in(group); i += group_team) {
      merge(Merge::atomic_add, scratch.tallies[i], totals, 0, first_cell + i);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int samples_in(int group) const {
    return static_cast<int>(groups.sizes[group] >> 32);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int parts_of(int group) const {
    return group < groups.groups ? ceil_div(samples_in(group), part_size) : 0;
  }

  /// The teams take the groups' parts in order. One that is left over gets the group -1.
  KOKKOS_FORCEINLINE_FUNCTION void find_task(const Team& team, Scratch& scratch) const {
    const int first_group = team.team_rank() * counters_per_thread;
    if (first_group == 0) scratch.group = -1;
    int sum = 0;
    for (int i = 0; i < counters_per_thread; ++i) sum += parts_of(first_group + i);
    int part = team.league_rank() - team_sum_before<group_team>(team, sum, scratch.scan);
    if (part >= 0 && part < sum) {
      int group = first_group;
      for (; part >= parts_of(group); ++group) part -= parts_of(group);
      scratch.group = group;
      scratch.part = part;
    }
    team.team_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_tile(Tally<Kind>* tallies, int tile, int group, int lane,
                                              int lanes) const {
    const int begin = groups.starts_in(tile)[group];
    const int end = groups.starts_in(tile)[group + 1];
    if (begin == end) return;
    const Index tile_start = Index{tile} * Layout::tile_size;
    KARYON_NO_UNROLL
    for (int first = (begin / Keys::count + lane) * Keys::count; first < end;
         first += lanes * Keys::count) {
      const Keys keys = *reinterpret_cast<const Keys*>(groups.keys + tile_start + first);
      KARYON_UNROLL
      for (int k = 0; k < Keys::count; ++k) {
        const bool ours =
            static_cast<unsigned>(first + k - begin) < static_cast<unsigned>(end - begin);
        if constexpr (!Kind::weighted) {  // a spare counter is cheaper than a branch
          scratch_add(tallies[ours ? keys.value[k] : Layout::group_cells].value, 1);
        } else if (ours) {
          const double weight = groups.weights[tile_start + first + k];
          scratch_add(&tallies[keys.value[k]].value[0], weight);
          scratch_add(&tallies[keys.value[k]].value[1], weight * weight);
        }
      }
    }
  }
};

}  // namespace

template <class Kind>
void count_groups_on_device(Executor exec, const Problem<Kind>& problem,
                            const Groups<Kind>& groups) {
  const DeviceLimits limits = device_limits(exec);
  int spread_bits = 0;
  while (spread_bits < 5 && (groups.groups + 1) << (spread_bits + 1) <= group_counters)
    ++spread_bits;
  with_specialisation(problem.points, [&](auto kind) {
    using Sort = SortTiles<Kind, kind()>;
    for_each_team<group_team, 2>(exec, "karyon::histogram::sort_tiles",
                                 {groups.tiles, group_team, sizeof(typename Sort::Scratch)},
                                 Sort{problem.points, problem.totals, groups, spread_bits});
  });

  const int slices =
      smaller(ceil_div(groups.tiles, 32), ceil_div(limits.resident_threads(), groups.groups));
  for_each_device_index(exec, "karyon::histogram::size_groups", Index{slices} * groups.groups,
                        SizeGroups<Kind>{groups, slices});

  // A part must repay the merging of its tallies.
  const int size = problem.points.size;
  const int part_size =
      larger<int>(size / limits.resident_teams(group_team, 4), 8 * groups.group_cells);
  using Count = CountGroups<Kind>;
  for_each_team<group_team, Kind::weighted ? 2 : 4>(
      exec, "karyon::histogram::count_groups",
      {size / part_size + groups.groups, group_team, sizeof(typename Count::Scratch)},
      Count{problem.totals, groups, part_size});
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_groups_on_device)

}  // namespace karyon::detail::histogram_kernels
