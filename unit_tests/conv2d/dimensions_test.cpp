// Lines and volumes, and what all dimensions share.
#include <karyon/conv2d.hpp>

#include "conv2d/convolutions.hpp"

namespace karyon::test {
namespace {

class ConvDimensions : public Convolutions {};

KARYON_ON_EVERY_SPACE(ConvDimensions);

TEST_P(ConvDimensions, ALineAndAVolumeNeedNoOtherAxes) {
  with_space([](const auto& exec) {
    const auto x = place(exec, array_of<float>({1, 2, 4}, 3));
    const auto w = place(exec, array_of<float>({1, 10, 100}, 3));
    const auto y = place(exec, dirty<float>(3));
    conv1d(exec, x.view(), w.view(), y.view(), {.padding = 1, .boundary = Boundary::clamp});
    EXPECT_EQ(values(y.read()), (std::vector<float>{211, 421, 442}));
    EXPECT_EQ(conv1d_extents(x.view(), w.view(), {.stride = 2, .padding = {4, 0}})[0], 3);

    const auto digits = [](int i) { return i / 9 * 100 + i / 3 % 3 * 10 + i % 3; };
    const auto field = place(exec, mapped<double>(counting<int>(0, 3, 3, 3), digits));
    const auto ones = place(exec, array_of<double>(std::vector(27, 1.0), 3, 3, 3));
    const auto sums = place(exec, dirty<double>(3, 3, 3));
    conv3d(exec, field.view(), ones.view(), sums.view(),
           {.boundary = Boundary::periodic, .same = SamePadding::odd_last});
    EXPECT_EQ(values(sums.read()), std::vector(27, 2997.0));
    EXPECT_EQ(conv3d_extents(field.view(), ones.view(), {.padding = {0, 1, 2}}),
              (std::array<std::int64_t, 3>{1, 3, 5}));
  });
}

TEST_P(ConvDimensions, AnInfiniteTapOnPaddingGivesNaN) {
  with_space([](const auto& exec) {
    const auto y = place(exec, dirty<float>(1));
    conv1d(exec, place(exec, array_of<float>({1}, 1)).view(),
           place(exec, array_of<float>({INFINITY, 1, 0}, 3)).view(), y.view(), {.padding = 1});
    EXPECT_TRUE(std::isnan(y.read()(0)));
  });
}

TEST_P(ConvDimensions, MatchTheReferenceForAnyOptions) {
  for (int trial = 0; trial < 90; ++trial) {
    Conv2dShape shape = any_shape(1 + trial % 2 * 2);
    if (trial % 3 == 0) shape.options.method = Conv2dMethod::implicit_gemm;
#ifdef KARYON_TESTS_HAVE_KOKKOS_KERNELS
    if (trial % 7 == 0) shape.options.method = Conv2dMethod::blas_gemm;
#endif
    expect_right(shape);
  }
}

TEST_P(ConvDimensions, LongLines) {
  const int length = on_gpu() ? 50000 : 5001;
  for (const int taps : {9, 33, 270}) {
    Conv2dShape shape = field({on_gpu() ? 1500000 / taps : length}, {taps});
    expect_right_by(shape, "convolve_in_vectors", "convolve_in_lines");
    expect_nan_to_stay(shape);
    shape.options.stride[0] = 2 + taps % 2;
    shape.options.dilation[0] = 2;
    expect_right(shape);
  }
  Conv2dShape bank = field({length / 2}, {21});
  bank.channels = 2;
  bank.filters = 6;
  bank.options.beta = 1;
  expect_right_by(bank, "convolve_in_vectors", "convolve_in_lines");
  expect_right(field({3, 2, length / 4}, {2, 3, 9}), Layout::padded);
}

TEST_P(ConvDimensions, VolumesInEveryLayout) {
  for (const Layout layout : all_layouts) {
    Conv2dShape shape = field({7, 19, 34}, {3, 4, 3});
    shape.images = layout == Layout::left ? 3 : 1;
    expect_right(shape, layout);
  }
  expect_nan_to_stay(field({9, 17, 20}, {3, 2, 5}));
}

TEST_P(ConvDimensions, SmallFiltersSweepThroughVolumes) {
  for (int taps = 2; taps <= 7; ++taps) {
    Conv2dShape shape =
        field({taps == 3 ? 60 : 30, 30, taps == 3 ? 61 : 29}, {taps, taps / 2 + 2, 8 - taps});
    if (taps == 4) shape.options.groups = shape.channels = shape.filters = 2;
    shape.options.beta = taps % 2;
    expect_right_by(shape, "convolve_in_vectors", "sweep_stencil");
  }
  const Conv2dShape shape = field({25, 32, 30}, {4, 1, 7});
  expect_right(shape, Layout::padded);
  expect_nan_to_stay(shape);
}

TEST_P(ConvDimensions, LargeFiltersUnderStridesAndDilations) {
  for (const auto& steps : {std::array{1, 7}, {2, 1}, {3, 2}, {2, 4}}) {
    Conv2dShape shape = field({40, 70}, {19, 18});
    shape.options.stride = {steps[0], steps[0], 1};
    shape.options.dilation = {steps[1], steps[1], 1};
    shape.pad_to_same();
    shape.filters = steps[0];
    expect_right(shape, Layout::right);
  }
}

TEST_P(ConvDimensions, AxesOnWhichEachOutputHasOnlyItsOwnCell) {
  for (int trial = 0; trial < (simulated ? 18 : 90); ++trial) {
    Conv2dShape shape = any_shape(2 + trial % 2, static_cast<ConvCall>(trial % 3));
    Conv3dOptions& options = shape.options;
    for (int axis = 0; axis < shape.axes; ++axis) {
      options.stride[axis] = 1;
      if (pick(random, 0, 2) == 0) continue;
      shape.taps[axis] = 1;
      options.padding[axis] = options.padding[3 + axis] = 0;
    }
    for (const Layout layout : {Layout::right, Layout::left, Layout::channels_last})
      expect_right(shape, layout);
  }
}

TEST_P(ConvDimensions, LongSumsInFloatStayAccurate) {
  const auto expect_accurate = [&](Conv2dShape shape, Conv2dMethod method) {
    shape.options.method = method;
    Operands given = operands_for(shape);
    given.bias.reset();
    std::fill_n(given.input.data(), given.input.size(), 0.1F);
    std::fill_n(given.filter.data(), given.filter.size(), 1);
    const double sum = 0.1 * shape.terms();
    for (const double found : values(by_library<float>(shape, given, Layout::right)))
      ASSERT_NEAR(found, sum, 1e-5 * sum) << check::name_of(shape, true);
  };
  const int side = simulated ? 64 : 512;
  for (const auto method : {Conv2dMethod::automatic, Conv2dMethod::implicit_gemm}) {
    expect_accurate({2, 1, 1, {side, side, 1}, 1, {side, side, 1}}, method);
  }
  expect_accurate({2, 1, 60, {25, 40, 1}, 2, {9, 9, 1}}, Conv2dMethod::direct);
  expect_accurate({1, 1, 1, {32 * side + 1500, 1, 1}, 1, {32 * side, 1, 1}}, Conv2dMethod::direct);
}

}  // namespace
}  // namespace karyon::test
