// The adjoint and the filter gradient.
#include <karyon/conv2d.hpp>

#include <numeric>

#include "conv2d/convolutions.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class ConvAdjoints : public Convolutions {
 protected:
  static Conv2dShape as(ConvCall call, Conv2dShape shape) {
    shape.call = call;
    shape.planned = false;
    return shape;
  }
};

KARYON_ON_EVERY_SPACE(ConvAdjoints);

TEST_P(ConvAdjoints, KnownLines) {
  with_space([](const auto& exec) {
    using Line = std::vector<float>;
    const auto line = [&](const Line& cells) {
      return place(exec, array_of<float>(cells, cells.size()));
    };
    const auto w = line({1, 10, 100});
    const auto g = line({1, 2, 3});
    const auto result = line(Line(3, NAN));
    const Conv1dOptions clamped{.padding = 1, .boundary = Boundary::clamp};
    conv1d_adjoint(exec, g.view(), w.view(), result.view(), clamped);
    EXPECT_EQ(values(result.read()), (Line{13, 123, 530}));
    conv1d_filter_gradient(exec, line({1, 2, 4}).view(), g.view(), result.view(), clamped);
    EXPECT_EQ(values(result.read()), (Line{9, 17, 22}));
    const auto cells = line(Line(6, NAN));
    conv1d_adjoint(exec, line({1, 2}).view(), w.view(), cells.view(), {.stride = 2});
    EXPECT_EQ(values(cells.read()), (Line{1, 10, 102, 20, 200, 0}));
  });
}

TEST_P(ConvAdjoints, MatchTheReferenceForAnyOptions) {
  for (int trial = 0; trial < 60; ++trial) {
    expect_right(any_shape(1 + trial % 3, ConvCall::adjoint));
    expect_right(any_shape(1 + trial % 3, ConvCall::filter_gradient));
  }
}

TEST_P(ConvAdjoints, TheThreeInnerProductsAreEqual) {
  const auto dot = [](const Volumes& a, const Volumes& b) {
    return std::inner_product(a.data(), a.data() + a.size(), b.data(), 0.0);
  };
  for (int trial = 0; trial < 15; ++trial) {
    Conv2dShape shape = any_shape(1 + trial % 3);
    shape.options.fill = 0;
    shape.options.beta = 1;
    Operands given = operands_for(shape);
    given.bias.reset();
    shape.options.beta = 0;
    const double product = dot(by_library<double>(shape, given), given.output);
    EXPECT_EQ(dot(by_library<double>(as(ConvCall::adjoint, shape), given), given.input), product);
    EXPECT_EQ(dot(by_library<double>(as(ConvCall::filter_gradient, shape), given), given.filter),
              product);
  }
}

TEST_P(ConvAdjoints, AFilterFarLargerThanTheOutput) {
  expect_right(as(ConvCall::adjoint, {2, 1, 1, {90, 80, 1}, 2, {89, 78, 1}}));
  Conv2dShape spread{1, 1, 2, {900, 1, 1}, 1, {7, 1, 1}};
  spread.options = {.stride = {2, 1, 1},
                    .padding = {40, 0, 0},
                    .dilation = {161, 1, 1},
                    .boundary = Boundary::mirror,
                    .beta = 2};
  expect_right(as(ConvCall::adjoint, spread));
}

TEST_P(ConvAdjoints, AWholePeriodHasNothingToFold) {
  const auto folds = [&](int rows) {
    Conv2dShape shape = as(ConvCall::adjoint, field({rows, 9}, {5, 12}));
    shape.options.boundary = Boundary::periodic;
    shape.options.fill = 0;
    shape.options.stride = {2, 3, 1};
    const Events events = record([&] { expect_right(shape); });
    return events.launched("karyon::conv2d::fold_padding") ||
           events.launched("karyon::conv2d::gather_padding");
  };
  EXPECT_FALSE(folds(8));
  EXPECT_TRUE(folds(7));
}

