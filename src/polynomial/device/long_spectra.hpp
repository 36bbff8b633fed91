// Public spectra that are too long for scratch. Their natural order makes one of the two kernels
// skip through memory. Each direction is cut so that it skips as it reads, which costs far less.
// Bit-reversed spectra are whole blocks, both ways.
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

/// The upper levels mix only coefficients that lie a multiple of 2^Levels apart. A team takes a few
/// neighbouring such classes, as if they were interleaved polynomials.
template <class Domain, int LogClass, int Levels>
struct TransformClasses {
  using Rows = LongRows<Domain, Direction::forward>;
  using Transform = TeamTransform<typename Domain::Point, LogClass, Rows::log_block,
                                  (LogClass < Rows::log_block)>;

  Rows rows;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team, LogClass);
    const Index row = transform.item() >> Levels;
    const int first = static_cast<int>(transform.item()) & ((1 << Levels) - 1);
    typename Domain::Point x[radix];
    rows.call.read(rows.first_row + row, first + (transform.rank() << Levels),
                   transform.threads() << Levels, x);
    transform.template apply<Direction::forward>(rows.call.ring_of(rows.first_row + row), x);
    auto* const points = rows.buffer(row) + (first << LogClass) + transform.rank();
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) points[k * transform.threads()] = x[k];
  }
};

/// A thread takes one node of that level down the last `Levels`.
template <class Domain, int LogClass, int Levels>
struct SplitNodes {
  using Rows = LongRows<Domain, Direction::forward>;
  static constexpr int count = 1 << Levels;
  static constexpr int nodes = 1 << LogClass;

  Rows rows;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index row = thread >> LogClass;
    const int node = static_cast<int>(thread) & (nodes - 1);
    typename Domain::Point x[count];
    KARYON_UNROLL
    for (int k = 0; k < count; ++k) x[k] = rows.buffer(row)[node + k * nodes];
    transform_group<Direction::forward>(rows.call.ring_of(rows.first_row + row), {LogClass, Levels},
                                        node, x);
    reverse_group(x);
    rows.call.write(rows.first_row + row, node, nodes, x);
  }
};

/// A team takes each block between its top and its leaves.
template <class Domain, Direction Way>
struct TransformRowBlocks {
  using Point = typename Domain::Point;

  LongRows<Domain, Way> rows;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamBlock<Point> block(team, rows.call.log_size);
    const Index item = rows.first_row + block.polynomial();
    Point x[radix];
    if constexpr (Way == Direction::forward) {
      block.load(rows.buffer(block.polynomial()), x);
      block.template transform<Way>(rows.call.ring_of(item), x);
      block.reverse_bits(x);
      rows.call.write(item, block.first(), block.step, x);
    } else {
      const bool is_whole = rows.call.bit_reversed;
      rows.call.read(item, block.first_in_spectrum(is_whole), block.step_in_spectrum(is_whole), x);
      if (is_whole) block.reverse_bits(x);
      block.template transform<Way>(rows.call.ring_of(item), x);
      block.store(x, rows.buffer(block.polynomial()));
    }
  }
};

/// Threads split the coefficients into blocks, or join those.
template <class Domain, Direction Way, int Count>
struct TransformRowTops {
  using Point = typename Domain::Point;

  LongRows<Domain, Way> rows;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const TopGroup<Point, Count> group(rows.call.log_size, thread);
    const Index item = rows.first_row + group.polynomial();
    Point x[Count];
    if constexpr (Way == Direction::forward) {
      rows.call.read(item, group.first(), group.step(), x);
      group.forward(rows.call.ring_of(item), x, rows.buffer(group.polynomial()));
    } else {
      group.inverse(rows.call.ring_of(item), rows.buffer(group.polynomial()), x);
      rows.call.write(item, group.first(), group.step(), x);
    }
  }
};

template <class Domain, Direction Way>
void transform_long_rows(Executor exec, const TransformCall<Domain, Way>& call) {
  using Point = typename Domain::Point;
  constexpr int log_block = log_block_size<Point>;
  constexpr int max_top_levels = Domain::fold == 2 ? 4 : 5;
  const Index capacity = call.workspace_bytes / Index{sizeof(Point)} >> call.log_size;
  for (Index first = 0; first < call.batch; first += capacity) {
    const Index count = smaller(capacity, call.batch - first);
    const LongRows<Domain, Way> rows{call, first};
    const auto take_tops = [&](const char* label) {
      with_top_count<Point, max_top_levels>(call.log_size, [&](auto points) {
        for_each_device_index(exec, label, TopGroup<Point, points>::threads(call.log_size, count),
                              TransformRowTops<Domain, Way, points>{rows});
      });
    };
    if constexpr (Way == Direction::forward) {
      if (!call.bit_reversed) {
        with_constant<max_team_log_size + 1, log_block + max_top_levels>(
            call.log_size, [&](auto log_size) {
              constexpr int levels = smaller(log_size - log_block + 2, max_top_levels);
              constexpr int log_class = log_size - levels;
              TeamBlock<Point>::launch(exec, "karyon::polynomial::transform_classes", log_size,
                                       count, TransformClasses<Domain, log_class, levels>{rows});
              for_each_device_index(exec, "karyon::polynomial::split_nodes", count << log_class,
                                    SplitNodes<Domain, log_class, levels>{rows});
            });
        continue;
      }
      take_tops("karyon::polynomial::split_into_blocks");
    }
    TeamBlock<Point>::launch(exec, "karyon::polynomial::transform_blocks", call.log_size, count,
                             TransformRowBlocks<Domain, Way>{rows});
    if constexpr (Way == Direction::inverse) take_tops("karyon::polynomial::join_blocks");
  }
}

}  // namespace karyon::detail::polynomial_kernels
