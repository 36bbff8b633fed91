// The choice of method for a filter, and of kernel for the images of one call.
#include "conv2d/dispatch.hpp"

#include "conv2d/across.hpp"
#include "conv2d/axis_matrices.hpp"
#include "conv2d/channel_parts.hpp"
#include "conv2d/device/strip_sequence.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

// The costs below estimate a kernel's instructions, over all its threads.

constexpr int instructions_for_a_byte = 10;  // that memory moves in the same time

template <class... Counts>
double product_of(Counts... counts) {
  return (static_cast<double>(counts) * ...);
}

/// Too few threads take as long as enough of them would.
double on_threads(double threads, double each, const DeviceLimits& limits) {
  return larger(threads, limits.resident_threads(384)) * each;
}

/// The kernels that take taps phase by phase count their steps in ints.
bool has_short_steps(const ImageAxis& axis) {
  constexpr int most = 1 << 10;
  return axis.stride <= most && axis.dilation <= most;
}

/// Under a long stride, each phase of the taps waits for the same sectors again.
int stage_waits(const ImageAxis& columns) { return columns.stride >= 3 ? 3 : 1; }

/// A stage of one channel would then take one number from each sector.
template <class T>
bool has_channels_last(const Images<T>& images) {
  return channels_last(images.input) || channels_last(images.output);
}

template <class T>
Strip strip_in_scratch(const Convolution<T>& problem) {
  if (problem.pack_size() > 1) {
    const bool many_channels = problem.group_channels() >= 4;
    return many_channels && problem.packs() % 2 == 0 ? Strip::two_packs : Strip::one_pack;
  }
  // One large filter is bound by its reads of scratch, of which tall strips make fewer.
  const bool tall = problem.rows.taps * problem.columns.taps >= 200 / Index{sizeof(T)} &&
                    problem.output.extent[3] >= 128 * problem.rows.output_step() &&
                    !images_interleaved(problem.output);
  return tall ? Strip::one_filter_tall : Strip::one_filter;
}

template <bool Interleaved, class T>
double cost_in_scratch(const Convolution<T>& problem, StripShape strip,
                       const DeviceLimits& limits) {
  const ImageAxis& rows = problem.rows;
  if (has_channels_last(problem) || !problem.fits_32_bits() || !has_short_steps(rows) ||
      !has_short_steps(problem.columns))
    return unfit;
  // The kernel counts teams, the cells of its sequence, and offsets within a strip in 32 bits too.
  const StripSequence<Interleaved> sequence(problem, strip.height);
  const Index teams = ceil_div(problem.group_filters, strip.filters) *
                      sequence.segments(strip_team_size) * problem.groups();
  const double down = product_of(strip.height, rows.cell_step(),
                                 larger(problem.input.stride[3], problem.output.stride[3]));
  if (larger(down, larger(teams, sequence.all_cells())) >= max_32_bit_extent) return unfit;

  const Index row_block = equal_part(rows.phase_taps(), max_row_block);
  const Index span = strip.height + row_block - 1;
  const Index channels = problem.group_channels();
  const Index sectors = smaller<Index>(problem.columns.stride, sector_bytes / sizeof(T));
  const double stages = product_of(problem.columns.tap_blocks(sequence.column_block()),
                                   150 + channels * (30 + (1 + 2 * sectors) * span));
  const double sums =
      product_of(channels, problem.columns.taps, span + strip.height * row_block * strip.filters);
  return on_threads(product_of(teams, strip_team_size),
                    product_of(problem.planes.taps, rows.tap_blocks(row_block),
                               stage_waits(problem.columns) * stages + sums),
                    limits);
}

template <class T>
double cost_in_lines(const Convolution<T>& problem, const DeviceLimits& limits) {
  const ImageAxis& columns = problem.columns;
  if (has_channels_last(problem) || images_interleaved(problem.output) ||
      !has_short_steps(columns) || line_teams(problem) >= max_32_bit_extent)
    return unfit;
  constexpr int outputs = line_outputs<T> / line_team_size;
  const Index sectors = smaller<Index>(columns.cell_step(), sector_bytes / sizeof(T));
  const double stages = product_of(columns.tap_blocks(max_line_taps), 120 + 4 * outputs * sectors);
  const double sums = product_of(columns.taps, outputs * problem.pack_size() + 1);
  return on_threads(product_of(line_teams(problem), line_team_size),
                    product_of(problem.group_channels(), problem.planes.taps, problem.rows.taps,
                               stage_waits(columns) * stages + sums),
                    limits);
}

