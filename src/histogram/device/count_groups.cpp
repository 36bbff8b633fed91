// The second level of the GPU histogram for many bins: size the groups, and count each in scratch.
#include "histogram/device/group_teams.hpp"
#include "histogram/device/weight_table.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

struct SizeGroups {
  Groups groups;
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
template <class Weight>
struct CountGroups {
  static constexpr bool weighted = !std::is_void_v<Weight>;
  static constexpr Cell group_cells = device_group_cells<Weight>;

  struct Scratch {
    /// A WeightTable, or else a counter for each cell and a spare one.
    std::uint32_t
        words[weighted ? (group_cells + TableTeams::slot_block) * (3 + 2 * weight_words<Weight>)
                       : group_cells + 1];
    int scan[group_team / 32];
    int group;
    int part;
  };

  Totals totals;
  Groups groups;
  int part_size;
  const Coverage* surveyed;
  Spilling spilling;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    find_task(team, scratch);
    if (scratch.group < 0) return;
    const Cell first_cell = groups.first_cell + scratch.group * group_cells;
    if constexpr (weighted) {
      weigh(team, scratch, first_cell);
    } else {
      count(team, scratch, first_cell);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(const Team& team, Scratch& scratch,
                                         Cell first_cell) const {
    const int rank = team.team_rank();
    for (Cell i = rank; i < group_cells; i += group_team) scratch.words[i] = 0;
    team.team_barrier();
    for_each_packet(rank, scratch, group_cells,
                    [&](const Cell(&keys)[Keys::count], Index /*place*/) {
                      KARYON_UNROLL
                      for (const Cell key : keys) scratch_add(scratch.words + key, 1);
                    });
    team.team_barrier();
    for (Cell i = rank; i < groups.cells_in(scratch.group); i += group_team)
      merge(Merge::atomic_add, {scratch.words[i]}, totals, 0, first_cell + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void weigh(const Team& team, Scratch& scratch,
                                         Cell first_cell) const {
    using Words = Packet<std::uint32_t, Keys::count>;
    const int rank = team.team_rank();
    const Coverage coverage{first_cell, group_cells, 1, 1, surveyed->lowest_exponent};
    const WeightTable<Weight> table(scratch.words, coverage, 0, group_cells, totals, spilling);
    table.clear(rank, group_team);
    team.team_barrier();
    for_each_packet(
        rank, scratch, no_cell - first_cell, [&](Cell(&cells)[Keys::count], Index place) {
          Words planes[weight_words<Weight>];
          KARYON_UNROLL
          for (int plane = 0; plane < weight_words<Weight>; ++plane)
            planes[plane] =
                *reinterpret_cast<const Words*>(groups.entry_plane<std::uint32_t>(plane) + place);
          Weight weights[Keys::count];
          KARYON_UNROLL
          for (int k = 0; k < Keys::count; ++k) {
            const std::uint64_t bits =
                std::uint64_t{planes[weight_words<Weight> - 1].value[k]} << 32 | planes[0].value[k];
            weights[k] = same_bits<Weight>(static_cast<typename Format<Weight>::Bits>(bits));
            cells[k] += first_cell;
          }
          table.add(rank, cells, weights);
        });
    team.team_barrier();
    table.deliver(rank, group_team);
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

  /// Calls `visit(keys, place)` for this thread's share of the team's task. The keys of a packet
  /// that belong to other groups become `foreign`, which is cheaper than a branch.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_packet(int rank, const Scratch& scratch, Cell foreign,
                                                   const Visit& visit) const {
    const int group = scratch.group;
    // Enough neighbouring threads share a tile to read its part of the group in a step or two.
    const auto tiles_with_any = static_cast<int>(groups.sizes[group] & 0xffffffff);
    int lanes = 1;
    while (lanes < 32 && lanes * 2 * Keys::count <= samples_in(group) / tiles_with_any) lanes *= 2;
    const int parts = parts_of(group);
    for (int tile = scratch.part + rank / lanes * parts; tile < groups.tiles;
         tile += group_team / lanes * parts) {
      const int begin = groups.starts_in(tile)[group];
      const int end = groups.starts_in(tile)[group + 1];
      if (begin == end) continue;
      KARYON_NO_UNROLL
      for (int first = (begin / Keys::count + rank % lanes) * Keys::count; first < end;
           first += lanes * Keys::count) {
        const Index place = Index{tile} * Groups::tile_size + first;
        const Keys packet = *reinterpret_cast<const Keys*>(groups.keys + place);
        Cell keys[Keys::count];
        KARYON_UNROLL
        for (int k = 0; k < Keys::count; ++k) {
          const bool ours =
              static_cast<unsigned>(first + k - begin) < static_cast<unsigned>(end - begin);
          keys[k] = ours ? packet.value[k] : foreign;
        }
        visit(keys, place);
      }
    }
  }
};

}  // namespace

void count_groups_on_device(Executor exec, const Problem& problem, const Groups& groups,
                            const Coverage* surveyed, bool exact) {
  const DeviceLimits limits = device_limits(exec);
  const int slices =
      smaller(ceil_div(groups.tiles, 32), ceil_div(limits.resident_threads(), groups.groups));
  for_each_device_index(exec, "karyon::histogram::size_groups", Index{slices} * groups.groups,
                        SizeGroups{groups, slices});

  // A part must repay the merging of its tallies.
  const int size = problem.points.size;
  const int part_size =
      larger<int>(size / limits.resident_teams(group_team, 4), 8 * groups.group_cells());
  with_weight_type(groups, [&]<class Weight>(std::type_identity<Weight>) {
    using Count = CountGroups<Weight>;
    for_each_team<group_team, Count::weighted ? 2 : 4>(
        exec, "karyon::histogram::count_groups",
        {size / part_size + groups.groups, group_team, sizeof(typename Count::Scratch)},
        Count{problem.totals, groups, part_size, surveyed, {exact}});
  });
}

}  // namespace karyon::detail::histogram_kernels
