// What both levels of the two-level method on a GPU agree on.
#pragma once

#include "backend/packets.hpp"
#include "histogram/groups.hpp"

namespace karyon::detail::histogram_kernels {

// A team of this size holds a tile's cells in its registers, and scans four counters a thread.
inline constexpr int group_team = 512;
inline constexpr int counters_per_thread = 4;
inline constexpr int group_counters = group_team * counters_per_thread;

using Keys = Packet<std::uint16_t>;

static_assert(Groups::max_groups + 1 <= group_counters && Groups::key_packet == Keys::count);

/// A Weight is void, float or double. It travels as so many planes of 32-bit words. A profile has
/// one or two doubles.
template <class Weight>
inline constexpr int weight_words = sizeof(Weight) / 4;
template <>
inline constexpr int weight_words<void> = 0;

template <class Weight>
inline constexpr Cell device_group_cells =
    GroupShape::on_device(4 * weight_words<Weight>).group_cells();

template <class Function>
void with_weight_type(const Groups& groups, const Function& function) {
  if (groups.entry_bytes == 0) return function(std::type_identity<void>{});
  if (groups.entry_bytes == 4) return function(std::type_identity<float>{});
  function(std::type_identity<double>{});
}

}  // namespace karyon::detail::histogram_kernels
