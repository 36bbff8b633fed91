// Public spectra of a few blocks, which a team holds in its registers. They pass through memory
// once.
#pragma once

#include "math/device/blocks.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// Forward, to the natural order. The upper levels mix only coefficients of one class modulo
/// 2^Levels, and each thread then has the nodes that it takes down the last `Levels`.
template <class Domain, int Levels>
struct TransformWholeByClasses {
  using Point = typename Domain::Point;
  static constexpr int log_class = log_block_size<Point>;
  static constexpr int classes = 1 << Levels;

  TransformCall<Domain, Direction::forward> call;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamTransform<Point, log_class> transform(team, log_class);
    const Index item = team.league_rank();
    const auto ring = call.ring_of(item);
    Point x[classes][radix];
    KARYON_UNROLL
    for (int c = 0; c < classes; ++c)
      call.read(item, c + transform.rank() * classes, transform.threads() * classes, x[c]);
    in_turn(x, [&](int, Point(&own)[radix]) {
      transform.template apply<Direction::forward>(ring, own);
    });
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) {
      const int node = transform.rank() + k * transform.threads();
      Point group[classes];
      KARYON_UNROLL
      for (int c = 0; c < classes; ++c) group[c] = x[c][k];
      transform_group<Direction::forward>(ring, {log_class, Levels}, node, group);
      reverse_group(group);
      call.write(item, node, 1 << log_class, group);
    }
  }
};

template <class Domain, Direction Way, int TopLevels>
struct TransformWholeByBlocks {
  using Point = typename Domain::Point;
  using Block = TeamBlock<Point>;
  static constexpr int log_size = log_block_size<Point> + TopLevels;
  static constexpr int blocks = 1 << TopLevels;

  TransformCall<Domain, Way> call;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index item = team.league_rank();
    const auto ring = call.ring_of(item);
    const bool skips = Way == Direction::inverse && !call.bit_reversed;
    Point x[blocks][radix];
    KARYON_UNROLL
    for (int number = 0; number < blocks; ++number) {
      const Block block(team, log_size, number);
      call.read(item, block.first_in_spectrum(!skips), block.step_in_spectrum(!skips), x[number]);
    }
    if constexpr (Way == Direction::forward) transform_across_blocks<Way>(ring, x);
    in_turn(x, [&](int number, Point(&own)[radix]) {
      const Block block(team, log_size, number);
      if (Way == Direction::inverse && !skips) block.reverse_bits(own);
      block.template transform<Way>(ring, own);
      if constexpr (Way == Direction::forward) {
        block.reverse_bits(own);
        call.write(item, block.first(), block.step, own);
      }
    });
    if constexpr (Way == Direction::inverse) {
      transform_across_blocks<Way>(ring, x);
      KARYON_UNROLL
      for (int number = 0; number < blocks; ++number)
        call.write(item, Block(team, log_size, number).first(), Block::step, x[number]);
    }
  }
};

template <class Domain, Direction Way>
void transform_whole_rows(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  using Transform = TeamTransform<Point, log_block_size<Point>>;
  with_constant<1, max_held_levels>(call.log_size - log_block_size<Point>, [&](auto levels) {
    const auto launch = [&](const auto& kernel) {
      for_each_team<Transform::team_size, (sizeof(Point) << levels) <= 16 ? 2 : 1>(
          exec, "karyon::polynomial::transform_whole",
          {call.batch, Transform::team_size, Transform::scratch_bytes}, kernel);
    };
    if constexpr (Way == Direction::forward) {
      if (!call.bit_reversed) return launch(TransformWholeByClasses<Domain, levels>{call});
    }
    launch(TransformWholeByBlocks<Domain, Way, levels>{call});
  });
}

}  // namespace karyon::detail::polynomial_kernels
