// Public spectra that are too long for scratch. Their natural order makes one of the two kernels
// skip through memory. Each direction is cut so that it skips as it reads, which costs far less.
#pragma once

#include "math/device/blocks.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

template <class Domain, Direction Way>
struct LongRows {
  using Point = typename Domain::Point;
  static constexpr int log_block = log_block_size<Point>;

  TransformCall<Domain, Way> call;
  Index first_row;

  [[nodiscard]] KOKKOS_FUNCTION Point* buffer(Index row) const {
    return reinterpret_cast<Point*>(call.workspace) + (row << call.log_size);
  }
};

/// The upper levels mix only coefficients that lie a multiple of the number of blocks apart. A team
/// takes each such class, as if it were a polynomial.
template <class Domain>
struct TransformClasses {
  using Rows = LongRows<Domain, Direction::forward>;
  using Transform = TeamTransform<typename Domain::Point, Rows::log_block>;

  Rows rows;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int levels = rows.call.log_size - Rows::log_block;
    const int row = team.league_rank() >> levels;
    const int first = team.league_rank() - (row << levels);
    typename Domain::Point x[radix];
    rows.call.read(rows.first_row + row, first + (team.team_rank() << levels),
                   Transform::team_size << levels, x);
    Transform(team, Rows::log_block).template apply<Direction::forward>(rows.call.domain.ring, x);
    auto* const points = rows.buffer(row) + (first << Rows::log_block) + team.team_rank();
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) points[k * Transform::team_size] = x[k];
  }
};

/// A thread takes one node of that level down the last `Levels`.
template <class Domain, int Levels>
struct SplitNodes {
  using Rows = LongRows<Domain, Direction::forward>;
  static constexpr int count = 1 << Levels;
  static constexpr int nodes = 1 << Rows::log_block;

  Rows rows;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const auto& ring = rows.call.domain.ring;
    const Index row = thread >> Rows::log_block;
    const int node = static_cast<int>(thread) & (nodes - 1);
    typename Domain::Point x[count];
    KARYON_UNROLL
    for (int k = 0; k < count; ++k) x[k] = rows.buffer(row)[node + k * nodes];
    KARYON_UNROLL
    for (int depth = 0; depth < Levels; ++depth) {
      const int half = count / 2 >> depth;
      KARYON_UNROLL
      for (int k = 0; k < count; ++k) {
        if ((k & half) != 0) continue;
        const int child = node + reversed(k / (2 * half), depth) * nodes;
        ring.split(x[k], x[k + half], ring.roots[(nodes << depth) + child]);
      }
    }
    typename Domain::Point leaves[count];
    KARYON_UNROLL
    for (int k = 0; k < count; ++k) leaves[k] = x[reversed(k, Levels)];
    rows.call.write(rows.first_row + row, node, nodes, leaves);
  }
};

/// The way back: a team takes each block up to its top, and threads then join the blocks.
template <class Domain>
struct InvertLongRows {
  using Point = typename Domain::Point;

  LongRows<Domain, Direction::inverse> rows;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, rows.call.log_size);
    const int row = block.polynomial();
    Point x[radix];
    rows.call.read(rows.first_row + row, block.first_in_spectrum(), block.step_in_spectrum(), x);
    block.template transform<Direction::inverse>(rows.call.domain.ring, x);
    block.store(x, rows.buffer(row));
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const TopGroup<Point> group(rows.call.log_size, thread);
    const int row = group.polynomial();
    Point x[2][radix];
    group.inverse(rows.call.domain.ring, rows.buffer(row), x);
    rows.call.write(rows.first_row + row, group.first(0), group.step(), x[0]);
    rows.call.write(rows.first_row + row, group.first(1), group.step(), x[1]);
  }
};

template <class Domain, Direction Way>
void transform_long_rows(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  constexpr int log_block = log_block_size<Point>;
  const Index capacity = call.workspace_bytes / Index{sizeof(Point)} >> call.log_size;
  for (Index first = 0; first < call.batch; first += capacity) {
    const Index count = smaller(capacity, call.batch - first);
    const LongRows<Domain, Way> rows{call, first};
    if constexpr (Way == Direction::forward) {
      TeamBlock<Point>::launch(exec, "karyon::polynomial::transform_classes", call.log_size, count,
                               TransformClasses<Domain>{rows});
      with_constant<max_team_log_size + 1 - log_block, 4>(
          call.log_size - log_block, [&](auto levels) {
            for_each_device_index(exec, "karyon::polynomial::split_nodes", count << log_block,
                                  SplitNodes<Domain, levels>{rows});
          });
    } else {
      const InvertLongRows<Domain> kernel{rows};
      TeamBlock<Point>::launch(exec, "karyon::polynomial::transform_blocks", call.log_size, count,
                               kernel);
      for_each_device_index(exec, "karyon::polynomial::join_blocks",
                            TopGroup<Point>::threads(call.log_size, count), kernel);
    }
  }
}

}  // namespace karyon::detail::polynomial_kernels
