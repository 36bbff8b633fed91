#include "polynomial/rotation_dispatch.hpp"

#include <algorithm>
#include <utility>

#include "math/roots.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// A piece and its sign fit 32 bits.
constexpr int max_piece_bits = 31;

Fields pieces_of(int base_bits, int most_bits) {
  const int count = larger(ceil_div(base_bits - 1, most_bits), 1);
  return {count, count == 1 ? base_bits - 1 : most_bits};
}

/// The widest limbs that keep the products with any digits within the FFT's bound, or 0.
int widest_limbs(const Rotation& rotation, int word_bits) {
  const double terms = static_cast<double>(rotation.rows()) * rotation.length();
  const double most = FftBound(rotation.log_length, rotation.rows()).most;
  int bits = word_bits;
  while (bits > 0 && terms * terms * power_of_two(2 * (rotation.pieces.bits + bits - 1)) > most)
    --bits;
  return bits;
}

RotationTeam team_of(const Rotation& rotation, int word_bytes, int groups,
                     const DeviceLimits& limits) {
  RotationTeam team{};
  team.size = round_up(groups * rotation.length() / 16, 32);
  team.groups = team.size * 16 / rotation.length();
  const bool holds_more =
      rotation.rows() > min_rotation_parts && rotation.log_length < max_rotation_log_length;
  team.held_rows = team.groups > 1 ? 0 : holds_more ? max_held_rows : min_rotation_parts;
  team.scratch_bytes = 8 * scrambled_cells(rotation.log_length - 1, team.size);
  const auto room = [&] {
    return larger(static_cast<int>(limits.scratch_bytes_for(team.size)) - team.scratch_bytes, 0);
  };

  const int accumulator_bytes = rotation.parts * rotation.length() * word_bytes;
  team.accumulator_in_scratch =
      rotation.log_length <= max_log_length_in_scratch && accumulator_bytes <= room();
  if (team.accumulator_in_scratch) team.scratch_bytes += accumulator_bytes;

  const int row_bytes = 8 * rotation.length();
  const int kept_rows = larger(rotation.rows() - team.held_rows, 0);
  const int near_rows = smaller(room() / row_bytes, kept_rows);
  team.first_far_row = team.held_rows + near_rows;
  team.scratch_bytes += near_rows * row_bytes;
  team.workspace_bytes = (team.accumulator_in_scratch ? 0 : accumulator_bytes) +
                         Index{kept_rows - near_rows} * row_bytes;

  // A team that did not fit would start when the others end. A GPU may keep 1 KiB of each.
  const std::size_t taken = DeviceLimits::scratch_taken(team.size, team.scratch_bytes) + 1024;
  const int teams = std::clamp(static_cast<int>(limits.multiprocessor_scratch_bytes / taken), 1,
                               rotation_threads(rotation.log_length, team.held_rows) / team.size);
  team.resident = static_cast<int>(
      std::clamp<Index>(max_workspace_bytes / larger<Index>(team.workspace_bytes, 1), 1,
                        Index{teams} * limits.multiprocessors));
  return team;
}

/// Calls `visit(team)` from the smallest team up.
template <class Visit>
void for_each_rotation_team(const Rotation& rotation, int word_bytes, const DeviceLimits& limits,
                            const Visit& visit) {
  const int tasks = larger(rotation.rows(), rotation.outputs());
  const int most_groups = rotation_threads(rotation.log_length, 0) * 16 / rotation.length();
  for (int most = 1; most <= most_groups; ++most) {
    const RotationTeam team =
        team_of(rotation, word_bytes, static_cast<int>(equal_part(tasks, most)), limits);
    // The kernel for one group of a short polynomial has its accumulator nowhere else.
    if (team.groups > 1 || team.accumulator_in_scratch ||
        rotation.log_length > max_log_length_in_scratch)
      visit(team);
  }
}

}  // namespace

Rotation with_fields(Rotation rotation, int word_bits) {
  if (!rotation.exact) {
    rotation.pieces = pieces_of(rotation.base_bits, max_piece_bits);
    rotation.limbs = {1, word_bits};
    return rotation;
  }
  const auto size_then_transforms = [](const Rotation& of) {
    return std::pair{of.spectra_per_step(), of.rows_per_part() + of.limbs.count};
  };
  Rotation best = rotation;
  for (int piece_bits = 1; piece_bits <= max_piece_bits; ++piece_bits) {
    rotation.pieces = pieces_of(rotation.base_bits, piece_bits);
    const int widest = widest_limbs(rotation, word_bits);
    if (widest == 0) continue;
    const int count = ceil_div(word_bits, widest);
    rotation.limbs = {count, ceil_div(word_bits, count)};
    if (best.limbs.count == 0 || size_then_transforms(rotation) < size_then_transforms(best))
      best = rotation;
  }
  return best;
}

Index rotation_workspace_bytes(const Rotation& rotation, int word_bytes,
                               const DeviceLimits& limits) {
  Index bytes = 0;
  for_each_rotation_team(rotation, word_bytes, limits, [&](const RotationTeam& team) {
    bytes = larger(bytes, team.resident * team.workspace_bytes);
  });
  return bytes;
}

/// Groups must pass their spectra through memory, so a team has no more than it takes to keep the
/// GPU busy.
RotationTeam choose_rotation_team(const Rotation& rotation, int word_bytes, Index batch,
                                  const DeviceLimits& limits) {
  const auto busy_threads = [&](const RotationTeam& team) {
    return smaller<Index>(smaller<Index>(batch, team.resident) * team.size,
                          limits.resident_threads(256));
  };
  RotationTeam best{};
  for_each_rotation_team(rotation, word_bytes, limits, [&](const RotationTeam& team) {
    if (busy_threads(team) > busy_threads(best)) best = team;
  });
  return best;
}

}  // namespace karyon::detail::polynomial_kernels
