// Random Volterra workloads.
#include "volterra/shape.hpp"

namespace karyon::check {

namespace {

VolterraShape draw_series(Draw& draw, bool complex) {
  using enum VolterraUse;
  const int order = draw.one_of({1, 2, 3, 3});
  constexpr std::array longest{4096, 512, 64};
  VolterraShape shape{0, draw.size(1, longest.at(order - 1)), draw.one_of({one_shot, plan, stream}),
                      order};
  shape.series = order > 1 && draw.one_in(3);
  shape.baseband = complex && draw.one_in(2);
  const bool cube = !draw.one_in(3);
  const bool delayed = draw.one_in(4);
  for (int axis = 0; axis < order; ++axis) {
    if (!cube) shape.shorter[axis] = shape.d - draw.size(1, shape.d);
    if (delayed) shape.delay[axis] = draw.size(1, 4096) - 1;
  }
  return shape;
}

/// Deals so many outputs to channels that each have `least` samples, if it can.
template <class Shape>
void draw_channels(Draw& draw, Shape& shape, Index outputs, int least) {
  using enum Layout;
  if (shape.use != VolterraUse::fit && draw.one_in(2))
    shape.channels = draw.size(1, outputs / least);
  shape.samples = outputs / shape.channels;
  // So that a block is whole periods of a signal that is not constant.
  if (shape.use == VolterraUse::stream && shape.samples > 13) shape.samples -= shape.samples % 13;
  shape.layout = draw.one_of({right, right, shape.channels > 1 ? left : right, padded, strided});
}

template <class T>
WorkloadEntry draw_envelopes(Draw& draw) {
  using enum VolterraUse;
  for (;;) {
    EnvelopeShape shape{0, draw.size(1, 64), draw.size(2, 11)};
    shape.options.odd_orders = draw.one_in(2);
    if (draw.one_in(2)) shape.options.lagging = draw.size(1, 4);
    if (draw.one_in(3)) shape.options.leading = draw.size(1, 4);
    if (draw.one_in(3)) shape.options.first_delay = -draw.size(1, shape.memory);
    if (draw.one_in(4)) shape.spacing = draw.size(1, 512 / shape.memory);
    if (draw.one_in(4)) shape.thinning = draw.size(2, 8);
    shape.use = draw.one_of({one_shot, plan, stream, fit});
    const Index terms = std::ssize(shape.terms());
    const Index outputs =
        draw.items({2.0 * sizeof(T), shape.multiply_adds(std::is_arithmetic_v<T> ? 1 : 2)});
    draw_channels(draw, shape, outputs, shape.reach());
    shape.own_coefficients = shape.channels > 1 && 6 * terms <= shape.samples && draw.one_in(2);
    // Past order 7, the powers of a uniform real sample are nearly dependent.
    const bool can_fit =
        shape.order <= 7 && shape.samples > 8 * terms + 1000 + 2 * Index{shape.reach()};
    if (shape.samples >= shape.reach() && (shape.use != fit || can_fit))
      return envelope_entry<T>(Size::full, shape);
  }
}

template <class T>
WorkloadEntry draw_signals(Draw& draw) {
  constexpr bool complex = !std::is_arithmetic_v<T>;
  if constexpr (!std::is_integral_v<T>) {
    if (draw.one_in(3)) return draw_envelopes<T>(draw);
  }
  for (;;) {
    VolterraShape shape = draw_series(draw, complex);
    const double products = shape.products();
    draw_channels(draw, shape, draw.items({2.0 * sizeof(T), products * (complex ? 4 : 1)}),
                  shape.memory());
    shape.own_kernels =
        shape.channels > 1 && 6 * products <= static_cast<double>(shape.samples) && draw.one_in(2);
    if (shape.samples >= shape.memory()) return volterra_entry<T>(Size::full, shape);
  }
}

}  // namespace

WorkloadEntry draw_volterra(Draw& draw) {
  return draw.by_one_of({draw_signals<float>, draw_signals<float>, draw_signals<double>,
                         draw_signals<double>, draw_signals<std::complex<float>>,
                         draw_signals<std::complex<double>>, draw_signals<std::int32_t>,
                         draw_signals<std::int64_t>});
}

}  // namespace karyon::check