template <class T>
double cost_in_registers(const Convolution<T>& problem, const DeviceLimits& limits) {
  const auto [height, lanes] = register_strip(problem, limits);
  const Index threads = strip_count(problem, height) * lanes;
  // The kernel counts threads, and offsets within a plane, in 32 bits too.
  const auto span = [&](int axis) {
    return (problem.input.extent[axis] - 1) * problem.input.stride[axis];
  };
  if (!problem.fits_32_bits() || threads >= max_32_bit_extent ||
      larger(span(3), span(4)) >= max_32_bit_extent)
    return unfit;
  const ImageAxis& rows = problem.rows;
  const Index shared_rows = rows.stride == rows.dilation ? smaller<Index>(rows.taps, 3) : 1;
  const Index span_rows = height + shared_rows - 1;
  const double column = product_of(ceil_div(problem.group_channels(), lanes), problem.columns.taps,
                                   20 + 5 * span_rows + height * shared_rows * problem.pack_size());
  constexpr double waiting = 1.7;  // for its loads
  return waiting *
         on_threads(static_cast<double>(threads),
                    150 + product_of(problem.planes.taps, ceil_div(rows.taps, shared_rows),
                                     product_of(8, span_rows) + column),
                    limits);
}

template <class T>
bool suits_a_sweep(const Images<T>& images, int max_taps, bool is_volume) {
  const auto fits = [&](const ImageAxis& axis) {
    return axis.stride == 1 && axis.dilation == 1 && axis.taps <= max_taps;
  };
  const auto& input = images.input;
  const auto& outputs = images.output.extent;
  const bool fills_tiles = is_volume ? smaller(outputs[3], outputs[4]) >= 12 : outputs[4] >= 32;
  const Index plane =
      (input.extent[3] - 1) * input.stride[3] + (input.extent[4] - 1) * input.stride[4];
  return input.size() > 0 && images.planes.taps > 1 && fits(images.planes) && fits(images.rows) &&
         fits(images.columns) && fills_tiles && !has_channels_last(images) &&
         !images_interleaved(images.output) && images.fits_32_bits() && plane < max_32_bit_extent &&
         images.output.size() / outputs[2] < max_32_bit_extent;
}

template <class T>
double cost_as_stencil(const Convolution<T>& problem) {
  if (problem.group_channels() > 1 || problem.group_filters > 1 ||
      !suits_a_sweep(problem, max_stencil_taps, true))
    return unfit;
  const auto& extent = problem.output.extent;
  return product_of(
      extent[0], extent[1], extent[2] + problem.planes.taps + 4, round_up(extent[3], 32),
      round_up(extent[4], 32),
      20 + 1.15 * product_of(problem.planes.taps | 1, problem.rows.taps, problem.columns.taps));
}

template <class T>
double cost_as_product(const Convolution<T>& problem, const DeviceLimits& limits) {
  if (!problem.fits_32_bits() || product_teams(problem) >= max_32_bit_extent) return unfit;
  if (weight_gap(problem) != 0 && problem.group_channels() % max_product_depth != 0) return unfit;
  // Channels that do not fill a stage are copied one by one.
  constexpr int depth = 64 / sizeof(T);
  const Index ragged = problem.group_channels() % depth;
  const double copies = product_of(
      problem.taps(),
      ragged == 0 ? 40
                  : 100 + 12 * (ragged + smaller<Index>(problem.group_channels() - ragged, depth)));
  return on_threads(product_of(product_teams(problem), tile_positions),
                    2000 + product_of(round_up(problem.terms(), depth), 75) + copies, limits);
}

template <class T>
double cost_as_matrix(const Images<T>& images, const FieldShape& shape, bool is_separable,
                      const DeviceLimits& limits) {
  constexpr double max_side = 1 << 24;
  const double cells = volume_of(shape.cells);
  const double results = volume_of(shape.results);
  if (images.input.size() == 0 || !images.fits_32_bits() || larger(cells, results) > max_side ||
      larger(volume_of(shape.fields), shape.teams<T>()) >= max_32_bit_extent)
    return unfit;
  // An entry visits each place of a window that shows its cell.
  double places = is_separable ? 0 : 1;
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = images.axis(along);
    const auto own =
        static_cast<double>(axis.boundary == Boundary::constant ? 1
                            : axis.boundary == Boundary::clamp  ? axis.reach() / 4 + 1
                                                               : ceil_div(axis.reach(), axis.size));
    places = is_separable ? places + own : places * own;
  }
  const double sums = (matrix_fields<T> / 4.0 + 16) * smaller(std::ceil(results / 8) / 4, 1);
  return on_threads(
      shape.teams<T>() * matrix_team_size,
      1000 + std::ceil(cells / matrix_depth) * 100 + cells * (0.8 * sums + 30 + 3 * places),
      limits);
}

