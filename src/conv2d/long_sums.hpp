// A long sum in float is added in blocks. Each block goes to a total, and what the total cannot
// hold of it starts the next block, so the error does not grow with the number of blocks.
#pragma once

#include "backend/shared_math.hpp"

namespace karyon::detail::conv2d_kernels {

/// A block ends once it has this many terms, and before it has twice as many.
inline constexpr int block_terms = 512;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_long_sum(Index terms) {
  return std::is_same_v<T, float> && terms > 2 * block_terms;
}

/// For numbers, or for vectors of them.
template <class Real>
KARYON_INLINE void end_block(Real& total, Real& sum) {
  const Real before = total;
  total += sum;
  const Real lost = sum - (total - before);
  sum = lost * 0 == 0 ? lost : Real{};  // past an infinity, nothing is lost
}

}  // namespace karyon::detail::conv2d_kernels
