#include "histogram/dispatch.hpp"

#include "histogram/device/column_scratch.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// Fewer samples than this do not repay the launches of two levels.
constexpr Index two_level_samples = 1 << 18;

template <class Kind>
HistogramMethod best_method(Cell cells, Index size, const Machine& machine) {
  const bool groups_pay =
      size >= larger<Index>(two_level_samples, cells) && cells <= Groups<Kind>::max_cells;
  if (machine.gpu) {
    // Windows that run together share their reads through the cache.
    constexpr Cell most_windows = 5;
    if (cells <= most_windows * device_scratch_cells<Kind>(*machine.gpu))
      return HistogramMethod::scratch;
    const bool atomics_seldom_meet = Kind::weighted && cells > 1 << 17;
    return groups_pay && !atomics_seldom_meet ? HistogramMethod::two_level
                                              : HistogramMethod::scatter;
  }
  if (cells <= host_scratch_cells<Kind>) return HistogramMethod::scratch;
  const bool copy_is_cached = cells * sizeof(Tally<Kind>) <= 2 << 20;
  return groups_pay && !copy_is_cached ? HistogramMethod::two_level : HistogramMethod::scatter;
}

/// The longest pass of two levels whose groups fit the budget. It may be 0 or less.
template <class Kind>
Index two_level_pass(Cell cells, Index size, Index budget, const Machine& machine) {
  constexpr Index tile = Groups<Kind>::tile_size;
  // Passes this long repay the merging of every group, and need no more than the GPU's pool keeps.
  constexpr Index device_pass = Kind::weighted ? 3 << 22 : 1 << 26;
  const Index host_pass = larger<Index>(1 << 22, Index{4} * cells);
  size = smaller(size, machine.gpu ? device_pass : host_pass);
  if (Groups<Kind>::bytes(size, cells) <= budget) return size;
  const Index fixed = Groups<Kind>::bytes(0, cells);
  return (budget - fixed) / (Groups<Kind>::bytes(tile, cells) - fixed) * tile;
}

/// Whether the kernel for one column is compiled for the samples and the axis, and has room.
bool suits_column(const FillShape& fill, const DeviceLimits& limits) {
  const Binning& axis = fill.grid.axis[0];
  if (axis.rule == Binning::Rule::nearest_edge || fill.samples.element_bytes() == 1) return true;
  const bool floats =
      fill.samples.type == Column::Type::f32 || fill.samples.type == Column::Type::f64;
  const Cell window = column_windows(fill.samples, fill.kept_cells, limits).size;
  return floats && axis.rule == Binning::Rule::guided &&
         scratch_bytes<ColumnScratch>(axis, true, window) <= limits.team_scratch_bytes;
}

template <class Kind>
Kernel scratch_kernel(const FillShape& fill, const Machine& machine) {
  const Column& samples = fill.samples;
  if (!machine.gpu) return Kernel::host_scratch;
  if (Kind::weighted) return Kernel::device_weights;
  if (fill.grid.rank > 1) return Kernel::device_scratch;
  if (samples.rows == 1 && suits_column(fill, *machine.gpu)) return Kernel::device_column;
  if (samples.rows > 1 && samples.row_stride < samples.stride) return Kernel::device_adjacent_rows;
  return Kernel::device_scratch;
}

}  // namespace

template <class Kind>
Choice choose_kernel(const FillShape& fill, const Machine& machine) {
  const Index rows = fill.samples.rows;
  const Index size = smaller(fill.samples.size, Points::max_size);
  const Cell cells = fill.grid.cells();
  if (rows == 0 || size == 0) return {Kernel::atomics, size};

  const bool named = fill.method != HistogramMethod::automatic;
  const bool side_by_side =
      rows >= 16 * Index{machine.threads} && fill.samples.row_stride < fill.samples.stride;
  if (!named && !machine.gpu && side_by_side) return {Kernel::host_across_rows, size};

  const HistogramMethod method = named ? fill.method : best_method<Kind>(cells, size, machine);
  if (method == HistogramMethod::scratch) return {scratch_kernel<Kind>(fill, machine), size};
  if (method == HistogramMethod::two_level) {
    const Index pass = two_level_pass<Kind>(cells, size, fill.budget, machine);
    const Kernel kernel = machine.gpu ? Kernel::device_two_level : Kernel::host_two_level;
    if (pass >= (named ? 1 : two_level_samples))
      return {kernel, pass, Groups<Kind>::bytes(pass, cells)};
  }
  if (machine.gpu) return {Kernel::atomics, size};

  const int parts = host_parts(machine.threads, rows, size);
  const Index bytes = parts == 1 ? 0 : rows * parts * cells * Index{sizeof(Tally<Kind>)};
  if (bytes > fill.budget) return {Kernel::atomics, size};
  return {Kernel::host_copies, size, bytes, parts};
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, choose_kernel)

}  // namespace karyon::detail::histogram_kernels
