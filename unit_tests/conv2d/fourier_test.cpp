#include <karyon/conv2d.hpp>

#include "conv2d/convolutions.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class ConvByFft : public Convolutions {
 protected:
  static Conv2dShape by_fft(Conv2dShape shape, bool planned = false) {
    shape.options.method = Conv2dMethod::fft;
    shape.planned = planned;
    return shape;
  }
};

KARYON_ON_EVERY_SPACE(ConvByFft);

TEST_P(ConvByFft, MatchesTheReferenceForAnyOptions) {
  for (int trial = 0; trial < (simulated ? 18 : 36); ++trial) {
    const ConvCall call = trial % 8 == 7 ? ConvCall::adjoint : ConvCall::forward;
    expect_right(
        by_fft(any_shape(1 + trial % 3, call), call == ConvCall::forward && trial % 4 == 0));
  }
}

// Around the sizes at which one tile holds an axis only because its windows may wrap.
TEST_P(ConvByFft, WindowsWrapWhereBothEndsShowTheSame) {
  for (int trial = 0; trial < (simulated ? 12 : 60); ++trial) {
    const bool is_periodic = trial % 4 == 3;
    Conv2dShape shape = field({1, 1}, {pick(random, 20, 33), pick(random, 20, 33)});
    Conv3dOptions& options = shape.options;
    options.boundary = is_periodic ? Boundary::periodic : Boundary::constant;
    options.fill = is_periodic ? 0 : trial % 3;
    const int spaced = pick(random, 0, 1);
    options.dilation[spaced] = pick(random, 1, 2);
    options.stride = {pick(random, 1, 3), pick(random, 2, 3), 1};
    shape.pad_to_same();
    for (int axis = 0; axis < 2; ++axis) {
      const int length = 64 * options.dilation[axis];
      options.padding[axis] += pick(random, -2, 2);
      shape.sides[axis] = is_periodic ? length / pick(random, 1, 2)
                                      : length - options.padding[axis] + pick(random, -3, 1);
    }
    if (options.fill == 0 && trial % 2 == 1) shape.call = ConvCall::adjoint;
    expect_right(by_fft(shape, shape.call == ConvCall::forward && trial % 8 < 4));
  }
}

TEST_P(ConvByFft, AnAdjointTransformsThickPaddingWithItsImage) {
  using enum Boundary;
  for (const Boundary boundary : {clamp, periodic, symmetric, mirror}) {
    Conv2dShape shape = field({13, 21}, {pick(random, 6, 17), 9});
    shape.call = ConvCall::adjoint;
    shape.images = 3;
    shape.options.boundary = boundary;
    shape.options.fill = 0;
    shape.options.stride[1] = 2;
    shape.options.beta = pick(random, 0, 2);
    const auto recorded = record([&] { expect_right(by_fft(shape)); });
    EXPECT_FALSE(recorded.launched("karyon::conv2d::convolve_in_vectors"));
  }
}

TEST_P(ConvByFft, TilesOfSeveralPasses) {
  for (const bool planned : {false, true}) {
    Conv2dShape line = field({12000}, {6801});
    line.options.stride[0] = 47;
    line.pad_to_same();
    expect_right_by(by_fft(line, planned), "transform_in_vectors", "transform_in_teams");
    Conv2dShape image = field({90, 110}, {61, 69});
    image.options.stride = {7, 9, 1};
    image.pad_to_same();
    expect_right(by_fft(image, planned), planned ? Layout::left : Layout::right);
  }
  Conv2dShape volume = field({20, 21, 24}, {18, 19, 21});
  volume.channels = volume.filters = 2;
  expect_right(by_fft(volume));
}

TEST_P(ConvByFft, TwoOuterPasses) {
  if (simulated) GTEST_SKIP() << "its teams would take too long";
  Conv2dShape line{1, 1, 1, {1000, 1, 1}, 1, {(1 << 21) + 1, 1, 1}};
  line.options = {.stride = {333, 1, 1}, .padding = {1 << 20, 0, 0}, .boundary = Boundary::clamp};
  expect_right(by_fft(line), Layout::right);
}

