// Tables of roots. That of a transform of 2^log_size points has as many.
#pragma once

#include "backend/device_limits.hpp"
#include "math/complex_ring.hpp"

namespace karyon::detail::math {

/// Where a GPU cuts a polynomial into blocks, each block has a table of its own, and the roots of
/// the top levels lie in the first slots of those, which are otherwise unused.
struct TableShape {
  int log_size;
  int top_levels = 0;
  /// On the host, the last levels may have their roots in the order of the vectors above them.
  int lane_levels = 0;

  /// Where a table has what a plain one would have at `slot`.
  [[nodiscard]] KOKKOS_FUNCTION int place_of(int slot) const {
    const int bits = log_size - lane_levels;
    return slot >> bits == 0 ? slot : (slot >> bits << bits) + reversed_bits(slot, bits);
  }
};

template <class Point>
TableShape table_shape(int log_size, const Machine& machine) {
  const bool in_blocks = machine.gpu && log_size > max_team_log_size;
  return {log_size, in_blocks ? log_size - log_block_size<Point> : 0};
}

/// The node whose root a slot holds. Slot 0 is not used, and repeats the top node.
struct Node {
  int level = 0;
  int index;
  int log_size;

  KOKKOS_FUNCTION Node(TableShape shape, Index slot) : log_size(shape.log_size) {
    const int log_block = log_size - shape.top_levels;
    const auto block = static_cast<int>(slot >> log_block);
    const auto in_block = static_cast<int>(slot) - (block << log_block);
    const int place = in_block > 0 ? in_block : block;
    while (place >> level > 1) ++level;
    index = place & ((1 << level) - 1);
    if (in_block == 0) return;
    index = block + (index << shape.top_levels);
    level += shape.top_levels;
  }

  [[nodiscard]] KOKKOS_FUNCTION int power_of_psi() const {
    return (2 * index + 1) << (log_size - 1 - level);
  }
};

void fill_complex_roots(Executor exec, const char* label, TableShape shape,
                        ComplexPoint<double>* table);

/// The table of a ScrambledFft, where the nodes above each pass lie in the order of its threads.
void fill_scrambled_roots(Executor exec, const char* label, int log_size,
                          ComplexPoint<double>* table);

/// The doubles of scratch that a team of whole warps needs for that transform.
KOKKOS_FORCEINLINE_FUNCTION constexpr int scrambled_cells(int log_size, int team_size) {
  const int widest_padding = log_size % 3 == 0 ? 8 : 1 << log_size % 3;
  return team_size / 32 * radix * (32 + widest_padding);
}

}  // namespace karyon::detail::math
