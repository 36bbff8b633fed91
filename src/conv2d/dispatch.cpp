// The choice of method for a filter, and of kernel for the images of one call.
#include "conv2d/dispatch.hpp"

#include <optional>

#include "conv2d/device/strip_sequence.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

/// Nothing, where the kernel in registers suits better.
template <class T>
std::optional<Strip> strip_in_scratch(const Convolution<T>& problem) {
  const auto skips = [](const ImageAxis& axis) { return axis.stride > 1 || axis.dilation > 1; };
  if (skips(problem.rows) || skips(problem.columns)) return std::nullopt;
  const bool many_channels = problem.group_channels() > 4;
  if (channels_last(problem.input) || channels_last(problem.output)) {
    // A stage takes one number from each sector, and the cache must keep the rest for the next
    // channels. It can do so under the shortest strips.
    if (problem.groups() == 1 && many_channels) return Strip::two_packs;
    return std::nullopt;
  }
  if (problem.pack_size() > 1)
    return many_channels && problem.packs() % 2 == 0 ? Strip::two_packs : Strip::one_pack;
  // One large filter is bound by its reads of scratch, of which tall strips make fewer.
  const bool tall = problem.rows.taps * problem.columns.taps * Index{sizeof(T)} >= 200 &&
                    problem.output.extent[2] >= 128 && !images_interleaved(problem.output);
  return tall ? Strip::one_filter_tall : Strip::one_filter;
}

/// The kernel counts teams, the cells of its sequence, and offsets within a strip in 32 bits too.
template <class T>
bool scratch_fits_32_bits(const Convolution<T>& problem, StripShape strip) {
  const auto fits = [&](const auto& sequence) {
    const Index teams = ceil_div(problem.group_filters, strip.filters) *
                        sequence.segments(strip_team_size) * problem.groups();
    const Index span = strip.height * larger(problem.input.stride[2], problem.output.stride[2]);
    return std::max({teams, sequence.all_cells(), span}) < max_32_bit_extent;
  };
  if (!problem.fits_32_bits()) return false;
  return images_interleaved(problem.output) ? fits(StripSequence<true>(problem, strip.height))
                                            : fits(StripSequence<false>(problem, strip.height));
}

/// The kernel counts threads, and offsets within a plane, in 32 bits too.
template <class T>
bool registers_fit_32_bits(const Convolution<T>& problem) {
  const auto span = [&](int axis) {
    return (problem.input.extent[axis] - 1) * problem.input.stride[axis];
  };
  return problem.fits_32_bits() && strip_count(problem, tall_strip) < 2 * max_32_bit_extent &&
         larger(span(2), span(3)) < max_32_bit_extent;
}

}  // namespace

Packing choose_packing(const Conv2dLayer& layer, const Machine& machine) {
  using enum Conv2dMethod;
  const Index groups = layer.options.groups;
  const Index filters = layer.filter[0] / groups;
  Conv2dMethod method = layer.options.method;
  // With fewer filters, too much of the product's pack would be zeros.
  const int dense = machine.gpu ? product_pack / 2 + 1 : 2 * register_pack;
  if (method == automatic) method = filters >= dense ? implicit_gemm : direct;

  const auto in_packs_of = [&](Index pack, bool channels_innermost = false) {
    return Packing{layer.filter, groups, method, pack, channels_innermost};
  };
  if (method == blas_gemm) return in_packs_of(larger<Index>(filters, 1));
  if (!machine.gpu)
    return in_packs_of(
        vector_pack(method == direct ? smaller<Index>(filters, register_pack) : filters));
  if (method == direct) return in_packs_of(filters > 1 ? register_pack : 1);
  return in_packs_of(product_pack, true);
}

template <class T>
Choice choose_kernel(const Convolution<T>& problem, Conv2dMethod method, const Machine& machine) {
  if (problem.input.size() == 0) return {Kernel::plain};
  if (method == Conv2dMethod::blas_gemm) return {Kernel::blas};
  if (!machine.gpu) {
    const bool fits = problem.rows.taps * problem.columns.taps <= max_listed_terms;
    return {fits ? Kernel::host_vectors : Kernel::plain};
  }
  if (method == Conv2dMethod::implicit_gemm) {
    const bool fits = problem.fits_32_bits() && product_teams(problem) < max_32_bit_extent;
    return {fits ? Kernel::device_product : Kernel::plain};
  }
  const Convolution<T> by_rows = along_memory(problem);
  const std::optional<Strip> strip = strip_in_scratch(by_rows);
  if (strip && scratch_fits_32_bits(by_rows, shape_of<T>(*strip)))
    return {Kernel::device_scratch, *strip};
  return {registers_fit_32_bits(by_rows) ? Kernel::device_registers : Kernel::plain};
}

KARYON_INSTANTIATE(KARYON_REALS, choose_kernel)

}  // namespace karyon::detail::conv2d_kernels