TEST_P(ConvAdjoints, ThinPaddingFoldsInSlabsAndWidePaddingWhole) {
  using enum Boundary;
  for (const Boundary boundary : {clamp, symmetric, mirror}) {
    for (Conv2dShape shape :
         {field({600}, {12}), field({90, 70}, {3, 4}), field({9, 70, 80}, {1, 3, 2})}) {
      shape.options = {.padding = shape.options.padding, .boundary = boundary, .beta = 2};
      expect_right_by(as(ConvCall::adjoint, shape), "fold_padding", "fold_padding");
    }
    Conv2dShape wide = field({20, 9, 33}, {7, 4, 5});
    wide.images = 11;
    wide.options = {.padding = wide.options.padding,
                    .boundary = boundary,
                    .beta = 2,
                    .method = Conv2dMethod::fft};
    expect_right_by(as(ConvCall::adjoint, wide), "fold_padding", "gather_padding");
  }
}

TEST_P(ConvAdjoints, SomeAxesWrapWhileOthersFold) {
  const auto expect_for_each_axis = [&](Conv2dShape shape) {
    shape.options.boundary = Boundary::periodic;
    shape.options.fill = 0;
    for (int axis = 0; axis < shape.axes; ++axis) {
      shape.pad_to_same();
      shape.options.padding[axis] += 2 * shape.options.stride[axis];
      expect_right(as(ConvCall::adjoint, shape));
    }
  };
  using enum Conv2dMethod;
  for (int trial = 0; trial < 12; ++trial) {
    Conv2dShape shape = any_shape(2 + trial % 2);
    shape.options.method = std::array{direct, implicit_gemm, fft}.at(trial % 3);
    expect_for_each_axis(shape);
  }
  for (const bool separable : {false, true}) {
    for (Conv2dShape shape : {field({20, 70}, {5, 4}), field({9, 30, 31}, {3, 3, 3})}) {
      shape.separable = separable;
      expect_for_each_axis(shape);
    }
  }
}

TEST_P(ConvAdjoints, GradientsOfLargerFields) {
  for (Conv2dShape shape : {field({50, 90}, {3, 3}), field({31, 30}, {11, 6}), field({9000}, {17}),
                            field({700}, {75}), field({5, 12, 21}, {2, 5, 3})}) {
    shape.call = ConvCall::filter_gradient;
    expect_right_by(shape, "correlate_in_vectors", "correlate_in_registers");
    expect_nan_to_stay(shape);
    shape.images = shape.channels = 2;
    shape.filters = shape.axes == 1 ? 2 : 5;
    expect_right(shape);
  }
  expect_right(as(ConvCall::filter_gradient, {2, 2, 35, {6, 7, 1}, 18, {3, 2, 1}}));
  expect_right(as(ConvCall::filter_gradient, {2, 1, 1, {30, 40, 1}, 1, {27, 25, 1}}));
}

TEST_P(ConvAdjoints, AGradientSeesOnlyTheCellsOfItsTap) {
  for (const int filters : {1, 4})
    expect_nan_to_stay(as(ConvCall::filter_gradient, {2, 1, 1, {13, 9, 1}, filters, {3, 3, 1}}));
}

TEST_P(ConvAdjoints, VastStepsAndEmptyShapes) {
  constexpr int far = 1 << 28;
  Conv2dShape vast{2, 2, 2, {4, 5, 1}, 3, {3, 2, 1}};
  vast.options = {.padding = {far, 1, 0}, .dilation = {far, 1, 1}};
  for (const ConvCall call : {ConvCall::adjoint, ConvCall::filter_gradient}) {
    expect_right(as(call, vast));
    expect_right(as(call, {2, 0, 2, {5, 5, 1}, 3, {3, 3, 1}}));
    expect_right(as(call, {2, 2, 2, {5, 5, 1}, 0, {3, 3, 1}}));
    expect_right(as(call, {2, 2, 2, {1, 5, 1}, 3, {3, 3, 1}, {.beta = 2}}));
    expect_right(as(call, {2, 2, 2, {0, 5, 1}, 3, {3, 3, 1}, {.padding = {2, 0, 0}}}));
  }
}

TEST_P(ConvAdjoints, RepeatBitForBit) {
  for (const ConvCall call : {ConvCall::adjoint, ConvCall::filter_gradient}) {
    Conv2dShape shape = as(call, field({on_gpu() ? 900 : 90, 130}, {5, 5}));
    shape.options.boundary = Boundary::clamp;
    shape.options.fill = 0;
    Operands given = operands_for(shape);
    given.output = mapped<double>(given.output, [](double g) { return std::sin(g); });
    EXPECT_TRUE(same(by_library<float>(shape, given, Layout::right),
                     by_library<float>(shape, given, Layout::right)));
  }
}

}  // namespace
}  // namespace karyon::test
