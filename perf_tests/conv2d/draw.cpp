// Random conv2d workloads, among those that the reference loops can answer for.
#include "conv2d/shape.hpp"

namespace karyon::check {

namespace {

/// Most filters and images are square.
std::array<int, 2> draw_sizes(Draw& draw, int least, int most) {
  const int first = draw.size(least, most);
  return {first, draw.one_in(3) ? draw.size(least, most) : first};
}

Conv2dShape draw_one_image(Draw& draw) {
  using enum Boundary;
  using enum Layout;
  Conv2dShape shape{1, 1, draw_sizes(draw, 4, 8192), 1, draw_sizes(draw, 1, draw.one_of({7, 127}))};
  Conv2dOptions& options = shape.options;
  if (!draw.one_in(3)) {
    if (draw.one_in(4)) options.groups = draw.size(2, 256);
    const int most = options.groups > 1 ? 8 : 512;
    shape.channels = options.groups * draw.size(1, most);
    shape.filters = options.groups * draw.size(1, most);
  }
  if (draw.one_in(4)) options.stride = draw_sizes(draw, 1, 4);
  if (draw.one_in(4)) options.dilation = draw_sizes(draw, 1, 8);
  if (!draw.one_in(3)) {
    options.padding = {(shape.reach(0) - 1) / 2, (shape.reach(1) - 1) / 2, shape.reach(0) / 2,
                       shape.reach(1) / 2};
    options.boundary = draw.one_of({constant, constant, clamp, periodic, symmetric, mirror});
  }
  options.flip = draw.one_in(4);
  shape.layout = draw.one_of({right, right, right, left, second_fastest, padded, strided});
  shape.planned = draw.one_in(2);
  return shape;
}

template <class T>
WorkloadEntry draw_images(Draw& draw) {
  for (;;) {
    Conv2dShape shape = draw_one_image(draw);
    if (shape.output_size() == 0) continue;
    const double cells =
        1.0 * shape.channels * shape.sides[0] * shape.sides[1] + shape.output_size();
    shape.images = draw.items({cells * sizeof(T), shape.output_size() * shape.terms()});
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