template <class T>
double cost_of_one_pass(const Images<T>& images) {
  return product_of(images.input.size() + images.output.size(), sizeof(T), instructions_for_a_byte);
}

/// Of the usual steps, or 0 for a single convolution, which has a choice of kernels itself.
template <class Problem>
double cost_without_matrix(const Problem& problem, Written written) {
  constexpr bool is_separable = requires { problem.factors; };
  const bool is_adjoint = written == Written::input;
  const auto outputs =
      static_cast<double>(is_adjoint ? problem.input.size() : problem.output.size());
  double terms = 0;
  if constexpr (is_separable) {
    terms = static_cast<double>(problem.planes.taps + problem.rows.taps + problem.columns.taps);
  } else {
    terms =
        product_of(problem.taps(), is_adjoint ? problem.group_filters : problem.group_channels());
  }
  double cost = larger((is_separable ? 2 : 1) * outputs * terms, 2.1 * cost_of_one_pass(problem));
  bool is_one_convolution = !is_separable;
  for (int along = 0; along < 3 && is_adjoint; ++along) {
    const ImageAxis& axis = problem.axis(along);
    const Index own_outputs = problem.input.extent[2 + along];
    const Index span = axis.span(own_outputs);
    const bool folds = axis.folds(own_outputs) && span > axis.size;
    if (folds) cost *= 1.2 * static_cast<double>(span) / static_cast<double>(axis.size);
    if (folds || axis.stride > 1) is_one_convolution = false;
  }
  return is_one_convolution ? 0 : cost;
}

template <class T>
Choice choose_direct(const Convolution<T>& given, Conv2dMethod method, const DeviceLimits& limits) {
  const Convolution<T> problem = for_strips(given);
  const Strip strip = strip_in_scratch(problem);
  const double in_scratch = images_interleaved(problem.output)
                                ? cost_in_scratch<true>(problem, shape_of<T>(strip), limits)
                                : cost_in_scratch<false>(problem, shape_of<T>(strip), limits);
  const bool may_multiply = method == Conv2dMethod::automatic && problem.pack_size() > 1;
  const std::pair<Kernel, double> costs[] = {
      {Kernel::plain, unfit},
      {Kernel::device_scratch, in_scratch},
      {Kernel::device_lines, cost_in_lines(problem, limits)},
      {Kernel::device_registers, cost_in_registers(problem, limits)},
      {Kernel::device_stencil, cost_as_stencil(problem)},
      {Kernel::device_product, may_multiply ? cost_as_product(given, limits) : unfit},
      {Kernel::device_matrix, cost_as_matrix(given, FieldShape(given), false, limits)}};
  const auto [kernel, cost] = std::ranges::min(costs, {}, &std::pair<Kernel, double>::second);
  // A call this small is bound by its launch, and the kernel in scratch needs no other.
  const bool is_small = in_scratch <= on_threads(0, 2200, limits);
  const bool repacks = kernel == Kernel::device_registers || kernel == Kernel::device_product;
  return {is_small && repacks ? Kernel::device_scratch : kernel, strip, cost};
}

}  // namespace

Packing choose_packing(const FilterShape& shape, Conv2dMethod method, const Machine& machine) {
  using enum Conv2dMethod;
  const Index filters = shape.filters;
  if (method == blas_gemm) return {shape, method, larger<Index>(filters, 1)};
  // With fewer filters, too much of the product's pack would be zeros.
  const int dense = machine.gpu ? product_pack / 2 + 1 : 2 * register_pack;
  if (method != direct && method != implicit_gemm)
    method = filters >= dense ? implicit_gemm : automatic;
  if (!machine.gpu) {
    return {
        shape, method,
        vector_pack(method == implicit_gemm ? filters : smaller<Index>(filters, register_pack))};
  }
  return {shape, method,
          method == implicit_gemm ? product_pack
          : filters > 1           ? register_pack
                                  : 1,
          true};
}

