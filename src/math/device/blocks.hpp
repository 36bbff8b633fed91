// GPU transforms too long for scratch take two kernels, with a buffer between them. In one, threads
// take the top levels, which cut a polynomial into blocks. In the other, a team takes each block.
#pragma once

#include "math/device/transform.hpp"

namespace karyon::detail::math {

/// One thread's 16 points, for up to four top levels. Half h has the points first(h) + k step().
template <class Point>
class TopGroup {
  static constexpr int log_block = log_block_size<Point>;

 public:
  static Index threads(int log_size, Index polynomials) { return polynomials << (log_size - 4); }

  KOKKOS_FUNCTION TopGroup(int log_size, Index thread) : log_size_(log_size), thread_(thread) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int polynomial() const {
    return static_cast<int>(thread_ >> (log_size_ - 4));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step() const { return 1 << (log_size_ - 4); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first(int half) const {
    return static_cast<int>(thread_ & (step() - 1)) + half * radix * step();
  }

  /// Transforms the points and stores them among a polynomial's `points`.
  template <class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void forward(const Ring& ring, Point (&x)[2][radix],
                                           Point* points) const {
    const typename Ring::Root root = ring.roots[1 << log_block];
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) ring.split(x[0][k], x[1][k], root);
    KARYON_UNROLL
    for (int half = 0; half < 2; ++half) {
      transform_group<Direction::forward, log_block>(ring, lower_levels(), half, x[half]);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) points[first(half) + k * step()] = x[half][k];
    }
  }

  template <class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void inverse(const Ring& ring, const Point* points,
                                           Point (&x)[2][radix]) const {
    KARYON_UNROLL
    for (int k = 0; k < 2 * radix; ++k) x[k / radix][k % radix] = points[first(0) + k * step()];
    KARYON_UNROLL
    for (int half = 0; half < 2; ++half)
      transform_group<Direction::inverse, log_block>(ring, lower_levels(), half, x[half]);
    const typename Ring::Root root = ring.roots[1 << log_block];
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) ring.join(x[0][k], x[1][k], root);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Pass lower_levels() const {
    return {1, log_size_ - log_block - 1};
  }

  int log_size_;
  Index thread_;
};

/// One team's block. A thread has the points first() + k step of its polynomial in the buffer.
template <class Point>
class TeamBlock {
  static constexpr int log_block = log_block_size<Point>;
  using Transform = TeamTransform<Point, log_block>;

 public:
  static constexpr int step = Transform::team_size;

  template <class Functor>
  static void launch(Executor exec, const char* label, int log_size, Index polynomials,
                     const Functor& kernel) {
    for_each_team<step, transform_threads<Point> / step>(
        exec, label, Transform::launch_shape(log_block, polynomials << (log_size - log_block)),
        kernel);
  }

  KOKKOS_FUNCTION TeamBlock(const Team& team, int log_size)
      : team_(team), top_levels_(log_size - log_block) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int polynomial() const {
    return team_.league_rank() >> top_levels_;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first() const {
    return (block() << log_block) + team_.team_rank();
  }

  // Where the thread's leaves belong in a spectrum in natural order.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_in_spectrum() const {
    return node() + (team_.team_rank() << top_levels_);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step_in_spectrum() const {
    return step << top_levels_;
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(const Point* points, Point (&x)[radix]) const {
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = points[first() + k * step];
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(const Point (&x)[radix], Point* points) const {
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) points[first() + k * step] = x[k];
  }

  template <Direction Way, class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void transform(Ring ring, Point (&x)[radix]) const {
    ring.roots += (root_slot<Way, Ring>(top_levels_, node()) - (1 << top_levels_)) << log_block;
    Transform(team_, log_block).template apply<Way>(ring, x);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int block() const {
    return team_.league_rank() & ((1 << top_levels_) - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int node() const {
    const int lower = top_levels_ - 1;
    return (block() >> lower) + 2 * reversed(block() & ((1 << lower) - 1), lower);
  }

  const Team& team_;
  int top_levels_;
};

}  // namespace karyon::detail::math
