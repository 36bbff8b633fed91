// Transforms on the host, in place, with one polynomial in each vector lane. Every lane has the
// same root, so no butterfly shuffles anything. Below the top pass they go depth first, which keeps
// each block in the first-level cache. Spectra are in bit-reversed order.
#pragma once

#include "backend/execution.hpp"
#include "math/host/lookahead.hpp"
#include "math/transform.hpp"

namespace karyon::detail::math {

/// A source has read(first, step, x), and a sink write(first, step, x), for the points first + k
/// step.
template <class Ring>
class HostTransform {
 public:
  using Point = typename Ring::Point;
  using Group = Point[radix];

  HostTransform(const Ring& ring, int log_size, Point* points, Lookahead& lookahead)
      : ring_(ring),
        log_size_(log_size),
        top_(Pass::at<Direction::forward>(log_size, 0)),
        points_(points),
        lookahead_(lookahead) {}

  template <class Source>
  void forward(const Source& source) const {
    enter(source);
    below_top<Trip::down>(nullptr);
  }

  template <class Sink>
  void inverse(const Sink& sink) const {
    below_top<Trip::up>(nullptr);
    leave(sink);
  }

  /// Both, with a product by `spectrum` between them.
  template <class Source, class Sink>
  void multiply(const Source& source, const Point* spectrum, const Sink& sink) const {
    enter(source);
    below_top<Trip::down_and_up>(spectrum);
    leave(sink);
  }

 private:
  enum class Trip { down, up, down_and_up };

  struct InPlace {
    Point* points;

    KARYON_INLINE void read(int first, int step, Group& x) const {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = points[first + k * step];
    }
    KARYON_INLINE void write(int first, int step, const Group& x) const {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) points[first + k * step] = x[k];
    }
  };

  // The passes take their arguments by value, or every store would make them read those again.

  template <Direction Way, class From, class To>
  KARYON_INLINE void apply_pass(Pass pass, int node, From from, To to) const {
    const Ring ring = ring_;
    const int step = 1 << (log_size_ - pass.level - 3);
    for (int first = 0; first < step; ++first) {
      Group x;
      from.read(first, step, x);
      transform_group<Way>(ring, pass, node, x);
      to.write(first, step, x);
    }
  }

  template <class Source>
  [[gnu::noinline]] void enter(const Source& source) const {
    apply_pass<Direction::forward>(top_, 0, source, InPlace{points_});
  }

  template <class Sink>
  [[gnu::noinline]] void leave(const Sink& sink) const {
    apply_pass<Direction::inverse>(top_, 0, InPlace{points_}, sink);
  }

  template <Trip Way>
  void below_top(const Point* spectrum) const {
    if (log_size_ > 3) return visit_children<Way>(top_, 0, 0, spectrum);
    if constexpr (Way == Trip::down_and_up) {
      for (int k = 0; k < radix; ++k) points_[k] = ring_.multiply(points_[k], spectrum[k]);
    }
  }

  /// All the passes below `above`, for the block of `node` that begins at `first`.
  template <Trip Way>
  [[gnu::noinline]] void visit_children(Pass above, int node, int first,
                                        const Point* spectrum) const {
    const Pass pass{above.level + above.levels, 3};
    const int size = 1 << (log_size_ - pass.level);
    for (int k = 0; k < 1 << above.levels; ++k, first += size) {
      const int child = node + (reversed(k, above.levels) << above.level);
      if (size == radix) {
        visit_leaves<Way>(pass, child, first, spectrum);
        continue;
      }
      const InPlace block{points_ + first};
      if (Way != Trip::up) apply_pass<Direction::forward>(pass, child, block, block);
      visit_children<Way>(pass, child, first, spectrum);
      if (Way != Trip::down) apply_pass<Direction::inverse>(pass, child, block, block);
    }
  }

  /// The last group stays in registers from its way down to its way up.
  template <Trip Way>
  KARYON_INLINE void visit_leaves(Pass pass, int node, int first, const Point* spectrum) const {
    lookahead_.step();
    const Ring ring = ring_;
    const InPlace leaves{points_};
    Group x;
    leaves.read(first, 1, x);
    if constexpr (Way != Trip::up) transform_group<Direction::forward>(ring, pass, node, x);
    if constexpr (Way == Trip::down_and_up) {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = ring.multiply(x[k], spectrum[first + k]);
    }
    if constexpr (Way != Trip::down) transform_group<Direction::inverse>(ring, pass, node, x);
    leaves.write(first, 1, x);
  }

  Ring ring_;
  int log_size_;
  Pass top_;
  Point* points_;
  Lookahead& lookahead_;
};

/// How many threads should share a batch that comes in `groups` vectors of polynomials.
inline int lane_workers(Executor exec, Index groups, Index length) {
  constexpr int min_points_per_worker = 1 << 10;
  return worker_count(exec, groups, min_points_per_worker / length);
}

}  // namespace karyon::detail::math
