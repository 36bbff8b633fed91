// The transform that the FFT and the NTT share.
//
// It walks down a tree of factors. Node 1 is the whole modulus; a node X^2m - w^2 has the children
// X^m - w and X^m + w, and a butterfly with the root w takes a residue to its two children. The
// twist of a negacyclic transform is thereby part of the roots, and a product needs no reordering.
// A pass takes 8 points down three levels at a time, in registers.
//
// A Ring gives Point, log_size, a table of roots for each direction, split(a, b, root),
// join(a, b, root) and multiply(a, b).
#pragma once

#include "support/shared_math.hpp"

namespace karyon::detail::polynomial_kernels {

inline constexpr int radix = 8;

/// Where a node's root lies in a table for 2^log_size points. The four grandchildren of
/// neighbouring nodes, which neighbouring GPU threads need at the same moment, make four contiguous
/// runs.
KOKKOS_FORCEINLINE_FUNCTION int root_slot(int node, int log_size) {
  return ((node & 3) << (log_size - 2)) + (node >> 2);
}

/// The level of a node, and its place in that level with the bits reversed.
struct NodePlace {
  int level = 0;
  int reversed = 0;

  KOKKOS_FUNCTION explicit NodePlace(int node) {
    for (; node > 1; node /= 2, ++level) reversed = 2 * reversed + node % 2;
  }
};

/// One pass over 2^log_size points, in groups of 8. The first pass takes the odd levels.
struct Pass {
  int level;
  int levels;
  int log_spacing;  // between the points of a group

  KOKKOS_FORCEINLINE_FUNCTION static int count(int log_size) { return (log_size + 2) / 3; }

  KOKKOS_FORCEINLINE_FUNCTION Pass(int log_size, int index)
      : level(larger(log_size - 3 * (count(log_size) - index), 0)),
        levels(index == 0 ? log_size - 3 * (count(log_size) - 1) : 3),
        log_spacing(log_size - level - 3) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int node(int group) const {
    return (1 << level) + (group >> log_spacing);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_point(int group) const {
    return group + 7 * (group >> log_spacing << log_spacing);
  }
};

enum class Direction { forward, inverse };

/// Takes a group through the levels of a pass. The inverse leaves a factor of 2 for each level.
template <Direction Way, class Ring>
KARYON_INLINE void transform_group(const Ring& ring, const Pass& pass, int group,
                                   typename Ring::Point (&x)[radix]) {
  KARYON_UNROLL
  for (int step = 0; step < 3; ++step) {
    const int depth = Way == Direction::forward ? step : 2 - step;
    if (depth >= pass.levels) continue;
    const int blocks = 1 << depth;
    const int half = 4 >> depth;
    const auto* roots = ring.roots_for(Way) + root_slot(pass.node(group) << depth, ring.log_size);
    KARYON_UNROLL
    for (int block = 0; block < blocks; ++block) {
      const auto root = roots[block << (ring.log_size - 2)];
      KARYON_UNROLL
      for (int k = 2 * half * block; k < 2 * half * block + half; ++k) {
        if constexpr (Way == Direction::forward) {
          ring.split(x[k], x[k + half], root);
        } else {
          ring.join(x[k], x[k + half], root);
        }
      }
    }
  }
}

/// The same for a group that lies in memory.
template <Direction Way, class Ring>
KARYON_INLINE void transform_group_in_memory(const Ring& ring, const Pass& pass, int group,
                                             typename Ring::Point* points) {
  typename Ring::Point x[radix];
  points += pass.first_point(group);
  KARYON_UNROLL
  for (int k = 0; k < radix; ++k) x[k] = points[k << pass.log_spacing];
  transform_group<Way>(ring, pass, group, x);
  KARYON_UNROLL
  for (int k = 0; k < radix; ++k) points[k << pass.log_spacing] = x[k];
}

/// The pass that comes at `step` of a transform.
template <Direction Way>
KOKKOS_FORCEINLINE_FUNCTION Pass pass_at(int log_size, int step) {
  return {log_size, Way == Direction::forward ? step : Pass::count(log_size) - 1 - step};
}

}  // namespace karyon::detail::polynomial_kernels
