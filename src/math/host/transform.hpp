// Transforms on the host, in place. Every lane of a vector has the same root, so no butterfly
// shuffles anything. Below the top pass they go depth first, which keeps each block in the
// first-level cache. Spectra are in bit-reversed order.
#pragma once

#include <functional>

#include "backend/execution.hpp"
#include "math/host/lookahead.hpp"
#include "math/transform.hpp"

namespace karyon::detail::math {

/// A source has read(first, step, x), and a sink write(first, step, x), for the points first + k
/// step. This is both.
template <class Point>
struct InPlace {
  Point* points;

  template <int Count>
  KARYON_INLINE void read(Index first, Index step, Point (&x)[Count]) const {
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) x[k] = points[first + k * step];
  }
  template <int Count>
  KARYON_INLINE void write(Index first, Index step, const Point (&x)[Count]) const {
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) points[first + k * step] = x[k];
  }
};

/// Each call takes `at_leaves(first, count)`, and calls it for every block of leaves while that is
/// in the cache: after the way down, and before the way up.
template <class Ring>
class HostTransform {
 public:
  using Point = typename Ring::Point;

  HostTransform(const Ring& ring, int log_size, Point* points, Lookahead& lookahead)
      : ring_(ring),
        log_size_(log_size),
        top_(Pass::at<Direction::forward>(log_size, 0)),
        points_(points),
        lookahead_(lookahead) {}

  template <class Source, class AtLeaves>
  void forward(const Source& source, const AtLeaves& at_leaves) const {
    enter(source);
    visit_children({true, false, std::cref(at_leaves)}, top_, 0, 0);
  }

  template <class AtLeaves, class Sink>
  void inverse(const AtLeaves& at_leaves, const Sink& sink) const {
    visit_children({false, true, std::cref(at_leaves)}, top_, 0, 0);
    leave(sink);
  }

  template <class Source, class AtLeaves, class Sink>
  void down_and_up(const Source& source, const AtLeaves& at_leaves, const Sink& sink) const {
    enter(source);
    visit_children({true, true, std::cref(at_leaves)}, top_, 0, 0);
    leave(sink);
  }

 private:
  struct Trip {
    bool down;
    bool up;
    std::function<void(int, int)> at_leaves;
  };

  // The passes take their arguments by value, or every store would make them read those again.

  template <Direction Way, class From, class To>
  KARYON_INLINE void apply_pass(Pass pass, int node, From from, To to) const {
    const Ring ring = ring_;
    const int step = 1 << (log_size_ - pass.level - 3);
    for (int first = 0; first < step; ++first) {
      lookahead_.step();
      Point x[radix];
      from.read(first, step, x);
      transform_group<Way>(ring, pass, node, x);
      to.write(first, step, x);
    }
  }

  template <class Source>
  [[gnu::noinline, gnu::flatten]] void enter(const Source& source) const {
    apply_pass<Direction::forward>(top_, 0, source, InPlace<Point>{points_});
  }

  template <class Sink>
  [[gnu::noinline, gnu::flatten]] void leave(const Sink& sink) const {
    apply_pass<Direction::inverse>(top_, 0, InPlace<Point>{points_}, sink);
  }

  /// The roots of a block stay in registers.
  template <Direction Way>
  [[gnu::noinline]] void transform_block(int level, int node, int first) const {
    const Ring ring = ring_;
    typename Ring::Root roots[radix];
    KARYON_UNROLL
    for (int slot = 1; slot < radix; ++slot) {
      const int depth = slot / 2 - slot / 6;
      roots[slot] =
          ring.roots[root_slot<Way, Ring>(level + depth, node + ((slot - (1 << depth)) << level))];
    }
    const InPlace<Point> block{points_ + first};
    for (Index step = 1 << (log_size_ - level - 3), place = 0; place < step; ++place) {
      lookahead_.step();
      Point x[radix];
      block.read(place, step, x);
      transform_levels<Way>(
          ring, 3, [&](int depth, int k) { return roots[(1 << depth) + k]; }, x);
      block.write(place, step, x);
    }
  }

  /// The last pass, for all children of a node.
  template <Direction Way>
  [[gnu::noinline]] void transform_leaves(Pass above, int node, int first) const {
    const Ring ring = ring_;
    const InPlace<Point> leaves{points_ + first};
    for (int k = 0; k < 1 << above.levels; ++k) {
      lookahead_.step();
      Point x[radix];
      leaves.read(Index{k} * radix, 1, x);
      transform_group<Way>(ring, {above.level + above.levels, 3},
                           node + (reversed(k, above.levels) << above.level), x);
      leaves.write(Index{k} * radix, 1, x);
    }
  }

  /// All the passes below `above`, for the block of `node` that begins at `first`.
  void visit_children(const Trip& trip, Pass above, int node, int first) const {
    const Pass pass{above.level + above.levels, 3};
    const int size = 1 << (log_size_ - pass.level);
    if (size <= radix) {
      if (trip.down && size == radix) transform_leaves<Direction::forward>(above, node, first);
      trip.at_leaves(first, size << above.levels);
      if (trip.up && size == radix) transform_leaves<Direction::inverse>(above, node, first);
      return;
    }
    for (int k = 0; k < 1 << above.levels; ++k, first += size) {
      const int child = node + (reversed(k, above.levels) << above.level);
      if (trip.down) transform_block<Direction::forward>(pass.level, child, first);
      visit_children(trip, pass, child, first);
      if (trip.up) transform_block<Direction::inverse>(pass.level, child, first);
    }
  }

  Ring ring_;
  int log_size_;
  Pass top_;
  Point* points_;
  Lookahead& lookahead_;
};

/// How many threads should share a batch that comes in `groups` groups of polynomials.
inline int lane_workers(Executor exec, Index groups, Index length) {
  constexpr int min_points_per_worker = 1 << 12;
  return worker_count(exec, groups, min_points_per_worker / length);
}

}  // namespace karyon::detail::math
