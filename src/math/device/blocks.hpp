// GPU transforms too long for scratch take two kernels, with a buffer between them. In one, threads
// take the top levels, which cut a polynomial into blocks. In the other, a team takes each block.
#pragma once

#include "math/device/transform.hpp"

namespace karyon::detail::math {

/// One thread's points first() + k step(), for as many top levels as they can take, or fewer.
template <class Point, int Count>
class TopGroup {
  static constexpr int log_block = log_block_size<Point>;

 public:
  static Index threads(int log_size, Index polynomials) {
    return (polynomials << log_size) / Count;
  }

  KOKKOS_FUNCTION TopGroup(int log_size, Index thread) : log_size_(log_size), thread_(thread) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int polynomial() const {
    return static_cast<int>(thread_ >> (log_size_ - levels_of<Count>));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step() const {
    return 1 << (log_size_ - levels_of<Count>);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first() const {
    return static_cast<int>(thread_ & (step() - 1));
  }

  /// Transforms the points and stores them among a polynomial's `points`.
  template <class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void forward(const Ring& ring, Point (&x)[Count],
                                           Point* points) const {
    transform_group<Direction::forward, log_block>(ring, {0, log_size_ - log_block}, 0, x);
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) points[first() + k * step()] = x[k];
  }

  template <class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void inverse(const Ring& ring, const Point* points,
                                           Point (&x)[Count]) const {
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) x[k] = points[first() + k * step()];
    transform_group<Direction::inverse, log_block>(ring, {0, log_size_ - log_block}, 0, x);
  }

 private:
  int log_size_;
  Index thread_;
};

/// Calls `function` with the Count of a TopGroup, where there are at most `MaxLevels` top levels.
template <class Point, int MaxLevels, class Function>
void with_top_count(int log_size, const Function& function) {
  with_constant<4, MaxLevels>(larger(log_size - log_block_size<Point>, 4), [&](auto levels) {
    function(std::integral_constant<int, 1 << levels>());
  });
}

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

  /// The blocks of all polynomials are numbered in turn.
  KOKKOS_FUNCTION TeamBlock(const Team& team, int log_size, int number)
      : team_(team), top_levels_(log_size - log_block), number_(number) {}
  KOKKOS_FUNCTION TeamBlock(const Team& team, int log_size)
      : TeamBlock(team, log_size, team.league_rank()) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int polynomial() const {
    return number_ >> top_levels_;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first() const {
    return (block() << log_block) + team_.team_rank();
  }

  /// Where the thread's leaves lie in a spectrum. If that is bit-reversed, they need
  /// reverse_bits().
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int first_in_spectrum(bool bit_reversed) const {
    return bit_reversed ? first() : node() + (team_.team_rank() << top_levels_);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int step_in_spectrum(bool bit_reversed) const {
    return bit_reversed ? step : step << top_levels_;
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
  KOKKOS_FORCEINLINE_FUNCTION void transform(Ring ring, typename Ring::Point (&x)[radix]) const {
    ring.roots += (root_slot<Way, Ring>(top_levels_, node()) - (1 << top_levels_)) << log_block;
    TeamTransform<typename Ring::Point, log_block>(team_, log_block).template apply<Way>(ring, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void reverse_bits(Point (&x)[radix]) const {
    Transform(team_, log_block).reverse_bits(x);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int block() const {
    return number_ & ((1 << top_levels_) - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int node() const {
    return reversed(block(), top_levels_);
  }

  const Team& team_;
  int top_levels_;
  int number_;
};

/// A team's registers hold the blocks below so many top levels.
inline constexpr int max_held_levels = 2;

/// Whether a team should hold each polynomial whole. A few are done sooner by a team for each
/// block.
template <class Point>
bool is_held_whole(Executor exec, int log_size, Index polynomials) {
  return log_size <= log_block_size<Point> + max_held_levels &&
         2 * polynomials > device_limits(exec).multiprocessors;
}

/// The top levels of a polynomial that a team holds. x[i] is a thread's part of block i.
template <Direction Way, class Ring, int Blocks>
KOKKOS_FORCEINLINE_FUNCTION void transform_across_blocks(const Ring& ring,
                                                         typename Ring::Point (&x)[Blocks][radix]) {
  using Point = typename Ring::Point;
  KARYON_UNROLL
  for (int k = 0; k < radix; ++k) {
    Point group[Blocks];
    KARYON_UNROLL
    for (int i = 0; i < Blocks; ++i) group[i] = x[i][k];
    transform_group<Way, log_block_size<Point>>(ring, {0, levels_of<Blocks>}, 0, group);
    KARYON_UNROLL
    for (int i = 0; i < Blocks; ++i) x[i][k] = group[i];
  }
}

/// Calls body(i, x[i]) for each i, with one copy of its code. Registers have no index, so the rows
/// move up as in a queue.
template <class Point, int Rows, class Body>
KOKKOS_FORCEINLINE_FUNCTION void in_turn(Point (&x)[Rows][radix], const Body& body) {
  KARYON_NO_UNROLL
  for (int turn = 0; turn < Rows; ++turn) {
    body(turn, x[0]);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) {
      const Point done = x[0][k];
      KARYON_UNROLL
      for (int i = 1; i < Rows; ++i) x[i - 1][k] = x[i][k];
      x[Rows - 1][k] = done;
    }
  }
}

}  // namespace karyon::detail::math
