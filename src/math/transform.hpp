// The transform that the FFT and the NTT share.
//
// It walks down a tree of factors. The top node is the whole modulus; a node X^2m - w^2 has the
// children X^m - w and X^m + w, and a butterfly with the root w takes a residue to its two
// children. The twist of a negacyclic transform is thereby part of the roots. Node r of a level has
// the children r and r + 2^level, so leaf k holds point k of the spectrum.
//
// A Ring gives Point, Root, a table of roots, split(a, b, root) and join(a, b, root).
#pragma once

#include "math/lanes.hpp"

namespace karyon::detail::math {

enum class Direction { forward, inverse };

/// A pass takes groups of 8 points down three levels at a time, in registers.
inline constexpr int radix = 8;

/// The most points that a GPU team transforms.
inline constexpr int max_team_log_size = 12;

/// The most that its scratch holds at once. Longer polynomials are cut into blocks of this size.
template <class Point>
inline constexpr int log_block_size = sizeof(Point) == 16 ? 11 : 12;

/// The lowest `bits` bits of a number below 32, in reverse. It folds to a constant.
KOKKOS_FORCEINLINE_FUNCTION constexpr int reversed(int k, int bits = 3) {
  return ((k & 1) << 4 | (k & 2) << 2 | (k & 4) | (k & 8) >> 2 | k >> 4) >> (5 - bits);
}

/// One pass of a transform of 2^log_size points. The first takes the odd levels.
struct Pass {
  int level;
  int levels;

  KOKKOS_FORCEINLINE_FUNCTION static int count(int log_size) { return (log_size + 2) / 3; }

  /// The pass that comes at `step` of a transform.
  template <Direction Way>
  KOKKOS_FORCEINLINE_FUNCTION static Pass at(int log_size, int step) {
    const int later = Way == Direction::forward ? count(log_size) - 1 - step : step;
    const int end = log_size - 3 * later;
    return {larger(end - 3, 0), smaller(end, 3)};
  }

  // On a GPU, coefficient j of a level's node r lies at j 2^level + r. Above every pass, group g
  // then has the places g + k 2^(log_size - 3), and below it first_below(g) + offset_below(k).

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int node(int group) const {
    return group & ((1 << level) - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_below(int group) const {
    return (group >> level << (level + levels)) + node(group);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset_below(int k, int log_size) const {
    const int child = reversed(k) & ((1 << levels) - 1);
    return (child << level) + ((k & (7 >> levels)) << (log_size - 3 + levels));
  }
};

/// In the complex ring, the root of a node's second child follows from that of its first.
template <class Ring>
concept HasSiblings = requires(typename Ring::Root root) {
  Ring::sibling(root);
};

/// A table has the root of a level's node r at 2^level + r. On the way back, the complex ring
/// conjugates it. The others take the root at the other end of the level, minus its inverse.
template <Direction Way, class Ring>
KARYON_INLINE int root_slot(int level, int node) {
  return Way == Direction::forward || HasSiblings<Ring> ? (1 << level) + node
                                                        : (2 << level) - 1 - node;
}

/// Its butterflies reduce nothing that they only add. That is left to some of the levels.
template <class Ring>
concept IsLazy = requires(const Ring& ring, typename Ring::Point x) {
  ring.reduced(x);
};

template <int Count>
inline constexpr int levels_of = 1 + levels_of<Count / 2>;
template <>
inline constexpr int levels_of<1> = 0;

/// Takes the points of one node through some levels. root_of(depth, k) is that of the node's
/// descendant number k. Below all levels, x[k] belongs to number reversed(k). The inverse leaves a
/// factor of 2 for each level.
template <Direction Way, class Ring, class RootOf, int Count>
KARYON_INLINE void transform_levels(const Ring& ring, int levels, const RootOf& root_of,
                                    typename Ring::Point (&x)[Count]) {
  KARYON_UNROLL
  for (int step = 0; step < levels_of<Count>; ++step) {
    const int depth = Way == Direction::forward ? step : levels_of<Count> - 1 - step;
    if (depth >= levels) continue;
    const int half = larger(Count / 2 >> depth, 1);
    decltype(root_of(0, 0)) root{};
    KARYON_UNROLL
    for (int butterfly = 0; butterfly < Count / 2; ++butterfly) {
      const int block = butterfly / half;
      const int k = butterfly + block * half;
      if (butterfly % half == 0 && (!HasSiblings<Ring> || block % 2 == 0)) {
        root = root_of(depth, reversed(block, depth));
      } else if constexpr (HasSiblings<Ring>) {
        if (butterfly % half == 0) root = Ring::sibling(root);
      }
      if constexpr (Way == Direction::inverse) ring.join(x[k], x[k + half], root);
      if constexpr (IsLazy<Ring>) {
        if (depth % (Way == Direction::forward ? 4 : 2) == 0) x[k] = ring.reduced(x[k]);
      }
      if constexpr (Way == Direction::forward) ring.split(x[k], x[k + half], root);
    }
  }
}

/// The same for a pass, with the roots of the ring's table. They lie 2^Spread apart.
template <Direction Way, int Spread = 0, class Ring, int Count>
KARYON_INLINE void transform_group(const Ring& ring, Pass pass, int node,
                                   typename Ring::Point (&x)[Count]) {
  const auto root_of = [&](int depth, int k) {
    return ring.roots[root_slot<Way, Ring>(pass.level + depth, node + (k << pass.level)) << Spread];
  };
  transform_levels<Way>(ring, pass.levels, root_of, x);
}

/// Between the order of the leaves in a group and their natural order. It moves only names.
template <class Point, int Count>
KARYON_INLINE void reverse_group(Point (&x)[Count]) {
  KARYON_UNROLL_BY(32)
  for (int k = 0; k < Count; ++k) {
    const int other = reversed(k, levels_of<Count>);
    if (other <= k) continue;
    const Point point = x[k];
    x[k] = x[other];
    x[other] = point;
  }
}

}  // namespace karyon::detail::math
