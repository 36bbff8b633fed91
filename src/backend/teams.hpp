// All that a GPU kernel needs: its launch, its scratch, collectives and intrinsics.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "backend/collectives.hpp"
#include "backend/intrinsics.hpp"
#include "backend/scratch.hpp"

namespace karyon::detail {

/// Runs `kernel(team)` on every thread of a launch. The compiler rations registers so that
/// `ResidentTeams` teams of `MaxTeamSize` threads fit on a multiprocessor, or as many as it holds.
template <int MaxTeamSize, int ResidentTeams, class Kernel>
void for_each_team(Executor exec, const char* label, LaunchShape shape, const Kernel& kernel) {
  constexpr int largest_team = 1024;
  constexpr int team = round_up(MaxTeamSize, 32);
  constexpr int threads = team * smaller(ResidentTeams, compiled_multiprocessor_threads / team);
  const DeviceLimits limits = device_limits(exec);
  // Kokkos refuses a launch unless the teams of its bounds fit the GPU that it runs on, scratch and
  // all. So the ration is stated as the fewest and largest teams, and as one where two do not fit.
  if constexpr (threads > largest_team) {
    if (limits.holds(2, shape.team_size, shape.scratch_bytes))
      return launch_teams<threads / 2, 2>(exec, label, shape, kernel);
  }
  if (!limits.holds(1, shape.team_size, shape.scratch_bytes)) {
    throw std::runtime_error(std::string(label) + ": this GPU cannot hold a team of " +
                             std::to_string(shape.team_size) + " threads and " +
                             std::to_string(shape.scratch_bytes) +
                             " bytes of scratch; use a host execution space");
  }
  launch_teams<smaller(threads, largest_team), 1>(exec, label, shape, kernel);
}

/// The team's scratch, as one array or struct. A launch that wants it aligned for more than packets
/// asks for that much more.
template <class T, std::size_t Alignment = packet_bytes>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(const Team& team) {
  return known_as_scratch<T>(team.team_shmem().get_shmem_aligned(0, Alignment));
}

/// The same as several arrays, which scratch_bytes() has measured with these sizes.
template <class Arrays, class... Sizes>
KOKKOS_FORCEINLINE_FUNCTION Arrays scratch_arrays(const Team& team, const Sizes&... sizes) {
  ScratchArena arena(team_scratch<char>(team));
  return Arrays(arena, sizes...);
}

}  // namespace karyon::detail
