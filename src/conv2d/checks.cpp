#include "conv2d/checks.hpp"

#include "conv2d/fourier_tiles.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/separable_plan.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class Enum>
void check_enum(const Checks& check, const char* name, Enum value, Enum last, const char* type) {
  check.require(value >= Enum{} && value <= last, name, " is ", static_cast<int>(value),
                "; expected one of the values of karyon::", type);
}

void check_options(const Checks& check, const Conv3dOptions& options, int axes) {
  check_enum(check, "boundary", options.boundary, Boundary::mirror, "Boundary");
  check_enum(check, "same", options.same, SamePadding::odd_first, "SamePadding");
  check_enum(check, "method", options.method, Conv2dMethod::fastest, "Conv2dMethod");
  check.require(options.method != Conv2dMethod::blas_gemm || has_blas,
                "method is blas_gemm; expected another, because Karyon was built without Kokkos "
                "Kernels");
  for (int axis = 0; axis < axes; ++axis) {
    const int stride = options.stride[3 - axes + axis];
    const int dilation = options.dilation[3 - axes + axis];
    check.require(stride >= 1, "stride[", axis, "] is ", stride, "; expected at least 1");
    check.require(dilation >= 1, "dilation[", axis, "] is ", dilation, "; expected at least 1");
  }
  for (int side = 0; side < 2 * axes; ++side) {
    const int padding = options.padding[side / axes * 3 + 3 - axes + side % axes];
    check.require(padding >= 0, "padding[", side, "] is ", padding, "; expected at least 0");
    check.require(padding == 0 || options.same == SamePadding::none, "padding[", side, "] is ",
                  padding, "; expected 0, because same is set");
  }
  check.require(options.groups >= 1, "groups is ", options.groups, "; expected at least 1");
  check.require(options.fill == 0 || options.boundary == Boundary::constant, "fill is ",
                options.fill, "; expected 0, because boundary is not constant");
}

void check_separable(const Checks& check, const ConvLayer& layer) {
  using enum Conv2dMethod;
  const Conv2dMethod method = layer.options.method;
  check.require(method == automatic || method == direct || method == fastest,
                "method is for a dense filter; expected automatic, direct or fastest, because the "
                "filter is Separable");
  check.require(layer.options.groups == 1, "groups is ", layer.options.groups,
                "; expected 1, because a Separable filter takes each channel on its own");
  const double cells = least_intermediate(shape_of(layer));
  check.require(cells <= max_least_intermediate, "the filter reaches across ", cells,
                " cells; expected at most 2^24, so convolve one axis at a time");
}

Index output_extent(const ImageAxis& axis, const Conv3dOptions& options, int along) {
  if (options.same != SamePadding::none) return ceil_div(axis.size, axis.stride);
  const Index slack = axis.size + axis.padding_before + options.padding[3 + along] - axis.reach();
  return slack < 0 ? 0 : slack / axis.stride + 1;
}

Footprint with_extents(Footprint footprint, const ConvExtents& extents) {
  std::ranges::copy(extents, footprint.extent.begin());
  return footprint;
}

void check_extents(const Checks& check, const char* name, const Footprint& found,
                   const ConvExtents& expected, int axes, bool is_field = false) {
  const auto own = own_axes(with_extents(found, expected), axes, is_field).extent;
  check.input(name, own_axes(found, axes, is_field), {own[0], own[1], own[2], own[3], own[4]});
}

/// The caller's axes of an image or a filter, with `between` between them.
std::string listed(const ConvExtents& extents, int axes, const char* between) {
  std::string text;
  for (int axis = 5 - axes; axis < 5; ++axis)
    text += (text.empty() ? "" : between) + std::to_string(extents[axis]);
  return text;
}

}  // namespace

Footprint own_axes(Footprint volumes, int axes, bool is_field) {
  if (is_field) return volumes.axes(5 - axes, axes);
  for (int axis = 2; axis < 2 + axes; ++axis) {
    volumes.extent[axis] = volumes.extent[axis + 3 - axes];
    volumes.stride[axis] = volumes.stride[axis + 3 - axes];
  }
  return volumes.axes(0, 2 + axes);
}

void check_layer(const Checks& check, const ConvLayer& layer) {
  check_options(check, layer.options, layer.axes);
  constexpr Index max_taps = Index{1} << 30;  // so that taps times dilation cannot overflow
  for (const Index taps : {layer.filter[2], layer.filter[3], layer.filter[4]}) {
    check.require(taps >= 1 && taps <= max_taps, "filter has ", taps,
                  " taps along an axis; expected 1 to ", max_taps);
  }
  if (layer.separable) return check_separable(check, layer);
  check.require(layer.filter[0] % layer.options.groups == 0, "groups is ", layer.options.groups,
                "; expected a divisor of the ", layer.filter[0], " filters");
  if (layer.options.method != Conv2dMethod::fft) return;
  const int bits = least_tile(shape_of(layer)).all();
  check.require(bits <= max_tile_bits, "the filter needs a transform of 2^", bits,
                " points; expected at most 2^", max_tile_bits, ", so choose another method");
}

