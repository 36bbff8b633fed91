#include "histogram/checks.hpp"

#include <optional>

#include "histogram/edges.hpp"

namespace karyon::detail::histogram_kernels {

void check_method(const Checks& check, HistogramMethod method) {
  check.require(method >= HistogramMethod::automatic && method <= HistogramMethod::two_level,
                "method is ", static_cast<int>(method),
                "; expected automatic, scratch, scatter or two_level");
}

const char* column_name(int d, int rank) {
  constexpr const char* coordinates[] = {"x", "y", "z"};
  if (d == rank) return "weights";
  return rank == 1 ? "samples" : coordinates[d];
}

void check_columns(const Checks& check, std::span<const Column> columns, int rank) {
  for (int d = 0; d < std::ssize(columns); ++d) {
    check.input(column_name(d, rank), footprint_of(columns[d]).axes(1, 1), {columns[0].size});
  }
}

Footprint footprint_of(const Column& column) {
  std::optional<Footprint> footprint;
  with_type(column, [&](const auto& view) { footprint.emplace(view); });
  return footprint.value();
}

Grid checked_grid(const Checks& check, std::span<const Axis* const> axes) {
  Grid grid;
  double bins = 1;
  for (const Axis* axis : axes) {
    grid.axis[grid.rank++] = binning_of(*axis);
    bins *= axis->bins();
  }
  check.require(bins <= UniformAxis::max_bins, "the axes have ", bins,
                " bins together; expected at most ", UniformAxis::max_bins);
  grid.bins = static_cast<Cell>(bins);
  Cell next = grid.bins;
  for (auto& of_kind : grid.flow_cell) {
    for (int d = 0; d < grid.rank; ++d) of_kind[d] = next++;
  }
  return grid;
}

void check_bins(const Checks& check, const char* name, const Footprint& bins, const Grid& grid) {
  check.output(name, bins.axes(Grid::max_rank - grid.rank, grid.rank),
               {grid.axis[0].bins, grid.axis[1].bins, grid.axis[2].bins});
}

Grid check_call(const Checks& check, const HistogramCall& call) {
  check_method(check, call.method);
  check_columns(check, std::span(call.samples).first(call.rank), call.rank);
  const Grid grid = checked_grid(check, std::span(call.axes).first(call.rank));
  check_bins(check, "counts", call.counts, grid);
  for (int d = 0; d < call.rank; ++d)
    check.disjoint("counts", call.counts, column_name(d, call.rank), footprint_of(call.samples[d]));
  return grid;
}

void check_fit(const Checks& check, const Column& samples, Index bins) {
  check_columns(check, {&samples, 1}, 1);
  check_bin_count(check, bins, UniformAxis::max_bins);
}

}  // namespace karyon::detail::histogram_kernels
