// Random conv2d workloads, among those that the reference loops can answer for.
#include "conv2d/shape.hpp"

namespace karyon::check {

namespace {

/// Most filters and fields have equal sides.
std::array<int, 3> draw_sizes(Draw& draw, int axes, int least, int most) {
  std::array sizes{draw.size(least, most), 1, 1};
  for (int axis = 1; axis < axes; ++axis)
    sizes[axis] = draw.one_in(3) ? draw.size(least, most) : sizes[0];
  return sizes;
}

Conv2dShape draw_one_image(Draw& draw) {
  using enum Boundary;
  using enum ConvCall;
  using enum Layout;
  constexpr std::array max_sides{1 << 26, 8192, 512};
  constexpr std::array max_taps{4096, 127, 21};
  const int axes = draw.one_of({1, 2, 2, 3});
  Conv2dShape shape{axes, 1,
                    1,    draw_sizes(draw, axes, 4, max_sides.at(axes - 1)),
                    1,    draw_sizes(draw, axes, 1, draw.one_of({7, max_taps.at(axes - 1)}))};
  Conv3dOptions& options = shape.options;
  shape.call = draw.one_of({forward, forward, forward, forward, adjoint, filter_gradient});
  const bool has_method = shape.call != filter_gradient;
  shape.separable = has_method && axes > 1 && draw.one_in(6);
  if (shape.separable) {
    shape.channels = shape.filters = draw.one_in(3) ? draw.size(2, 8) : 1;
  } else if (has_method && shape.terms() >= 256 && draw.one_in(3)) {
    options.method = Conv2dMethod::fft;
  } else if (!draw.one_in(3)) {
    if (draw.one_in(4)) options.groups = draw.size(2, 256);
    const int most = options.groups > 1 ? 8 : 512;
    shape.channels = options.groups * draw.size(1, most);
    shape.filters = options.groups * draw.size(1, most);
  }
  if (draw.one_in(4)) options.stride = draw_sizes(draw, axes, 1, 4);
  if (draw.one_in(4)) options.dilation = draw_sizes(draw, axes, 1, 8);
  if (!draw.one_in(3)) {
    shape.pad_to_same();
    options.boundary = draw.one_of({constant, constant, clamp, periodic, symmetric, mirror});
  }
  for (int axis = 0; axis < axes; ++axis) {
    // Transforms are for a field that is larger than its filter.
    if (options.method == Conv2dMethod::fft && shape.sides[axis] < shape.reach(axis))
      options.method = Conv2dMethod::automatic;
  }
  options.flip = draw.one_in(4);
  shape.layout = draw.one_of({right, right, right, left, second_fastest, padded, strided});
  shape.planned = shape.call == forward && draw.one_in(2);
  return shape;
}

template <class T>
WorkloadEntry draw_images(Draw& draw) {
  for (;;) {
    Conv2dShape shape = draw_one_image(draw);
    if (shape.output_size() == 0) continue;
    const double cells = shape.input_size() + shape.output_size();
    shape.images = draw.items({cells * sizeof(T), shape.output_size() * shape.multiply_adds()});
    const double reference_terms = shape.shrunk().output_size() * shape.terms();
    if (shape.images > 0 && reference_terms <= 2 * static_cast<double>(draw.bytes))
      return conv2d_entry<T>(Size::full, shape);
  }
}

}  // namespace

WorkloadEntry draw_conv2d(Draw& draw) {
  return draw.by_one_of({draw_images<float>, draw_images<double>});
}

}  // namespace karyon::check
