// The second level of the GPU profile for many bins.
#include "histogram/device/group_parts.hpp"
#include "histogram/device/sorted_sums.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <bool Weighted>
struct AverageGroups {
  using Sums = SortedSums<Averaging, Weighted>;
  using Reader = GroupReader<Sums::team_size, Sums::own_samples>;
  static constexpr Cell group_cells = device_group_cells<double>;
  static_assert(group_cells <= device_register_cells<Averaging>);

  struct Scratch {
    typename Sums::Scratch sums;
    GroupTask task;
    int fewest_packets;
    int most_packets;
  };

  Totals totals;
  GroupParts groups;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    if (team.team_rank() == 0) scratch.fewest_packets = scratch.most_packets = 0;
    groups.find_task<Sums::team_size>(team, scratch.task, scratch.sums.scan);
    if (scratch.task.group < 0) return;

    // Threads add in step, so all go on for as long as one has packets.
    Reader reader(groups, scratch.task, team.team_rank());
    int packets = 0;
    Reader(reader).for_each([&] { ++packets; });
    scratch_widen(&scratch.fewest_packets, &scratch.most_packets, packets, packets);
    Sums sums(team, scratch.sums, group_cells, 1);
    reader.advance();
    KARYON_NO_UNROLL
    for (int turn = 0; turn < scratch.most_packets; ++turn) {
      Cell keys[Sums::own_samples];
      KARYON_UNROLL
      for (Cell& key : keys) key = no_cell;
      if (turn < packets) reader.read_keys(no_cell, keys);
      const int place = turn < packets ? reader.place() : 0;
      if (reader.advance()) fetch_ahead(reader.place());
      sums.add(keys, [&](Operands::Role role, const auto& take) {
        read_entries<double, Sums::own_samples>(groups, first_plane_of(role), place, take);
      });
    }
    sums.deliver(totals, groups.first_cell + scratch.task.group * group_cells);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int first_plane_of(Operands::Role role) {
    return Weighted && role == Operands::values ? 2 : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(int place) const {
    prefetch_line(groups.keys + place);
    for (int plane = 0; plane < (Weighted ? 4 : 2); ++plane)
      prefetch_line(groups.entry_plane<std::uint32_t>(plane) + place);
  }
};

template <bool Weighted>
void launch_averaging(Executor exec, const Problem& problem, const Groups& groups) {
  using Average = AverageGroups<Weighted>;
  constexpr int team_size = Average::Sums::team_size;
  const GroupParts parts = split_groups(exec, groups, problem.points.size,
                                        2 * device_limits(exec).resident_teams(team_size, 2));
  for_each_team<team_size, 2>(exec, "karyon::histogram::average_groups",
                              {parts.most_parts, team_size, sizeof(typename Average::Scratch)},
                              Average{problem.totals, parts});
}

}  // namespace

void average_groups_on_device(Executor exec, const Problem& problem, const Groups& groups) {
  (weight_bytes(problem.points) > 0 ? launch_averaging<true>
                                    : launch_averaging<false>)(exec, problem, groups);
}

}  // namespace karyon::detail::histogram_kernels