template <class T>
Choice choose_kernel(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine) {
  if (problem.input.size() == 0) return {Kernel::plain};
  if (method == Conv2dMethod::blas_gemm) return {Kernel::blas};
  if (!machine.gpu) {
    const double across = cost_across_fields(problem, Written::output, machine.threads);
    const bool is_cheaper = across < unfit && across < cost_in_vectors(problem, machine.threads);
    return {is_cheaper ? Kernel::host_across_fields : Kernel::host_vectors};
  }
  if (method != Conv2dMethod::implicit_gemm) return choose_direct(problem, method, *machine.gpu);
  const double cost = cost_as_product(problem, *machine.gpu);
  return {cost < unfit ? Kernel::device_product : Kernel::plain, {}, cost};
}

template <class T>
Index choose_part_length(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine,
                         Index room) {
  if (room == 0 || 2 * problem.output.size() > room || problem.input.size() == 0) return 0;
  const double launch = on_threads(0, 1000, *machine.gpu);
  const auto cost_of = [&](const Convolution<T>& own) {
    return launch + choose_kernel(own, method, machine).cost;
  };
  Index best = 0;
  double least = 0.8 * cost_of(problem);  // the estimates are rough
  const auto longest =
      static_cast<Index>(std::bit_floor<std::uint64_t>(problem.group_channels() - 1));
  for (Index length = longest; length > 0; length /= 2) {
    const ChannelParts<T> parts(problem, length, nullptr);
    if (parts.sums.size() > room) break;
    const double adding =
        launch + product_of(parts.sums.size(), sizeof(T), 2 * instructions_for_a_byte);
    const double cost =
        cost_of(parts.whole_parts) + (parts.rest ? cost_of(*parts.rest) : 0) + adding;
    if (cost < least) {
      least = cost;
      best = length;
    }
  }
  return best;
}

template <class Problem>
bool suits_a_matrix(const Problem& problem, Written written, const DeviceLimits& limits) {
  constexpr bool is_separable = requires { problem.factors; };
  return cost_as_matrix(problem, FieldShape(problem), is_separable, limits) <
         cost_without_matrix(problem, written);
}

template <class T>
bool suits_axis_matrices(const SeparableConvolution<T>& adjoint, const DeviceLimits& limits) {
  const AxisMatrices<T> matrices(adjoint);
  if (!matrices.fits()) return false;
  double each = 0;
  matrices.for_each_pass(0, nullptr, [&](const SeparableConvolution<T>& pass) {
    each +=
        on_threads(0, 1000, limits) +
        larger(cost_as_matrix(pass, FieldShape(pass), true, limits), 1.3 * cost_of_one_pass(pass));
  });
  return product_of(each, matrices.batches()) <
         smaller(cost_as_matrix(adjoint, FieldShape(adjoint), true, limits),
                 cost_without_matrix(adjoint, Written::input));
}

template <class T>
double host_cycles(const Convolution<T>& problem, int threads) {
  return smaller(cost_across_fields(problem, Written::output, threads),
                 cost_in_vectors(problem, threads));
}

template <class T>
std::optional<SeparableConvolution<T>> as_one_sweep(const SeparableConvolution<T>& problem,
                                                    const Machine& machine) {
  SeparableConvolution<T> sweep = along_memory(problem);
  if (sweep.factors[0].extent[0] == 0) sweep.swap(0, 1);
  const bool is_volume = sweep.factors[1].extent[0] > 0;
  if (machine.gpu && suits_a_sweep(sweep, max_sweep_taps[is_volume ? 1 : 0], is_volume))
    return sweep;
  return std::nullopt;
}

KARYON_INSTANTIATE(KARYON_REALS, choose_kernel)
KARYON_INSTANTIATE(KARYON_REALS, choose_part_length)
KARYON_INSTANTIATE(KARYON_REALS, host_cycles)
KARYON_INSTANTIATE(KARYON_REALS, as_one_sweep)
KARYON_INSTANTIATE(KARYON_REALS, suits_axis_matrices)
KARYON_ONE_FUNCTION(suits_a_matrix, Convolution<float>)
KARYON_ONE_FUNCTION(suits_a_matrix, Convolution<double>)
KARYON_ONE_FUNCTION(suits_a_matrix, SeparableConvolution<float>)
KARYON_ONE_FUNCTION(suits_a_matrix, SeparableConvolution<double>)

}  // namespace karyon::detail::conv2d_kernels
