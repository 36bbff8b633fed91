#include "histogram/dispatch.hpp"

#include "histogram/device/column_scratch.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// Fewer samples than this do not repay the launches of two levels.
constexpr Index two_level_samples = 1 << 18;

/// Windows that run together share their reads through the cache.
constexpr Cell most_windows = 5;

/// Two levels may sort the samples so many times before atomics are faster, where no cell is
/// crowded.
constexpr Cell most_sweeps = 3;

template <class Kind>
bool fits_device_scratch(const FillShape& fill, Index size, const DeviceLimits& limits) {
  const Cell cells = fill.kept_cells;
  if (is_averaging<Kind>)
    return cells <= (size < two_level_samples ? 15 : 3) * device_register_cells<Kind>;
  if (is_exact<Kind> && size < 4096) return false;
  if (fill.samples.row_count() > 1) return cells <= most_windows * device_word_cells(limits);
  return cells <= (most_windows - 1) * TableTeams(limits, weight_bytes(fill.samples)).slots;
}

template <class Kind>
HistogramMethod best_method(const FillShape& fill, Index size, const Machine& machine) {
  const Cell cells = fill.kept_cells;
  const bool groups_pay =
      size >= larger<Index>(two_level_samples, cells) &&
      cells <= (machine.gpu ? most_sweeps : 1) *
                   group_shape<Kind>(fill.samples, machine.gpu.has_value()).max_cells();
  if (machine.gpu) {
    if (fits_device_scratch<Kind>(fill, size, *machine.gpu)) return HistogramMethod::scratch;
    return groups_pay ? HistogramMethod::two_level : HistogramMethod::scatter;
  }
  if (fill.samples.nowhere() <= host_scratch_cells<Kind>) return HistogramMethod::scratch;
  const bool copy_is_cached = copy_bytes<Kind>(cells) <= (is_exact<Kind> ? 8 : 3) << 20;
  return groups_pay && !copy_is_cached ? HistogramMethod::two_level : HistogramMethod::scatter;
}

/// The longest pass of two levels whose groups fit the budget. It may be 0 or less.
Index two_level_pass(GroupShape shape, Cell cells, Index size, Index budget, bool on_gpu) {
  constexpr Index tile = GroupShape::tile_size;
  // Passes this long repay the merging of every group, and need no more than the GPU's pool keeps.
  const Index device_pass = (Index{1} << 27) / (2 + shape.entry_bytes) / tile * tile;
  const Index host_pass = larger<Index>(1 << 22, Index{4} * cells);
  size = smaller(size, on_gpu ? device_pass : host_pass);
  if (shape.bytes(size, cells) <= budget) return size;
  const Index fixed = shape.bytes(0, cells);
  return (budget - fixed) / (shape.bytes(tile, cells) - fixed) * tile;
}

/// Whether the kernel for one column is compiled for the samples and the axis, and has room.
bool suits_column(const FillShape& fill, const DeviceLimits& limits) {
  const Samples& samples = fill.samples;
  const Binning& axis = samples.grid.axis[0];
  const Column& column = samples.column[0];
  if (samples.grid.rank > 1 || samples.lines_in_row() > 1 || samples.variations > 0 ||
      samples.column[Operands::mask].is_given() || axis.period != 0)
    return false;
  const bool floats = column.type == Column::Type::f32 || column.type == Column::Type::f64;
  const bool guided = floats && axis.rule == Binning::Rule::guided;
  if (column.element_bytes() > 1 && !guided && axis.rule != Binning::Rule::nearest_edge)
    return false;
  return scratch_bytes<ColumnScratch>(axis, guided, column_counters(column, fill.kept_cells)) <=
         limits.team_scratch_bytes;
}

template <class Kind>
Choice device_scratch_choice(const FillShape& fill, Index size, const DeviceLimits& limits) {
  const Column& first = fill.samples.column[0];
  const auto tables = [&](bool surveys) {
    return Choice{Kernel::device_tables, size, 0, 1, surveys};
  };
  const Index survey_samples = Index{8} * limits.resident_threads();  // fewer do not repay one
  if (is_averaging<Kind>) return {Kernel::device_sorting, size};
  if (is_exact<Kind>) return tables(true);
  if (!is_counting<Kind>) {
    if (size < survey_samples) return {Kernel::device_sorting, size};
    const Index copies = Spilling::words(fill.kept_cells) * Index{sizeof(double)};
    const bool spills = fill.kept_cells > TableTeams(limits, weight_bytes(fill.samples)).slots;
    return {Kernel::device_tables, size, spills && copies <= fill.budget ? copies : 0, 1, true};
  }
  if (fill.samples.row_count() > 1)
    return {first.stride[2] < first.stride[3] ? Kernel::device_adjacent_rows : Kernel::device_rows,
            size};
  if (suits_column(fill, limits)) return {Kernel::device_column, size};
  return tables(size >= survey_samples && fill.kept_cells > TableTeams(limits, 0).slots);
}

template <class Kind>
Choice host_scatter_choice(const FillShape& fill, Index size, int threads) {
  const Index rows = fill.samples.row_count();
  const Cell cells = fill.samples.nowhere();
  const int parts = host_parts(threads, rows, size);
  const Index bytes = rows * parts * copy_bytes<Kind>(cells);
  // Clearing and merging a copy must cost less than the atomics or the cache misses that it saves.
  const bool pays =
      parts > 1 ? bytes / rows <= 256 * size : size >= Index{rows == 1 ? 2 : 16} * cells;
  if (pays && bytes <= fill.budget) return {Kernel::host_copies, size, bytes, parts};
  return {parts > 1 ? Kernel::atomics : Kernel::host_copies, size};
}

