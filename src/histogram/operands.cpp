#include "histogram/operands.hpp"

#include <optional>

#include "support/workspace.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

Index bytes_of_edges(const Binning& axis) { return (axis.bins + Index{1}) * Index{sizeof(double)}; }
Index bytes_of_guide(const Binning& axis) { return axis.guide_size * Index{sizeof(std::uint32_t)}; }

bool needs_copy(Executor exec, const Binning& axis) {
  return exec.kind == Executor::Kind::device && axis.rule == Binning::Rule::guided;
}

}  // namespace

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
    with_type(columns[d], [&]<class T>(const Strided<T, 2>& view) {
      check.input(column_name(d, rank),
                  Strided<T, 1>{view.data, {view.extent[1]}, {view.stride[1]}}, {columns[0].size});
    });
  }
}

Footprint footprint_of(const Column& column) {
  std::optional<Footprint> footprint;
  with_type(column, [&](const auto& view) { footprint.emplace(view); });
  return footprint.value();
}

Grid make_grid(const Checks& check, std::span<const Axis> axes) {
  Grid grid;
  double bins = 1;
  for (const Axis& axis : axes) {
    grid.axis[grid.rank++] = binning_of(axis);
    bins *= axis.bins();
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

Index table_bytes(Executor exec, const Grid& grid) {
  Index bytes = 0;
  for (const Binning& axis : grid.axis) {
    if (needs_copy(exec, axis)) bytes += bytes_of_edges(axis) + bytes_of_guide(axis);
  }
  return round_up(bytes, 16);
}

void move_tables(Executor exec, Grid& grid, std::byte* memory) {
  const auto move = [&]<class T>(const T*& table, Index bytes) {
    upload(exec, memory, table, bytes);
    table = reinterpret_cast<const T*>(memory);
    memory += bytes;
  };
  for (Binning& axis : grid.axis) {
    if (!needs_copy(exec, axis)) continue;
    move(axis.edges, bytes_of_edges(axis));
    move(axis.guide, bytes_of_guide(axis));
  }
}

}  // namespace karyon::detail::histogram_kernels
