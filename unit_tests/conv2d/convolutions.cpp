#include "conv2d/convolutions.hpp"

#include <karyon/reference/conv2d.hpp>

#include "conv2d/calls.hpp"
#include "support/recorder.hpp"

namespace karyon::test {

namespace {

template <class Operands>
auto& written_by(const Conv2dShape& shape, Operands& given) {
  if (shape.call == ConvCall::forward) return given.output;
  return shape.call == ConvCall::adjoint ? given.input : given.filter;
}

}  // namespace

Conv2dShape Convolutions::any_shape(int axes, ConvCall call) {
  const auto up_to = [&](int most) { return pick(random, 1, most); };
  const auto rarely = [&](int usual, int most) { return up_to(3) == 1 ? up_to(most) : usual; };
  const int groups = rarely(1, 3);
  Conv2dShape shape{axes, up_to(3), groups * up_to(3), {1, 1, 1}, groups * rarely(1, 6), {1, 1, 1}};
  Conv3dOptions& options = shape.options;
  options = {.groups = groups,
             .boundary = static_cast<Boundary>(pick(random, 0, 4)),
             .flip = up_to(2) == 1,
             .alpha = rarely(2, 4) / 2.0,
             .beta = -rarely(0, 3) / 2.0};
  if (options.boundary == Boundary::constant) options.fill = rarely(0, 9);
  for (int axis = 0; axis < axes; ++axis) {
    shape.sides[axis] = up_to(std::array{200, 20, 8}.at(axes - 1));
    shape.taps[axis] = up_to(std::array{20, 6, 4}.at(axes - 1));
    options.stride[axis] = rarely(1, 4);
    options.dilation[axis] = rarely(1, 4);
    options.padding[axis] = rarely(1, 9);
    options.padding[3 + axis] = rarely(0, 9);
  }
  shape.call = call;
  shape.planned = call == ConvCall::forward && up_to(2) == 1;
  return shape;
}

Conv2dShape Convolutions::field(const std::vector<int>& sides, const std::vector<int>& taps) {
  Conv2dShape shape{static_cast<int>(sides.size()), 1, 1, {1, 1, 1}, 1, {1, 1, 1}};
  std::ranges::copy(sides, shape.sides.begin());
  std::ranges::copy(taps, shape.taps.begin());
  shape.options.boundary = static_cast<Boundary>(pick(random, 0, 4));
  if (shape.options.boundary == Boundary::constant) shape.options.fill = 2;
  shape.pad_to_same();
  return shape;
}

Convolutions::Operands Convolutions::operands_for(const Conv2dShape& shape) {
  const auto whole = [&](auto... extents) {
    return random_array<double>(random, -4, 4, extents...);
  };
  const auto [d, h, w] = shape.sides;
  const auto [t, r, s] = shape.taps;
  Operands given{
      whole(shape.images, shape.channels, d, h, w),
      whole(shape.filters, shape.group_channels(), t, r, s),
      whole(shape.images, shape.filters, shape.outputs(0), shape.outputs(1), shape.outputs(2)),
      {whole(t), whole(r), whole(s)},
      {}};
  if (shape.separable) {
    reference::detail::for_each_index(given.filter, [&](const auto& index) {
      double& tap = std::apply(given.filter, index) = 1;
      for (int axis = 0; axis < shape.axes; ++axis) tap *= given.factors[axis](index[2 + axis]);
    });
  } else if (shape.call == ConvCall::forward && pick(random, 0, 1) == 0) {
    given.bias = whole(shape.filters);
  }
  Volumes& written = written_by(shape, given);
  if (shape.options.beta == 0) std::fill_n(written.data(), written.size(), NAN);
  return given;
}

Convolutions::Volumes Convolutions::by_reference(const Conv2dShape& shape, const Operands& given) {
  Conv3dOptions options = shape.options;
  if (shape.separable) options.groups = shape.channels;
  const Volumes result = converted<double>(written_by(shape, given));
  const auto bias = [&](std::int64_t k) { return given.bias ? (*given.bias)(k) : 0; };
  if (shape.call == ConvCall::forward) {
    reference::conv2d(given.input, given.filter, bias, result, options);
  } else if (shape.call == ConvCall::adjoint) {
    reference::conv2d_adjoint(given.output, given.filter, result, options);
  } else {
    reference::conv2d_filter_gradient(given.input, given.output, result, options);
  }
  return result;
}

template <class T>
Convolutions::Volumes Convolutions::by_library(const Conv2dShape& shape, const Operands& given,
                                               std::optional<Layout> layout) {
  Volumes result;
  with_space([&]<class Space>(const Space& exec) {
    const auto placed = [&](const auto& array) {
      return place(exec, converted<T>(array), layout.value_or(any_layout(random)));
    };
    const struct {
      Placed<T, 5, typename Space::memory_space> input, filter, output;
    } arrays{placed(given.input), placed(given.filter), placed(given.output)};
    const std::array rows{placed(given.factors[0]), placed(given.factors[1]),
                          placed(given.factors[2]), placed(given.bias.value_or(zeros<double>(0)))};
    check::ConvViews<T, Space> views{arrays.input.view(),
                                     arrays.filter.view(),
                                     arrays.output.view(),
                                     {rows[0].view(), rows[1].view(), rows[2].view()}};
    if (given.bias) views.bias = rows[3].view();
    check::prepare_call(exec, shape, views)();
    result = converted<double>(written_by(shape, arrays).read());
  });
  return result;
}

template Convolutions::Volumes Convolutions::by_library<float>(const Conv2dShape&, const Operands&,
                                                               std::optional<Layout>);
template Convolutions::Volumes Convolutions::by_library<double>(const Conv2dShape&, const Operands&,
                                                                std::optional<Layout>);

void Convolutions::expect_right(const Conv2dShape& shape, std::optional<Layout> layout) {
  SCOPED_TRACE(check::name_of(shape, false));
  const Operands given = operands_for(shape);
  const Volumes expected = by_reference(shape, given);
  // Far inside the bound of the manual: errors grow as the root of the terms, not of the whole
  // field.
  double error = 0;
  if (shape.options.method == Conv2dMethod::fft) {
    const double terms = shape.terms() * (shape.call == ConvCall::adjoint ? shape.filters : 1);
    error = 2000 * std::sqrt(terms) + 20 * shape.options.fill * terms;
    for (const double value : values(expected)) error = std::max(error, 20 * std::abs(value));
  }
  EXPECT_TRUE(within(by_library<double>(shape, given, layout), expected,
                     [&](std::size_t) { return error * 0x1p-53; }));
  EXPECT_TRUE(within(by_library<float>(shape, given, layout), expected,
                     [&](std::size_t) { return error * 0x1p-24; }));
}

void Convolutions::expect_right_by(const Conv2dShape& shape, const char* on_host,
                                   const char* on_gpu) {
  const std::string kernel = uses_gpu_kernels() ? on_gpu : on_host;
  EXPECT_TRUE(
      record([&] { expect_right(shape, Layout::right); }).launched("karyon::conv2d::" + kernel))
      << kernel << " for " << check::name_of(shape, false);
}

void Convolutions::expect_nan_to_stay(const Conv2dShape& shape) {
  SCOPED_TRACE(check::name_of(shape, true));
  const Operands given = operands_for(shape);
  const int cells = static_cast<int>(given.input.size());
  for (const int cell : {0, pick(random, 0, cells - 1), cells - 1}) given.input.data()[cell] = NAN;
  EXPECT_TRUE(same(by_library<float>(shape, given, Layout::right), by_reference(shape, given)));
}

}  // namespace karyon::test