/// Fewer bytes than this do not repay a table.
Index many_bytes(const Machine& machine) { return machine.gpu ? 1 << 20 : 1 << 14; }

/// However many bins there are, bytes on one axis have only 256 values to count.
bool suits_byte_counts(const FillShape& fill, const Machine& machine) {
  const Samples& samples = fill.samples;
  return samples.grid.rank == 1 && samples.column[0].element_bytes() == 1 &&
         samples.column[0].size() >= many_bytes(machine) && fill.kept_cells > 16 * byte_values &&
         fill.budget >= samples.row_count() * byte_counts_workspace;
}

/// The workspace of Kernel::host_across_rows, or 0 where that does not suit.
Index bytes_across_rows(const FillShape& fill, const Machine& machine) {
  const Samples& samples = fill.samples;
  if (machine.gpu || samples.row_count() == 1 ||
      samples.column[0].stride[2] >= samples.column[0].stride[3])
    return 0;
  const RowBlocks blocks(samples, machine.threads);
  const bool shares_well =
      blocks.parts == machine.threads || samples.row_count() >= 16 * Index{machine.threads};
  const bool fits = blocks.bytes <= 16 << 20 && blocks.workers * blocks.bytes <= fill.budget;
  return shares_well && fits ? blocks.workers * blocks.bytes : 0;
}

}  // namespace

template <class Kind>
Choice choose_kernel(const FillShape& fill, const Machine& machine) {
  const Samples& samples = fill.samples;
  const Index rows = samples.row_count();
  const Index size = smaller(samples.padded_size(), Points::max_size);
  if (rows == 0 || size == 0) return {Kernel::atomics, size};

  const bool on_gpu = machine.gpu.has_value();
  const bool named = fill.method != HistogramMethod::automatic;
  if (is_counting<Kind> && !named) {
    if (suits_byte_counts(fill, machine))
      return {Kernel::byte_counts, size, rows * byte_counts_workspace};
    if (const Index bytes = bytes_across_rows(fill, machine); bytes > 0)
      return {Kernel::host_across_rows, size, bytes};
    if (!on_gpu && rows > 1 && size <= max_short_row) return {Kernel::host_short_rows, size};
  }

  const HistogramMethod method = named ? fill.method : best_method<Kind>(fill, size, machine);
  if (method == HistogramMethod::scratch) {
    return on_gpu ? device_scratch_choice<Kind>(fill, size, *machine.gpu)
                  : Choice{Kernel::host_scratch, size};
  }
  if (method == HistogramMethod::two_level) {
    const GroupShape shape = group_shape<Kind>(samples, on_gpu);
    const Index pass = two_level_pass(shape, fill.kept_cells, size, fill.budget, on_gpu);
    if (pass >= (named ? 1 : two_level_samples)) {
      return {on_gpu ? Kernel::device_two_level : Kernel::host_two_level, pass,
              shape.bytes(pass, fill.kept_cells), 1, on_gpu && Kind::numbers == 1};
    }
  }
  return on_gpu ? Choice{Kernel::atomics, size}
                : host_scatter_choice<Kind>(fill, size, machine.threads);
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, choose_kernel)

bool prefers_sum_variations(const FillShape& fill, Variations variations, const Machine& machine) {
  if (fill.method != HistogramMethod::automatic) return false;
  if (!machine.gpu) {
    // Every thread reads every sample's cell, and a peak must have cells for all of them.
    const Index threads = machine.threads;
    return threads <= 8 * Index{variations.count} &&
           fill.samples.grid.cells >= 32 * cells_of_an_owner * (threads - 1);
  }
  // Few weights in few cells would crowd a few lines of the totals, and scattered ones are slow to
  // read.
  const int bytes = weight_bytes(fill.samples);
  const bool side_by_side = variations.stride <= 2;
  const Cell slots = TableTeams(*machine.gpu, bytes).slots;
  return side_by_side ? variations.count >= 16 || fill.kept_cells > slots
                      : fill.kept_cells > 2 * slots;
}

Index rows_to_join(const FillShape& fill, const Machine& machine) {
  const Samples& samples = fill.samples;
  const Index rows = samples.row_count();
  // One at a time, long rows repay their launches, and a few that lie side by side their strides.
  const bool side_by_side = samples.column[0].stride[2] < samples.column[0].stride[3];
  if (rows < 8 || (!side_by_side && samples.line() >= 8 * two_level_samples)) return 1;
  if (!machine.gpu || fill.method != HistogramMethod::automatic ||
      samples.line() < fill.kept_cells || suits_byte_counts(fill, machine) ||
      fits_device_scratch<Counting>(fill, samples.line(), *machine.gpu))
    return 1;
  return equal_part(rows, GroupShape::for_counts().max_cells() / fill.kept_cells);
}

bool tabulates_bytes(const Samples& samples, Kernel kernel, const Machine& machine) {
  if (kernel == Kernel::atomics || kernel == Kernel::byte_counts ||
      kernel == Kernel::device_column || samples.column[0].size() < many_bytes(machine))
    return false;
  return std::any_of(samples.column, samples.column + samples.grid.rank, [](const Column& column) {
    return column.is_given() && column.element_bytes() == 1;
  });
}

}  // namespace karyon::detail::histogram_kernels