FilterShape shape_of(const ConvLayer& layer) {
  const Index groups = layer.options.groups;
  const auto axis = [&](int along) { return image_axis({1, 1, 1, 1, 1}, layer, along); };
  return {groups,
          layer.filter[0] / groups,
          layer.filter[1],
          {axis(0), axis(1), axis(2)},
          layer.separable ? layer.axes : 0};
}

ConvExtents output_extents(const Checks& check, const ConvExtents& input, const ConvLayer& layer) {
  const Conv3dOptions& options = layer.options;
  const Index k = layer.separable ? input[1] : layer.filter[0];
  check.require(input[1] % options.groups == 0, "groups is ", options.groups,
                "; expected a divisor of the ", input[1], " channels of input");
  if (const Index c = layer.filter[1]; !layer.separable && input[1] / options.groups != c) {
    const std::string taps = listed(layer.filter, layer.axes, ", ");
    check.require(false, "filter has extents (", k, ", ", c, ", ", taps, "); expected (", k, ", ",
                  input[1] / options.groups, ", ", taps, ") for the ", input[1],
                  " channels of input");
  }
  const auto outputs = [&](int along) {
    return output_extent(image_axis(input, layer, along), options, along);
  };
  return {input[0], k, outputs(0), outputs(1), outputs(2)};
}

ImageAxis image_axis(const ConvExtents& input, const ConvLayer& layer, int along) {
  const Conv3dOptions& options = layer.options;
  ImageAxis axis{input[2 + along],      layer.filter[2 + along], options.padding[along],
                 options.stride[along], options.dilation[along], options.boundary};
  if (options.same != SamePadding::none) {
    const Index padding =
        larger<Index>(axis.span(output_extent(axis, options, along)) - axis.size, 0);
    axis.padding_before = (padding + (options.same == SamePadding::odd_first ? 1 : 0)) / 2;
  }
  return axis;
}

template <class T>
void check_weights(const Checks& check, const ConvWeights<T>& weights, const ConvLayer& layer) {
  check.require(weights.factors.has_value() == layer.separable, "filter is ",
                layer.separable ? "a View; expected a Separable" : "a Separable; expected a View",
                ", as the plan was made with");
  if (weights.factors) {
    for (int along = 3 - layer.axes; along < 3; ++along)
      check.input("filter", (*weights.factors)[along], {layer.filter[2 + along]});
  } else {
    check_extents(check, "filter", weights.filter, layer.filter, layer.axes);
  }
  if (weights.bias) check.input("bias", *weights.bias, {weights.filter.extent[0]});
}

template <class T>
void check_written(const Checks& check, const char* name, const Footprint& written,
                   const ConvWeights<T>& weights) {
  const auto& own = written.extent;
  check.output(name, written, {own[0], own[1], own[2], own[3], own[4]});
  if (weights.factors) {
    for (const auto& factor : *weights.factors) check.disjoint(name, written, "filter", factor);
  } else if (weights.filter.data != nullptr) {
    check.disjoint(name, written, "filter", weights.filter);
  }
  if (weights.bias) check.disjoint(name, written, "bias", *weights.bias);
}

void check_images(const Checks& check, const Footprint& input, const Footprint& output,
                  bool are_fields, const ConvLayer& layer) {
  check.input("input", own_axes(input, layer.axes, are_fields));
  ConvExtents cells{};
  std::copy_n(input.extent.begin(), cells.size(), cells.begin());
  const ConvExtents outputs = output_extents(check, cells, layer);
  check_extents(check, "output", output, outputs, layer.axes, are_fields && outputs[1] == 1);
  if (layer.options.boundary == Boundary::constant || std::ranges::count(outputs, 0) > 0 ||
      std::min({cells[2], cells[3], cells[4]}) > 0)
    return;
  constexpr std::array kinds{"lines", "planes", "volumes"};
  check.require(false, "input has ", kinds.at(layer.axes - 1), " of ",
                listed(cells, layer.axes, " x "),
                " cells; expected a cell for the boundary to repeat");
}

KARYON_INSTANTIATE(KARYON_REALS, check_weights)
KARYON_INSTANTIATE(KARYON_REALS, check_written)

}  // namespace karyon::detail::conv2d_kernels
