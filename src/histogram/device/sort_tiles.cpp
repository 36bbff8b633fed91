// The first level of the GPU histogram for many bins: each team sorts a tile by group.
#include "histogram/device/cells.hpp"
#include "histogram/device/group_teams.hpp"
#include "histogram/device/scan.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

using Counters = Packet<int, counters_per_thread>;

template <class Weight, Specialisation For>
struct SortTiles {
  static constexpr bool weighted = !std::is_void_v<Weight>;
  static constexpr Cell group_cells = device_group_cells<Weight>;
  static constexpr int per_thread = Groups::tile_size / group_team;
  static constexpr int step = group_team * batch_packet;
  static constexpr Cell near_cells = 128;
  // Only floats leave the registers to read a thread's whole share at once.
  using Part = BatchFor<For, For == Specialisation::one_uniform_float ? 4 : 2>;

  struct Scratch {
    Keys keys[(weighted ? 2 : 1) * Groups::tile_size / Keys::count];  ///< and then the weights
    Counters counters[group_team];
    int scan[group_team / 32];
    std::uint32_t nearby[near_cells];
    Cell picked;
    int far_threads;
    int kept;
  };

  Points points;
  Totals totals;
  Groups groups;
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
      groups.tile_spans[2 * group] = groups.tiles;
      groups.tile_spans[2 * group + 1] = 0;
    }

    const int first = tile * Groups::tile_size - head_start(points);
    if constexpr (weighted) Lookahead(points, rank, per_thread).fetch(larger(first, 0));
    Cell cells[per_thread];
    KARYON_UNROLL
    for (int k = 0; k < per_thread; k += Part::size) {
      find_cells<For>(points, Part(points, first + k * group_team + rank * batch_packet, step),
                      cells + k);
    }
    if constexpr (weighted) {
      team.team_barrier();
    } else if (count_if_near(team, scratch, cells)) {
      return record_starts(counters, rank, tile);
    }

    // What this sweep leaves out is sorted last, into a group that is not kept.
    const Cell left_out = groups.groups * group_cells;
    const int spread = 1 << spread_bits;
    int* const own_counters = counters + rank % spread;
    const auto count = [&](Cell cell) {
      return scratch_add(own_counters + cell / group_cells * spread, 1);
    };
    KARYON_UNROLL
    for (Cell& cell : cells) {
      cell = cell - groups.first_cell < groups.cells ? cell - groups.first_cell : left_out;
      count(cell);
    }
    team.team_barrier();

    const int kept = scan(team, scratch);
    auto* const by_place = reinterpret_cast<std::uint16_t*>(scratch.keys);
    int places[per_thread];
    KARYON_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      places[k] = count(cells[k]);
      by_place[places[k]] = cells[k] % group_cells;
    }
    team.team_barrier();
    record_starts(counters, rank, tile);
    auto* sorted = reinterpret_cast<Keys*>(groups.keys + Index{tile} * Groups::tile_size);
    for (int i = rank; i * Keys::count < kept; i += group_team) sorted[i] = scratch.keys[i];
    if constexpr (weighted) sort_entries(team, scratch, places, kept, first);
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
      merge(Merge::atomic_add, {scratch.nearby[rank]}, totals, 0, lowest + rank);
    }
    return true;
  }

  /// Through scratch, because scattered writes to memory would be far slower.
  KOKKOS_FORCEINLINE_FUNCTION void sort_entries(const Team& team, Scratch& scratch,
                                                const int* places, int kept, int first) const {
    using Words = Packet<std::uint32_t>;
    const int rank = team.team_rank();
    auto* const by_place = reinterpret_cast<std::uint32_t*>(scratch.keys);
    KARYON_NO_UNROLL
    for (int plane = 0; plane < groups.entry_bytes / 4; ++plane) {
      team.team_barrier();
      KARYON_UNROLL
      for (int k = 0; k < per_thread; k += Part::size) {
        const Part part(points, first + k * group_team + rank * batch_packet, step);
        read_plane(part, plane, [&](int i, auto number) {
          by_place[places[k + i]] = static_cast<std::uint32_t>(
              bits_of(static_cast<Weight>(number)) >> 32 * (plane % weight_words<Weight>));
        });
      }
      team.team_barrier();
      auto* const sorted = reinterpret_cast<Words*>(groups.entry_plane<std::uint32_t>(plane) +
                                                    Index{team.league_rank()} * Groups::tile_size);
      for (int i = rank; i * Words::count < round_up(kept, Keys::count); i += group_team)
        sorted[i] = reinterpret_cast<const Words*>(by_place)[i];
    }
  }

  /// A profile's numbers travel as doubles, and its values are the last.
  template <class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read_plane(const Part& part, int plane, const Take& take) const {
    if constexpr (std::is_same_v<Weight, double>) {
      const bool values =
          points.column[Operands::values].is_given() && 4 * plane + 8 >= groups.entry_bytes;
      read_any_type(part, points.column[values ? Operands::values : Operands::weights], take);
    } else {
      part.template read<Weight>(points.column[Operands::weights], take);
    }
  }

  /// Turns each counter into the place of its first key. Returns the number of keys to keep.
  KOKKOS_FORCEINLINE_FUNCTION int scan(const Team& team, Scratch& scratch) const {
    const int rank = team.team_rank();
    scan_counters<group_team>(team, scratch.counters[rank], scratch.scan);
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

}  // namespace

void sort_tiles_on_device(Executor exec, const Problem& problem, const Groups& groups) {
  int spread_bits = 0;
  while (spread_bits < 5 && (groups.groups + 1) << (spread_bits + 1) <= group_counters)
    ++spread_bits;
  with_weight_type(groups, [&]<class Weight>(std::type_identity<Weight>) {
    const auto launch = [&](auto kind) {
      using Sort = SortTiles<Weight, kind()>;
      for_each_team<group_team, 2>(exec, "karyon::histogram::sort_tiles",
                                   {groups.tiles, group_team, sizeof(typename Sort::Scratch)},
                                   Sort{problem.points, problem.totals, groups, spread_bits});
    };

    if constexpr (std::is_same_v<Weight, double>) {
      with_specialisation<Specialisation::general>(problem.points, launch);
    } else {
      with_specialisation<Specialisation::one_uniform_float, Specialisation::uniform_floats,
                          Specialisation::general>(problem.points, launch);
    }
  });
}

}  // namespace karyon::detail::histogram_kernels
