// The second level of the GPU histogram for many bins: size the groups, and count each in scratch.
#include "histogram/device/group_parts.hpp"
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
    int first = groups.tiles;
    int last = 0;
    KARYON_UNROLL_BY(8)
    for (int tile = slice; tile < groups.tiles; tile += slices) {
      const std::uint16_t* start = groups.starts_in(tile) + group;
      const std::uint64_t samples = start[1] - start[0];
      size += samples << 32 | (samples > 0 ? 1 : 0);
      first = samples > 0 ? smaller(first, tile) : first;
      last = samples > 0 ? tile : last;
    }
    if (size == 0) return;
    Kokkos::atomic_add(groups.sizes + group, size);
    int* const span = groups.tile_spans + 2 * group;
    Kokkos::atomic_min(span, first);
    Kokkos::atomic_max(span + 1, last);
  }
};

template <class Weight>
struct CountGroups {
  static constexpr bool weighted = !std::is_void_v<Weight>;
  static constexpr Cell group_cells = device_group_cells<Weight>;

  struct Scratch {
    /// A WeightTable, or else a counter for each cell and a spare one.
    std::uint32_t words[weighted ? (group_cells + TableTeams::slot_block) *
                                       TableTeams::slot_words(4 * weight_words<Weight>)
                                 : group_cells + 1];
    int scan[group_team / 32];
    GroupTask task;
  };
  using Reader = GroupReader<group_team, Keys::count>;

  Totals totals;
  GroupParts groups;
  const Coverage* surveyed;
  Spilling spilling;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    groups.find_task<group_team>(team, scratch.task, scratch.scan);
    if (scratch.task.group < 0) return;
    const Cell first_cell = groups.first_cell + scratch.task.group * group_cells;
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
    Reader reader(groups, scratch.task, rank);
    reader.for_each([&] {
      Cell keys[Keys::count];
      reader.read_keys(group_cells, keys);
      KARYON_UNROLL
      for (const Cell key : keys) scratch_add(scratch.words + key, 1);
    });
    team.team_barrier();
    for (Cell i = rank; i < groups.cells_in(scratch.task.group); i += group_team)
      merge(Merge::atomic_add, {scratch.words[i]}, totals, 0, first_cell + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void weigh(const Team& team, Scratch& scratch,
                                         Cell first_cell) const {
    const int rank = team.team_rank();
    const Coverage coverage{first_cell, group_cells, 1, 1, surveyed->lowest_exponent};
    const WeightTable<Weight> table(scratch.words, coverage, 0, group_cells, totals, spilling);
    table.clear(rank, group_team);
    team.team_barrier();
    Reader reader(groups, scratch.task, rank);
    reader.for_each([&] {
      Cell cells[Keys::count];
      Weight weights[Keys::count];
      reader.read_keys(no_cell - first_cell, cells);
      read_entries<Weight, Keys::count>(groups, 0, reader.place(), [&](int k, Weight weight) {
        cells[k] += first_cell;
        weights[k] = weight;
      });
      table.add(rank, cells, weights);
    });
    team.team_barrier();
    table.deliver(rank, group_team);
  }
};

}  // namespace

GroupParts split_groups(Executor exec, const Groups& groups, int samples, int teams_at_once) {
  const int slices = smaller(ceil_div(groups.tiles, 32),
                             ceil_div(device_limits(exec).resident_threads(), groups.groups));
  for_each_device_index(exec, "karyon::histogram::size_groups", Index{slices} * groups.groups,
                        SizeGroups{groups, slices});
  // A part must repay the merging of its tallies.
  const int part_size = larger<int>(samples / teams_at_once, 8 * groups.group_cells());
  return {groups, part_size, samples / part_size + groups.groups};
}

void count_groups_on_device(Executor exec, const Problem& problem, const Groups& groups,
                            const Coverage* surveyed, bool exact) {
  const GroupParts parts = split_groups(exec, groups, problem.points.size,
                                        device_limits(exec).resident_teams(group_team, 4));
  with_weight_type(groups, [&]<class Weight>(std::type_identity<Weight>) {
    using Count = CountGroups<Weight>;
    for_each_team<group_team, Count::weighted ? 2 : 4>(
        exec, "karyon::histogram::count_groups",
        {parts.most_parts, group_team, sizeof(typename Count::Scratch)},
        Count{problem.totals, parts, surveyed, {exact}});
  });
}

}  // namespace karyon::detail::histogram_kernels
