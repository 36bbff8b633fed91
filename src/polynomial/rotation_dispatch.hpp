// The choices of a blind rotation, from its shape and the GPU's limits.
#pragma once

#include "backend/device_limits.hpp"
#include "polynomial/rotation.hpp"

namespace karyon::detail::polynomial_kernels {

/// With the pieces and limbs of the smallest key that keeps it exact, if it is to be.
Rotation with_fields(Rotation rotation, int word_bits);

/// No scratch has room for a longer accumulator.
inline constexpr int max_log_length_in_scratch = 11;

inline constexpr int max_held_rows = 4;

/// So many threads on a multiprocessor leave each the registers to hold that many spectra.
constexpr int rotation_threads(int log_length, int held_rows) {
  return held_rows == max_held_rows ? 256 : log_length < 12 ? 384 : 512;
}

/// How a GPU team takes one accumulator. What its scratch has no room for lies in the workspace.
struct RotationTeam {
  int groups;  ///< of N / 16 threads
  int size;
  bool accumulator_in_scratch;
  int held_rows;      ///< the first spectra of the digits never leave their registers
  int first_far_row;  ///< and those before this one wait in scratch
  int scratch_bytes;
  Index workspace_bytes;
  int resident;  ///< on the whole GPU
};

/// The most that the teams of any batch need.
Index rotation_workspace_bytes(const Rotation& rotation, int word_bytes,
                               const DeviceLimits& limits);

RotationTeam choose_rotation_team(const Rotation& rotation, int word_bytes, Index batch,
                                  const DeviceLimits& limits);

}  // namespace karyon::detail::polynomial_kernels
