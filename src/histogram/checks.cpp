#include "histogram/checks.hpp"

#include <algorithm>

#include "histogram/edges.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail::histogram_kernels {

void check_method(const Checks& check, HistogramMethod method) {
  check.require(method >= HistogramMethod::automatic && method <= HistogramMethod::two_level,
                "method is ", static_cast<int>(method),
                "; expected automatic, scratch, scatter or two_level");
}

const char* column_name(int role, int rank) {
  constexpr const char* few[] = {"x", "y", "z"};
  constexpr const char* names[] = {"x0", "x1", "x2", "x3", "x4", "x5", "weights", "values", "mask"};
  if (role >= rank || rank > 3) return names[role];
  return rank == 1 ? "samples" : few[role];
}

Footprint footprint_of(const Column& column) {
  Footprint footprint(
      Strided<const char, Column::max_rank>{static_cast<const char*>(column.data), {}, {}});
  footprint.element_bytes = column.element_bytes();
  std::ranges::copy(column.extent, footprint.extent.begin());
  std::ranges::copy(column.stride, footprint.stride.begin());
  return footprint.axes(Column::max_rank - column.rank, column.rank);
}

void check_columns(const Checks& check, const Operands& operands, int rank,
                   int weights_per_sample) {
  Footprint shape = footprint_of(operands.column[0]);
  auto& expected = shape.extent;
  expected[shape.rank] = weights_per_sample;
  for (int role = 0; role < Operands::roles; ++role) {
    if (!operands.column[role].is_given()) continue;
    check.input(column_name(role, rank), footprint_of(operands.column[role]),
                {expected[0], expected[1], expected[2], expected[3]});
  }
}

Grid checked_grid(const Checks& check, std::span<const Axis* const> axes, int margin,
                  int weights_per_sample) {
  check.require(!axes.empty() && axes.size() <= Grid::max_rank, "there are ", axes.size(),
                " axes; expected 1 to ", Grid::max_rank);
  Grid grid{.margin = margin};
  double bins = 1;
  double cells = 1;
  for (const Axis* axis : axes) {
    grid.axis[grid.rank] = binning_of(*axis);
    bins *= axis->bins();
    cells *= grid.extent(grid.rank++);
  }
  check.require(bins <= UniformAxis::max_bins, "the axes have ", bins,
                " bins together; expected at most ", UniformAxis::max_bins);
  const double with_weights = cells * larger(weights_per_sample, 1);
  check.require(with_weights <= Grid::max_cells, "there are ", with_weights,
                " cells, with the flow cells and each weight; expected at most ", Grid::max_cells);
  grid.cells = static_cast<Cell>(cells);
  return grid;
}

Grid checked_grid(const Checks& check, const std::vector<Axis>& axes, int weights_per_sample) {
  constexpr int most_weights = 1 << 20;
  check.require(weights_per_sample >= 0 && weights_per_sample <= most_weights,
                "weights_per_sample is ", weights_per_sample, "; expected 1 to ", most_weights);
  std::vector<const Axis*> each(axes.size());
  std::ranges::transform(axes, each.begin(), [](const Axis& axis) { return &axis; });
  return checked_grid(check, each, 1, weights_per_sample);
}

void check_bins(const Checks& check, const char* name, const Footprint& bins, const Grid& grid) {
  const auto& axis = grid.axis;
  check.output(
      name, bins.axes(bins.rank - grid.rank, grid.rank),
      {axis[0].bins, axis[1].bins, axis[2].bins, axis[3].bins, axis[4].bins, axis[5].bins});
}

void check_same_axes(const Checks& check, const std::vector<Axis>& ours, const char* other,
                     const std::vector<Axis>& theirs) {
  check.require(ours.size() == theirs.size(), other, " has ", theirs.size(),
                " axes; expected this histogram's ", ours.size());
  const auto bins = [](const Axis& axis) {
    return kind_of(axis) == AxisKind::periodic ? " periodic bins from " : " bins from ";
  };
  for (std::size_t d = 0; d < ours.size(); ++d) {
    const Axis& a = ours[d];
    const Axis& b = theirs[d];
    check.require(a == b, "axis ", d, " of ", other, " has ", b.bins(), bins(b), b.edge(0), " to ",
                  b.edge(b.bins()), "; expected the same edges as this histogram's ", a.bins(),
                  bins(a), a.edge(0), " to ", a.edge(a.bins()));
  }
}

Samples check_call(const Checks& check, const HistogramCall& call) {
  check_method(check, call.method);
  check_columns(check, call.samples, call.rank);
  const Grid grid = checked_grid(check, std::span(call.axes).first(call.rank));
  check_bins(check, "counts", call.counts, grid);
  for (int d = 0; d < call.rank; ++d) {
    check.disjoint("counts", call.counts, column_name(d, call.rank),
                   footprint_of(call.samples.column[d]));
  }
  return {in_memory_order(call.samples), grid};
}

void check_fit(const Checks& check, const Column& samples, Index bins) {
  check.input("samples", footprint_of(samples));
  check_bin_count(check, bins, UniformAxis::max_bins);
}

}  // namespace karyon::detail::histogram_kernels
