// Transforms on the host, in place, with one polynomial in each vector lane. Every lane has the
// same root, so no butterfly shuffles anything. Below the top pass they go depth first, which keeps
// each block in the first-level cache. Spectra are in bit-reversed order.
#pragma once

#include "polynomial/transform.hpp"
#include "support/execution.hpp"

namespace karyon::detail::polynomial_kernels {

/// A source has read(first, step, x), and a sink write(first, step, x), for the points first + k
/// step.
template <class Ring>
class HostTransform {
 public:
  using Point = typename Ring::Point;
  using Group = Point[radix];

  HostTransform(const Ring& ring, int log_size, Point* points)
      : ring_(ring),
        log_size_(log_size),
        top_(Pass::at<Direction::forward>(log_size, 0)),
        points_(points) {}

  template <class Source>
  void forward(const Source& source) const {
    enter(source);
    for_each_block([&](int node, int first, int /*size*/) {
      descend<Direction::forward>(top_.levels, node, points_ + first);
    });
  }

  template <class Sink>
  void inverse(const Sink& sink) const {
    for_each_block([&](int node, int first, int /*size*/) {
      descend<Direction::inverse>(top_.levels, node, points_ + first);
    });
    leave(sink);
  }

  /// Both, with a product by `spectrum` between them.
  template <class Source, class Sink>
  void multiply(const Source& source, const Point* spectrum, const Sink& sink) const {
    enter(source);
    for_each_block([&](int node, int first, int size) {
      descend<Direction::forward>(top_.levels, node, points_ + first);
      const Ring ring = ring_;
      Point* const x = points_;
      for (int k = first; k < first + size; ++k) x[k] = ring.multiply(x[k], spectrum[k]);
      descend<Direction::inverse>(top_.levels, node, points_ + first);
    });
    leave(sink);
  }

 private:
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

  template <class Body>
  void for_each_block(const Body& body) const {
    const int size = 1 << (log_size_ - top_.levels);
    for (int block = 0; block < 1 << top_.levels; ++block)
      body(reversed(block, top_.levels), block * size, size);
  }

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

  /// All the passes from a node down, or up to it.
  template <Direction Way>
  [[gnu::noinline]] void descend(int level, int node, Point* points) const {
    if (level == log_size_) return;
    const InPlace block{points};
    if constexpr (Way == Direction::forward) apply_pass<Way>({level, 3}, node, block, block);
    for (int k = 0; k < radix && level + 3 < log_size_; ++k) {
      descend<Way>(level + 3, node + (reversed(k) << level),
                   points + (k << (log_size_ - level - 3)));
    }
    if constexpr (Way == Direction::inverse) apply_pass<Way>({level, 3}, node, block, block);
  }

  Ring ring_;
  int log_size_;
  Pass top_;
  Point* points_;
};

/// How many threads should share a batch that comes in `groups` vectors of polynomials.
inline int lane_workers(Executor exec, Index groups, Index length) {
  constexpr int min_points_per_worker = 1 << 10;
  return worker_count(exec, groups, min_points_per_worker / length);
}

}  // namespace karyon::detail::polynomial_kernels
