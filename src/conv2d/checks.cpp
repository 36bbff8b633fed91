#include "conv2d/checks.hpp"

#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class Enum>
void check_enum(const Checks& check, const char* name, Enum value, Enum last, const char* type) {
  check.require(value >= Enum{} && value <= last, name, " is ", static_cast<int>(value),
                "; expected one of the values of karyon::", type);
}

void check_options(const Checks& check, const Conv2dOptions& options) {
  check_enum(check, "boundary", options.boundary, Boundary::mirror, "Boundary");
  check_enum(check, "same", options.same, SamePadding::odd_first, "SamePadding");
  check_enum(check, "method", options.method, Conv2dMethod::blas_gemm, "Conv2dMethod");
  check.require(options.method != Conv2dMethod::blas_gemm || has_blas,
                "method is blas_gemm; expected another, because Karyon was built without Kokkos "
                "Kernels");
  for (int axis = 0; axis < 2; ++axis) {
    check.require(options.stride[axis] >= 1, "stride[", axis, "] is ", options.stride[axis],
                  "; expected at least 1");
    check.require(options.dilation[axis] >= 1, "dilation[", axis, "] is ", options.dilation[axis],
                  "; expected at least 1");
  }
  for (int side = 0; side < 4; ++side) {
    const int padding = options.padding[side];
    check.require(padding >= 0, "padding[", side, "] is ", padding, "; expected at least 0");
    check.require(padding == 0 || options.same == SamePadding::none, "padding[", side, "] is ",
                  padding, "; expected 0, because same is set");
  }
  check.require(options.groups >= 1, "groups is ", options.groups, "; expected at least 1");
  check.require(options.fill == 0 || options.boundary == Boundary::constant, "fill is ",
                options.fill, "; expected 0, because boundary is not constant");
}

Index output_extent(const ImageAxis& axis, const Conv2dOptions& options, int along) {
  if (options.same != SamePadding::none) return ceil_div(axis.size, axis.stride);
  const Index slack = axis.size + axis.padding_before + options.padding[2 + along] - axis.reach();
  return slack < 0 ? 0 : slack / axis.stride + 1;
}

}  // namespace

void check_layer(const Checks& check, const Conv2dLayer& layer) {
  check_options(check, layer.options);
  constexpr Index max_taps = Index{1} << 30;  // so that taps times dilation cannot overflow
  for (const Index taps : {layer.filter[2], layer.filter[3]}) {
    check.require(taps >= 1 && taps <= max_taps, "filter has ", taps,
                  " taps along an axis; expected 1 to ", max_taps);
  }
  check.require(layer.filter[0] % layer.options.groups == 0, "groups is ", layer.options.groups,
                "; expected a divisor of the ", layer.filter[0], " filters");
}

Conv2dExtents output_extents(const Checks& check, const Conv2dExtents& input,
                             const Conv2dLayer& layer) {
  const auto& [k, c, r, s] = layer.filter;
  const Conv2dOptions& options = layer.options;
  check.require(input[1] % options.groups == 0, "groups is ", options.groups,
                "; expected a divisor of the ", input[1], " channels of input");
  check.require(input[1] / options.groups == c, "filter has extents (", k, ", ", c, ", ", r, ", ",
                s, "); expected (", k, ", ", input[1] / options.groups, ", ", r, ", ", s,
                ") for the ", input[1], " channels of input");
  return {input[0], k, output_extent(image_axis(input, layer, 0), options, 0),
          output_extent(image_axis(input, layer, 1), options, 1)};
}

ImageAxis image_axis(const Conv2dExtents& input, const Conv2dLayer& layer, int along) {
  const Conv2dOptions& options = layer.options;
  ImageAxis axis{input[2 + along],      layer.filter[2 + along], options.padding[along],
                 options.stride[along], options.dilation[along], options.boundary};
  if (options.same != SamePadding::none) {
    const Index last_window = (output_extent(axis, options, along) - 1) * axis.stride;
    const Index padding = larger<Index>(last_window + axis.reach() - axis.size, 0);
    axis.padding_before = (padding + (options.same == SamePadding::odd_first ? 1 : 0)) / 2;
  }
  return axis;
}

template <class T>
void check_weights(const Checks& check, const Conv2dWeights<T>& weights) {
  check.input("filter", weights.filter);
  if (weights.bias) check.input("bias", *weights.bias, {weights.filter.extent[0]});
}

template <class T>
void check_images(const Checks& check, const Conv2dImages<T>& images, const Conv2dLayer& layer) {
  const auto& [input, output, are_fields] = images;
  check.input("input", input);
  const auto [n, k, p, q] = output_extents(check, std::to_array(input.extent), layer);
  if (are_fields && k == 1) {
    check.output("output", Footprint(output).axes(2, 2), {p, q});
  } else {
    check.output("output", output, {n, k, p, q});
  }
  check.disjoint("output", output, "input", input);
  check.require(output.size() == 0 || layer.options.boundary == Boundary::constant ||
                    (input.extent[2] > 0 && input.extent[3] > 0),
                "input has planes of ", input.extent[2], " x ", input.extent[3],
                " cells; expected a cell for the boundary to repeat");
}

KARYON_INSTANTIATE(KARYON_REALS, check_weights)
KARYON_INSTANTIATE(KARYON_REALS, check_images)

}  // namespace karyon::detail::conv2d_kernels
