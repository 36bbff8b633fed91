// How samples of any shape and layout are cut into the passes that kernels take.
#pragma once

#include <array>

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

using Extents = std::array<Index, Column::max_rank>;

/// The same elements in the order in which the leading column lies in memory, on the fewest axes.
Operands in_memory_order(const Operands& operands, int leader = 0);

/// The extents of the largest passes of at most `most` padded samples in each row.
Extents pass_extents(const Samples& samples, Index most);

/// Not inlined, so that its copies leave the stack before a kernel runs.
[[gnu::noinline]] Points part_of(const Samples& samples, const Extents& first,
                                 const Extents& extents);

/// Calls `visit(points, first_row)` for passes that cover the samples.
template <class Visit>
void for_each_pass(const Samples& samples, const Extents& pass, const Visit& visit) {
  if (samples.column[0].size() == 0) return;
  Extents first{};
  for (int axis = 0; axis >= 0;) {
    visit(part_of(samples, first, pass), samples.by_rows ? first[2] : 0);
    for (axis = Column::last; axis >= 0; --axis) {
      first[axis] += pass[axis];
      if (first[axis] < samples.extent(axis)) break;
      first[axis] = 0;
    }
  }
}

}  // namespace karyon::detail::histogram_kernels
