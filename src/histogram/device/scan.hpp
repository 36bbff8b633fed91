// The middle step of a counting sort.
#pragma once

#include "backend/teams.hpp"

namespace karyon::detail::histogram_kernels {

/// Turns each thread's counters into the places of their first samples. Returns where the next
/// thread's samples begin. `scratch` is as for team_sum_before.
template <int TeamSize, int Count>
KOKKOS_FORCEINLINE_FUNCTION int scan_counters(const Team& team, Packet<int, Count>& counters,
                                              int* scratch) {
  const Packet<int, Count> counts = counters;
  Packet<int, Count> places{};
  for (int i = 1; i < Count; ++i) places.value[i] = places.value[i - 1] + counts.value[i - 1];
  const int own = places.value[Count - 1] + counts.value[Count - 1];
  const int before = team_sum_before<TeamSize>(team, own, scratch);
  for (int& place : places.value) place += before;
  counters = places;
  return before + own;
}

}  // namespace karyon::detail::histogram_kernels
