// Many small fields, and interleaved ones. A host takes those with a field in each lane.
#include "conv2d/convolutions.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class ConvBatches : public Convolutions {
 protected:
  void SetUp() override {
    if (simulated) GTEST_SKIP() << "its teams would take too long";
  }

  /// It is not asked of a GPU, or of more threads than these few fields could keep busy.
  static bool goes_across(const Conv2dShape& shape, const std::function<void()>& call) {
    const std::string step = shape.call == ConvCall::filter_gradient ? "correlate"
                             : shape.separable                       ? "pass"
                                                                     : "convolve";
    bool many_threads = false;
    with_space([&](const auto& exec) { many_threads = exec.concurrency() > 2; });
    return record(call).launched("karyon::conv2d::" + step + "_across_fields") || many_threads;
  }

  bool is_right_across(const Conv2dShape& shape, std::optional<Layout> layout = {}) {
    return goes_across(shape, [&] { expect_right(shape, layout); });
  }

  /// Short along the last axis, and sometimes long enough along the first for its terms to repeat.
  Conv2dShape any_small(int axes, ConvCall call) {
    Conv2dShape shape = any_shape(axes, call);
    for (int axis = 0; axis < axes; ++axis)
      shape.sides[axis] = pick(random, 1, axis == 0 && axes == 2 ? 30 : 4);
    shape.images = pick(random, 12, 70);
    return shape;
  }
};

KARYON_ON_EVERY_SPACE(ConvBatches);

constexpr std::array all_calls{ConvCall::forward, ConvCall::adjoint, ConvCall::filter_gradient};

TEST_P(ConvBatches, ManyImagesOrGroupsUnderAnyOptions) {
  for (const ConvCall call : all_calls) {
    int across = 0;
    for (int trial = 0; trial < 36; ++trial) {
      Conv2dShape shape = any_small(1 + trial % 3, call);
      if (trial % 4 == 0) {
        const auto groups = static_cast<int>(std::exchange(shape.images, 1 + trial % 8 / 4));
        shape.channels = shape.group_channels() * groups;
        shape.filters = shape.filters / shape.options.groups * groups;
        shape.options.groups = groups;
      }
      across += is_right_across(shape) ? 1 : 0;
    }
    EXPECT_GE(across, 9);
  }
}

TEST_P(ConvBatches, SeparableFiltersUnderAnyOptions) {
  for (const ConvCall call : {ConvCall::forward, ConvCall::adjoint}) {
    int across = 0;
    for (int trial = 0; trial < 36; ++trial) {
      Conv2dShape shape = any_small(1 + trial % 3, call);
      if (trial % 4 == 0) shape.channels = static_cast<int>(std::exchange(shape.images, 1));
      shape.separable = true;
      shape.filters = shape.channels;
      shape.options.groups = 1;
      across += is_right_across(shape) ? 1 : 0;
    }
    EXPECT_GE(across, 9);
  }
}

TEST_P(ConvBatches, FiltersFarLargerThanTheirFields) {
  for (const ConvCall call : all_calls) {
    Conv2dShape shape = field({3, 2}, {24, 25});
    shape.images = 33;
    shape.call = call;
    shape.options.fill = 0;
    expect_right(shape);
    if (call != ConvCall::adjoint) expect_nan_to_stay(shape);
  }
}

TEST_P(ConvBatches, InterleavedFieldsTooLargeToCopy) {
  for (const ConvCall call : {ConvCall::forward, ConvCall::adjoint}) {
    Conv2dShape depthwise = field({90, 93}, {1, 2});
    depthwise.channels = depthwise.filters = depthwise.options.groups = 70;
    if (call == ConvCall::adjoint) depthwise.options.stride = {1, 2, 1};
    depthwise.call = call;
    EXPECT_TRUE(is_right_across(depthwise, Layout::channels_last));
  }
}

TEST_P(ConvBatches, FieldsOfManyChannelsAreCopiedInParts) {
  for (const ConvCall call : all_calls) {
    for (const int groups : {1, 17}) {
      Conv2dShape shape = field({2, 2}, {2, 2});
      shape.images = 17 / groups;
      shape.options.groups = shape.channels = shape.filters = groups;
      (call == ConvCall::adjoint ? shape.filters : shape.channels) *= 4001;
      shape.options.beta = groups == 1 ? 0 : -0.5;
      shape.call = call;
      // With narrow vectors, a gradient of so few images would take another kernel.
      if (call == ConvCall::filter_gradient && groups == 1) shape.images = 64;
      EXPECT_TRUE(is_right_across(shape, Layout::right)) << check::name_of(shape, false);
    }
  }
}

TEST_P(ConvBatches, LongSumsOfFloatsDoNotDrift) {
  constexpr int taps = 40001;
  for (const bool separable : {false, true}) {
    Conv2dShape shape{2, 64, 1, {1, 8, 1}, 1, {taps, 1, 1}, {.boundary = Boundary::clamp}};
    shape.pad_to_same();
    shape.separable = separable;
    Operands given = operands_for(shape);
    given.bias.reset();
    std::fill_n(given.input.data(), given.input.size(), 1);
    std::fill_n(given.filter.data(), taps, 0.1F);
    std::fill_n(given.factors[0].data(), taps, 0.1F);
    given.factors[1](0) = 1;
    Volumes sums;
    EXPECT_TRUE(goes_across(shape, [&] { sums = by_library<float>(shape, given, Layout::right); }));
    for (const double sum : values(sums)) EXPECT_NEAR(sum / taps, 0.1, 1e-6);
  }
}

}  // namespace
}  // namespace karyon::test
