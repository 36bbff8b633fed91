// Layers of many channels: in either order of memory, by matrix instructions, and their gradients.
#include "conv2d/convolutions.hpp"

namespace karyon::test {
namespace {

class ConvLayers : public Convolutions {
 protected:
  Conv2dShape layer(int channels, int filters, const std::vector<int>& sides,
                    const std::vector<int>& taps) {
    Conv2dShape shape = field(sides, taps);
    shape.channels = channels;
    shape.filters = filters;
    return shape;
  }

  /// Its terms are many enough for a GPU to split its floats.
  Conv2dShape dense() { return layer(20, 40, {5, 9}, {3, 3}); }

  void expect_within_the_bound(const Conv2dShape& shape, const Operands& given) {
    Operands magnitudes = given;
    for (Volumes* array : {&magnitudes.input, &magnitudes.filter})
      *array = mapped<double>(*array, [](double value) { return std::abs(value); });
    const Volumes sizes = by_reference(shape, magnitudes);
    EXPECT_TRUE(
        within(by_library<float>(shape, given), by_reference(shape, given),
               [&](std::size_t i) { return (shape.terms() + 1) * 0x1p-24 * sizes.data()[i]; }));
  }
};

KARYON_ON_EVERY_SPACE(ConvLayers);

TEST_P(ConvLayers, ChannelsLast) {
  for (const auto& [channels, filters] : {std::pair{16, 4}, {13, 1}, {4, 6}, {35, 40}})
    expect_right(layer(channels, filters, {9, 11}, {3, 2}), Layout::channels_last);
  Conv2dShape grouped = layer(24, 10, {3, 4, 5}, {2, 1, 3});
  grouped.options.groups = 2;
  expect_right(grouped, Layout::channels_last);
  // Enough for tall strips.
  const int width = on_gpu() ? 17000 : 260;
  for (const auto& [channels, filters] : {std::pair{12, 3}, {8, 1}, {5, 2}})
    expect_right(layer(channels, filters, {9, width}, {4, 1}), Layout::channels_last);
}

TEST_P(ConvLayers, ChannelsLastInEveryCall) {
  for (const ConvCall call : {ConvCall::forward, ConvCall::adjoint, ConvCall::filter_gradient}) {
    for (const int width : {2, 7, 35}) {
      Conv2dShape shape = layer(pick(random, 8, 20), pick(random, 8, 20), {3, width}, {2, 3});
      shape.call = call;
      shape.options.stride[1] = 1 + width / 35;
      expect_right(shape, Layout::channels_last);
      expect_right(shape, Layout::strided);
    }
  }
}

TEST_P(ConvLayers, ManyFiltersOnSmallImages) {
  for (const Layout layout : {Layout::right, Layout::channels_last}) {
    for (const auto& [channels, filters] : {std::pair{130, 33}, {9, 64}, {8, 150}}) {
      Conv2dShape shape = layer(channels, filters, {3, pick(random, 3, 7)}, {3, 3});
      shape.options.beta = filters % 2;
      expect_right(shape, layout);
    }
  }
}

TEST_P(ConvLayers, AGpuCutsAFewLongSumsIntoParts) {
  // The last two leave a shorter part.
  for (const auto& [channels, filters, taps] :
       {std::array{128, 40, 3}, {96, 66, 3}, {2100, 34, 1}, {131, 3, 9}}) {
    Conv2dShape shape = layer(channels, filters, {3, 5}, {taps, taps});
    shape.planned = filters == 66;
    shape.options.alpha = 2;
    shape.options.beta = channels % 2;
    expect_right_by(shape, "pack_filter", "add_channel_parts");
    expect_right(shape, filters == 40 ? Layout::channels_last : Layout::left);
  }
}

TEST_P(ConvLayers, TheBoundHoldsAtEveryScale) {
  for (const auto& scales : {std::array{0, 0}, {-140, 100}, {90, -122}, {120, -20}, {50, 50}}) {
    Conv2dShape shape = dense();
    shape.options.fill = 0;
    Operands given = operands_for(shape);
    given.bias.reset();
    const auto redraw = [&](Volumes& array, int scale) {
      array = mapped<double>(array, [&](double /*whole*/) {
        return std::ldexp(static_cast<float>(pick(random, 1, 1 << 24)), scale - 24);
      });
    };
    redraw(given.input, scales[0]);
    redraw(given.filter, scales[1]);
    expect_within_the_bound(shape, given);
  }
}

TEST_P(ConvLayers, InfinitiesActAsInPlainSums) {
  const Conv2dShape shape = dense();
  expect_nan_to_stay(shape);
  const Operands given = operands_for(shape);
  given.input(0, 3, 2, 2, 0) = INFINITY;
  given.filter(7, 1, 0, 0, 0) = -INFINITY;
  EXPECT_TRUE(same(by_library<float>(shape, given), by_reference(shape, given)));
}

TEST_P(ConvLayers, AFewLongSumsAreSharedByLanes) {
  for (const auto& [channels, filters] : {std::pair{130, 3}, {70, 1}, {9, 7}}) {
    Conv2dShape shape = layer(channels, filters, {5, 7}, {4, 5});
    shape.options.method = Conv2dMethod::direct;
    shape.options.stride = {2, 2000, 1};
    expect_right_by(shape, "convolve_in_vectors", "convolve_in_registers");
  }
}

TEST_P(ConvLayers, GradientsWithAChannelInEachLane) {
  for (int trial = 0; trial < 18; ++trial) {
    Conv2dShape shape = any_shape(1 + trial % 3, ConvCall::filter_gradient);
    const int groups = shape.options.groups = trial % 2 == 0 ? 1 : pick(random, 8, 20);
    shape.channels = groups == 1 ? pick(random, 8, 40) : groups * pick(random, 1, 2);
    shape.filters = groups * pick(random, 1, 5);
    expect_right(shape, Layout::channels_last);
  }
}

TEST_P(ConvLayers, GradientsOfInterleavedImages) {
  for (int trial = 0; trial < 9; ++trial) {
    Conv2dShape shape = any_shape(1 + trial % 3, ConvCall::filter_gradient);
    shape.images = pick(random, 2, 40);
    expect_right(shape, Layout::left);
  }
}

TEST_P(ConvLayers, Gradients) {
  for (Conv2dShape shape : {layer(70, 67, {7, 9}, {1, 1}), layer(22, 50, {9, 20}, {3, 2}),
                            layer(3, 60, {150}, {41}), layer(16, 60, {3, 4, 5}, {2, 2, 3})}) {
    shape.call = ConvCall::filter_gradient;
    shape.images = 2;
    expect_right_by(shape, "correlate_in_vectors", "correlate_by_product");
    expect_nan_to_stay(shape);
    shape.options.stride[0] = 2;
    shape.options.groups = shape.filters % 2 + shape.channels % 2 == 0 ? 2 : 1;
    expect_right(shape);
  }
}

}  // namespace
}  // namespace karyon::test
