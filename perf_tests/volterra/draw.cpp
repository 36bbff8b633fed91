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

template <class T>
WorkloadEntry draw_signals(Draw& draw) {
  using enum Layout;
  constexpr bool complex = !std::is_arithmetic_v<T>;
  for (;;) {
    VolterraShape shape = draw_series(draw, complex);
    const double products = shape.products();
    const Index outputs = draw.items({2.0 * sizeof(T), products * (complex ? 4 : 1)});
    if (draw.one_in(2)) shape.channels = draw.size(1, outputs / shape.memory());
    shape.samples = outputs / shape.channels;
    // So that a block is whole periods of a signal that is not constant.
    if (shape.use == VolterraUse::stream && shape.samples > 13) shape.samples -= shape.samples % 13;
    shape.layout = draw.one_of({right, right, shape.channels > 1 ? left : right, padded, strided});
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
