// A GPU's teams, as Kokkos launches them.
#pragma once

#include "backend/device_limits.hpp"
#include "backend/packets.hpp"
#include "backend/spaces.hpp"

namespace karyon::detail {

using Team = Kokkos::TeamPolicy<DeviceSpace>::member_type;

template <int MaxTeamSize, int ResidentTeams, class Kernel>
void launch_teams(Executor exec, const char* label, LaunchShape shape, const Kernel& kernel) {
  Kokkos::TeamPolicy<DeviceSpace, Kokkos::LaunchBounds<MaxTeamSize, ResidentTeams>, LightWeight>
      policy(device_space(exec), static_cast<int>(shape.teams), shape.team_size);
  if (shape.scratch_bytes > 0) {
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes + packet_bytes));
  }
  Kokkos::parallel_for(for_tools(label), policy, kernel);
}

}  // namespace karyon::detail
