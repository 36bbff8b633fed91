// On a GPU, many small fields are multiplied by one matrix.
#include "conv2d/convolutions.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class ConvMatrices : public Convolutions {
 protected:
  void SetUp() override {
    if (!uses_gpu_kernels()) GTEST_SKIP() << "a host takes fields in lanes";
  }

  static bool is_by_matrix(const std::function<void()>& call) {
    return record(call).launched("karyon::conv2d::convolve_as_matrix");
  }

  Conv2dShape any_small(int axes, ConvCall call) {
    Conv2dShape shape = any_shape(axes, call);
    for (int axis = 0; axis < axes; ++axis) {
      shape.sides[axis] = pick(random, 1, std::array{40, 7, 4}.at(axes - 1));
      shape.taps[axis] += shape.sides[axis];
    }
    shape.pad_to_same();
    shape.images = pick(random, 230, 270);
    return shape;
  }

 private:
  OneMultiprocessor small_gpu_{uses_gpu_kernels()};  // on which a few teams are worth their launch
};

KARYON_ON_EVERY_SPACE(ConvMatrices);

TEST_P(ConvMatrices, MatchTheReferenceForAnyOptions) {
  for (const ConvCall call : {ConvCall::forward, ConvCall::adjoint}) {
    for (const bool separable : {false, true}) {
      int by_matrix = 0;
      for (int trial = 0; trial < 9; ++trial) {
        Conv2dShape shape = any_small(1 + trial % 3, call);
        shape.separable = separable;
        if (separable) {
          shape.filters = shape.channels;
          shape.options.groups = 1;
        }
        by_matrix += is_by_matrix([&] { expect_right(shape); }) ? 1 : 0;
      }
      EXPECT_GE(by_matrix, 5);
    }
  }
}

TEST_P(ConvMatrices, ASeparableAdjointTakesOneForEachAxis) {
  int by_axes = 0;
  for (int trial = 0; trial < 12; ++trial) {
    const int axes = 2 + trial % 2;
    Conv2dShape shape = any_shape(axes, ConvCall::adjoint);
    shape.separable = true;
    shape.filters = shape.channels = 1 + trial % 3 / 2;
    shape.images = pick(random, 20, 30);
    shape.options.groups = 1;
    shape.options.fill = 0;
    shape.options.boundary = static_cast<Boundary>(pick(random, 1, 4));
    for (int axis = 0; axis < axes; ++axis) {
      shape.sides[axis] = axes == 2 ? pick(random, 12, 35) : pick(random, 6, 9);
      shape.taps[axis] = shape.sides[axis];
    }
    if (trial % 4 == 1) shape.taps[trial % 3] = shape.options.stride[trial % 3] = 1;
    shape.pad_to_same();
    const Events events = record([&] { expect_right(shape); });
    const bool folds = events.launched("karyon::conv2d::gather_padding") ||
                       events.launched("karyon::conv2d::fold_padding");
    by_axes += !folds && events.bytes_under("karyon::conv2d::workspace") > 0 ? 1 : 0;
  }
  EXPECT_GE(by_axes, 6);
}

TEST_P(ConvMatrices, ThoseOfTheAxesTakeALongBatchInParts) {
  if (!on_gpu()) GTEST_SKIP() << "its teams would take too long";
  Conv2dShape shape{3, 81, 2, {31, 30, 29}, 2, {9, 9, 9}, {.boundary = Boundary::mirror}};
  shape.separable = true;
  shape.call = ConvCall::adjoint;
  shape.pad_to_same();
  const auto workload = check::conv2d_entry<double>(check::Size::full, shape).make();
  workload->reset();
  const Events events = record([&] { workload->run(); });
  EXPECT_LE(workload->error(), workload->tolerance);
  EXPECT_EQ(events.kernels.size(), 2 * 3);
  EXPECT_LE(events.bytes_under("karyon::conv2d::workspace"), 64 << 20);
}

TEST_P(ConvMatrices, AnAxisThatIsNotMixedHoldsFields) {
  for (const ConvCall call : {ConvCall::forward, ConvCall::adjoint}) {
    Conv2dShape shape = field({5, 90, 3}, {21, 1, 8});
    shape.options.boundary = Boundary::mirror;
    shape.options.fill = 0;
    shape.images = 3;
    shape.call = call;
    EXPECT_TRUE(is_by_matrix([&] { expect_right(shape); }));
  }
}

TEST_P(ConvMatrices, ANaNReachesOnlyItsOwnWindows) {
  for (const bool separable : {false, true}) {
    Conv2dShape shape = field({4, 4}, {30, 2});
    shape.images = 256;
    shape.separable = separable;
    EXPECT_TRUE(is_by_matrix([&] { expect_nan_to_stay(shape); }));
  }
}

TEST_P(ConvMatrices, AnInfiniteTapOnPaddingGivesNaN) {
  Conv2dShape shape{1, 256, 1, {6, 1, 1}, 1, {41, 1, 1}};
  shape.pad_to_same();
  const Operands given = operands_for(shape);
  given.filter(0, 0, 17, 0, 0) = INFINITY;
  EXPECT_TRUE(is_by_matrix(
      [&] { EXPECT_TRUE(same(by_library<float>(shape, given), by_reference(shape, given))); }));
}

}  // namespace
}  // namespace karyon::test
