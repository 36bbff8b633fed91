// The choice of method for a filter, and of kernel for the images of one call.
#include "conv2d/dispatch.hpp"

#include "conv2d/across.hpp"
#include "conv2d/device/strip_sequence.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

// The costs below estimate a kernel's instructions, over all its threads.

template <class... Counts>
double product_of(Counts... counts) {
  return (static_cast<double>(counts) * ...);
}

/// The kernels that take taps phase by phase count their steps in ints.
bool has_short_steps(const ImageAxis& axis) {
  constexpr int most = 1 << 10;
  return axis.stride <= most && axis.dilation <= most;
}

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
double cost_in_scratch(const Convolution<T>& problem, StripShape strip) {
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
  return product_of(teams, strip_team_size, problem.planes.taps, rows.tap_blocks(row_block),
                    stages + sums);
}

template <class T>
double cost_in_lines(const Convolution<T>& problem) {
  const ImageAxis& columns = problem.columns;
  if (has_channels_last(problem) || images_interleaved(problem.output) ||
      !has_short_steps(columns) || line_teams(problem) >= max_32_bit_extent)
    return unfit;
  constexpr int outputs = line_outputs<T> / line_team_size;
  const Index sectors = smaller<Index>(columns.cell_step(), sector_bytes / sizeof(T));
  const double stages = product_of(columns.tap_blocks(max_line_taps), 120 + 4 * outputs * sectors);
  const double sums = product_of(columns.taps, outputs * problem.pack_size() + 1);
  return product_of(line_teams(problem), line_team_size, problem.group_channels(),
                    problem.planes.taps, problem.rows.taps, stages + sums);
}

template <class T>
double cost_in_registers(const Convolution<T>& problem, const DeviceLimits& limits) {
  const int height = register_strip(problem, limits);
  // The kernel counts threads, and offsets within a plane, in 32 bits too.
  const auto span = [&](int axis) {
    return (problem.input.extent[axis] - 1) * problem.input.stride[axis];
  };
  if (!problem.fits_32_bits() || strip_count(problem, height) >= max_32_bit_extent ||
      larger(span(3), span(4)) >= max_32_bit_extent)
    return unfit;
  const ImageAxis& rows = problem.rows;
  const Index shared_rows = rows.stride == rows.dilation ? smaller<Index>(rows.taps, 3) : 1;
  const Index span_rows = height + shared_rows - 1;
  const double column =
      product_of(ceil_div(problem.group_channels(), channel_lanes(problem)), problem.columns.taps,
                 20 + 5 * span_rows + height * shared_rows * problem.pack_size());
  return product_of(strip_count(problem, height),
                    150 + product_of(problem.planes.taps, ceil_div(rows.taps, shared_rows),
                                     product_of(8, span_rows) + column));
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
Choice choose_direct(const Convolution<T>& problem, const DeviceLimits& limits) {
  const Strip strip = strip_in_scratch(problem);
  const double in_scratch = images_interleaved(problem.output)
                                ? cost_in_scratch<true>(problem, shape_of<T>(strip))
                                : cost_in_scratch<false>(problem, shape_of<T>(strip));
  const double in_lines = cost_in_lines(problem);
  const double in_registers = cost_in_registers(problem, limits);
  // A call this small is bound by its launch, and the kernel in scratch needs no other.
  const double small = product_of(limits.resident_threads(), 100);
  const double least = std::min({in_scratch, in_lines, in_registers});
  if (cost_as_stencil(problem) < least) return {Kernel::device_stencil};
  if (least == unfit) return {Kernel::plain};
  if (in_scratch <= larger(least, small)) return {Kernel::device_scratch, strip};
  return {in_lines == least ? Kernel::device_lines : Kernel::device_registers};
}

}  // namespace

Packing choose_packing(const FilterShape& shape, Conv2dMethod method, const Machine& machine) {
  using enum Conv2dMethod;
  const Index filters = shape.filters;
  if (method == blas_gemm) return {shape, method, larger<Index>(filters, 1)};
  // With fewer filters, too much of the product's pack would be zeros.
  const int dense = machine.gpu ? product_pack / 2 + 1 : 2 * register_pack;
  if (method != direct && method != implicit_gemm)
    method = filters >= dense ? implicit_gemm : direct;
  if (!machine.gpu) {
    return {shape, method,
            vector_pack(method == direct ? smaller<Index>(filters, register_pack) : filters)};
  }
  if (method == direct) return {shape, method, filters > 1 ? register_pack : 1};
  return {shape, method, product_pack, true};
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
  if (method == Conv2dMethod::direct) return choose_direct(for_strips(problem), *machine.gpu);
  const bool fits = problem.fits_32_bits() && product_teams(problem) < max_32_bit_extent;
  return {fits ? Kernel::device_product : Kernel::plain};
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
KARYON_INSTANTIATE(KARYON_REALS, host_cycles)
KARYON_INSTANTIATE(KARYON_REALS, as_one_sweep)

}  // namespace karyon::detail::conv2d_kernels
