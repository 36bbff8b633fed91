// How the teams of the second level share out the groups, and read them. A group of many samples is
// split into parts, each of which takes every so many tiles.
#pragma once

#include "backend/teams.hpp"
#include "histogram/device/group_teams.hpp"

namespace karyon::detail::histogram_kernels {

struct GroupTask {
  int group;  ///< -1 for a team that is left over
  int part;
};

struct GroupParts : Groups {
  int part_size;
  int most_parts;  ///< of all groups together

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int samples_in(int group) const {
    return static_cast<int>(sizes[group] >> 32);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int tiles_with(int group) const {
    return static_cast<int>(sizes[group] & 0xffffffff);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int parts_of(int group) const {
    return group < groups ? ceil_div(samples_in(group), part_size) : 0;
  }

  /// The teams take the groups' parts in order. Both `task` and `scan` are in scratch.
  template <int TeamSize>
  KOKKOS_FORCEINLINE_FUNCTION void find_task(const Team& team, GroupTask& task, int* scan) const {
    constexpr int own_groups = ceil_div(max_groups, TeamSize);
    const int first_group = team.team_rank() * own_groups;
    if (first_group == 0) task.group = -1;
    int sum = 0;
    for (int i = 0; i < own_groups; ++i) sum += parts_of(first_group + i);
    int part = team.league_rank() - team_sum_before<TeamSize>(team, sum, scan);
    if (part >= 0 && part < sum) {
      int group = first_group;
      for (; part >= parts_of(group); ++group) part -= parts_of(group);
      task = {group, part};
    }
    team.team_barrier();
  }
};

/// Launches the kernel that sizes the groups.
GroupParts split_groups(Executor exec, const Groups& groups, int samples, int teams_at_once);

/// A thread's share of its team's task, in packets of `Count` samples.
template <int TeamSize, int Count>
class GroupReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION GroupReader(const GroupParts& groups, GroupTask task, int rank)
      : groups_(groups), group_(task.group), last_tile_(groups.tile_spans[2 * group_ + 1]) {
    // Enough neighbouring threads share a tile to read its part of the group in a step or two. More
    // than a warp do only where there are too few tiles to go round.
    const int parts = groups.parts_of(group_);
    const int first_tile = groups.tile_spans[2 * group_];
    const int tiles = last_tile_ + 1 - first_tile;
    const int in_tile = groups.samples_in(group_) / groups.tiles_with(group_);
    while (TeamSize % (2 * lanes_) == 0 && lanes_ * 2 * Count <= in_tile &&
           (lanes_ < 32 || tiles / parts * lanes_ < 4 * TeamSize))
      lanes_ *= 2;
    lane_ = rank % lanes_;
    tile_step_ = TeamSize / lanes_ * parts;
    tile_ = first_tile + task.part + rank / lanes_ * parts - tile_step_;
  }

  /// Calls `visit()` at each packet.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) {
    while (next_tile()) {
      KARYON_NO_UNROLL
      for (; first_ < end_; first_ += lanes_ * Count) visit();
    }
  }

  /// Moves to the next packet, and returns whether there is one.
  KOKKOS_FORCEINLINE_FUNCTION bool advance() {
    first_ += lanes_ * Count;
    while (first_ >= end_) {
      if (!next_tile()) return false;
    }
    return true;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int place() const {
    return tile_ * Groups::tile_size + first_;
  }

  /// The keys that belong to other groups become `foreign`, which is cheaper than a branch.
  KOKKOS_FORCEINLINE_FUNCTION void read_keys(Cell foreign, Cell* keys) const {
    const auto packet =
        *reinterpret_cast<const Packet<std::uint16_t, Count>*>(groups_.keys + place());
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) {
      const bool ours =
          static_cast<unsigned>(first_ + k - begin_) < static_cast<unsigned>(end_ - begin_);
      keys[k] = ours ? packet.value[k] : foreign;
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool next_tile() {
    if (tile_ + tile_step_ > last_tile_) return false;
    tile_ += tile_step_;
    begin_ = groups_.starts_in(tile_)[group_];
    end_ = groups_.starts_in(tile_)[group_ + 1];
    first_ = begin_ == end_ ? end_ : (begin_ / Count + lane_) * Count;
    return true;
  }

  const Groups& groups_;
  int group_;
  int last_tile_;
  int lanes_ = 1;
  int lane_;
  int tile_step_;
  int tile_;
  int begin_ = 0;
  int end_ = 0;
  int first_ = 0;
};

/// Calls `take(k, number)` for a packet of the numbers whose words begin in `plane`.
template <class Real, int Count, class Take>
KOKKOS_FORCEINLINE_FUNCTION void read_entries(const Groups& groups, int plane, int place,
                                              const Take& take) {
  using Words = Packet<std::uint32_t, Count>;
  const auto low =
      *reinterpret_cast<const Words*>(groups.entry_plane<std::uint32_t>(plane) + place);
  const auto high = *reinterpret_cast<const Words*>(
      groups.entry_plane<std::uint32_t>(plane + sizeof(Real) / 8) + place);
  KARYON_UNROLL
  for (int k = 0; k < Count; ++k) {
    const std::uint64_t bits = std::uint64_t{high.value[k]} << 32 | low.value[k];
    take(k, same_bits<Real>(static_cast<typename Format<Real>::Bits>(bits)));
  }
}

}  // namespace karyon::detail::histogram_kernels
