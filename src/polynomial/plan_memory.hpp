#pragma once

#include "support/scalar.hpp"

namespace karyon::detail::polynomial_kernels {

/// Each part of a plan's memory begins on a multiple of this.
inline constexpr Index part_alignment = 128;

inline Index aligned_bytes(Index bytes) { return round_up(bytes, part_alignment); }

}  // namespace karyon::detail::polynomial_kernels