TEST_P(ConvByFft, EachPhaseOfADilationHasItsOwnTiles) {
  for (const auto& [stride, dilation] : {std::pair(1, 340), {6, 4}, {4, 6}, {3, 30011}}) {
    Conv2dShape line = field({dilation == 30011 ? 40 : 12000}, {21});
    line.options = {
        .stride = {stride, 1, 1}, .dilation = {dilation, 1, 1}, .boundary = Boundary::mirror};
    line.pad_to_same();
    line.filters = 2;  // so that the tiles go in batches, which begin at any phase
    expect_right(by_fft(line), Layout::right);
  }
  Conv2dShape volume = field({10, 40, 21}, {2, 3, 2});
  volume.options.dilation = {2, 3, 5};
  volume.pad_to_same();
  volume.images = 3;
  for (const Layout layout : {Layout::right, Layout::left}) expect_right(by_fft(volume), layout);
}

TEST_P(ConvByFft, ManyTilesGoInBatches) {
  Conv2dShape shape = field({20011}, {3});
  // Vast padding and a stride make many tiles of few outputs.
  const int padding = on_gpu() ? 2000000 : simulated ? 5000 : 100000;
  shape.options = {
      .stride = {97, 1, 1}, .padding = {padding, 0, 0}, .boundary = Boundary::periodic};
  shape.images = shape.options.groups = shape.channels = 2;
  shape.filters = 4;
  expect_right(by_fft(shape));
}

TEST_P(ConvByFft, ANaNStaysInItsOwnImage) {
  Conv2dShape shape = by_fft(field({9, 10}, {3, 4}));
  shape.images = 20;
  const Operands given = operands_for(shape);
  given.input(7, 0, 4, 4, 0) = NAN;
  for (const Layout layout : all_layouts) {
    const Volumes output = by_library<float>(shape, given, layout);
    for (int n = 0; n < 20; ++n) EXPECT_EQ(std::isnan(output(n, 0, 4, 4, 0)), n == 7);
  }
}

TEST_P(ConvByFft, FastestGoesByTheShapes) {
  const auto transforms = [&](int taps, Conv2dMethod method) {
    Conv2dShape shape = field({100}, {taps});
    shape.options.method = method;
    shape.planned = true;
    const Operands given = operands_for(shape);
    return record([&] { by_library<float>(shape, given); }).launched("karyon::conv2d::spread_taps");
  };
  EXPECT_FALSE(transforms(9, Conv2dMethod::fastest));
  EXPECT_TRUE(transforms(900, Conv2dMethod::fastest));
  EXPECT_FALSE(transforms(900, Conv2dMethod::automatic));
}

TEST_P(ConvByFft, APlanTakesAnotherFilterAndAnyField) {
  with_space([]<class Space>(const Space& exec) {
    const auto line = [&](const std::vector<double>& cells) {
      return place(exec, array_of<double>(cells, cells.size()));
    };
    Conv1dPlan<double, Space> plan(exec, line({1, 10}).view(), {.method = Conv2dMethod::fft});
    const auto expect_outputs = [&](const std::vector<double>& x,
                                    const std::vector<double>& expected) {
      const auto y = line(std::vector<double>(expected.size()));
      plan.apply(exec, line(x).view(), y.view());
      EXPECT_TRUE(within(y.read(), expected, [](std::size_t) { return 1e-13; }));
    };
    expect_outputs({1, 2, 3}, {21, 32});
    plan.set_filter(exec, line({2, 0}).view(), line({0.5}).view());
    expect_outputs({1, 2, 3, 4}, {2.5, 4.5, 6.5});
  });
}

}  // namespace
}  // namespace karyon::test
