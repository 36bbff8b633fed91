#include "histogram/passes.hpp"

#include <algorithm>

namespace karyon::detail::histogram_kernels {

Operands in_memory_order(const Operands& operands, int leader) {
  const Column& leading = operands.column[leader];
  if (leading.rank == 1 || leading.size() == 0) return operands;
  std::array<int, Column::max_rank> fastest_first{3, 2, 1, 0};
  std::ranges::sort(fastest_first, {}, [&](int axis) {
    // An axis that repeats one element says nothing of the layout.
    return std::pair(static_cast<std::uint64_t>(leading.stride[axis] - 1), -axis);
  });

  Operands result = operands;
  for (Column& column : result.column) {
    std::ranges::fill(column.extent, 1);
    std::ranges::fill(column.stride, 0);
  }
  int newest = Column::max_rank;
  for (const int axis : fastest_first) {
    if (leading.extent[axis] == 1) continue;
    bool continues = newest < Column::max_rank;
    for (int role = 0; continues && role < Operands::roles; ++role) {
      const Column& merged = result.column[role];
      continues =
          operands.column[role].stride[axis] == merged.extent[newest] * merged.stride[newest];
    }
    if (!continues) --newest;
    for (int role = 0; role < Operands::roles; ++role) {
      result.column[role].extent[newest] *= leading.extent[axis];
      if (!continues) result.column[role].stride[newest] = operands.column[role].stride[axis];
    }
  }
  return result;
}

Extents pass_extents(const Samples& samples, Index most) {
  Extents pass{};
  for (int axis = Column::last; axis >= 0; --axis) {
    const Index whole = larger<Index>(samples.extent(axis), 1);
    pass[axis] = std::clamp<Index>(most, 1, whole);
    most /= axis == Column::last ? round_up(whole, batch_packet) : whole;
  }
  if (samples.by_rows) pass[2] = samples.row_count();
  return pass;
}

Points part_of(const Samples& samples, const Extents& first, const Extents& extents) {
  Samples part = samples;
  for (Column& column : part.column) {
    if (!column.is_given()) continue;
    for (int axis = 0; axis < Column::max_rank; ++axis) {
      column.data = address_of(column, first[axis] * column.stride[axis]);
      column.extent[axis] = smaller(extents[axis], column.extent[axis] - first[axis]);
    }
  }
  return Points(part);
}

}  // namespace karyon::detail::histogram_kernels
