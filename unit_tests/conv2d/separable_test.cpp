#include <karyon/conv2d.hpp>

#include "conv2d/convolutions.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class SeparableFilter : public Convolutions {
 protected:
  static Conv2dShape separable(Conv2dShape shape) {
    shape.separable = true;
    shape.filters = shape.channels;
    shape.options.groups = 1;
    return shape;
  }
};

KARYON_ON_EVERY_SPACE(SeparableFilter);

TEST_P(SeparableFilter, MatchesTheReferenceForAnyOptions) {
  for (int trial = 0; trial < 60; ++trial)
    expect_right(separable(
        any_shape(1 + trial % 3, trial % 4 == 0 ? ConvCall::adjoint : ConvCall::forward)));
}

TEST_P(SeparableFilter, OneSweepTakesAnyNumberOfTaps) {
  const auto expect_one_sweep = [&](const Conv2dShape& dense) {
    Conv2dShape shape = separable(dense);
    shape.planned = shape.taps[0] % 2 == 0;
    shape.options.beta = shape.taps[0] % 3 == 0 ? 1 : 0;
    expect_right_by(shape, "convolve_in_vectors", "sweep_separably");
  };
  for (int taps = 2; taps <= 33; taps += taps < 6 ? 1 : 3)
    expect_one_sweep(
        field({pick(random, 2, 40), taps % 2 == 0 ? 140 : 33}, {taps, 1 + taps * 7 % 9}));
  expect_one_sweep(field({5, 33}, {33, 33}));
  for (const int taps : {2, 8, 11, 17}) {
    expect_one_sweep(field({pick(random, 2, 20), 13, 35}, {taps, 1 + taps % 3, 2}));
    expect_one_sweep(field({2, 34, 12}, {2, taps, 19 - taps}));
  }
  Conv2dShape batch = separable(field({90, 33}, {5, 4}));
  batch.images = batch.channels = batch.filters = 2;
  for (const Layout layout : all_layouts) {
    expect_right(batch, layout);
    expect_right(separable(field({14, 13, 12}, {3, 2, 4})), layout);
  }
}

TEST_P(SeparableFilter, ANaNReachesOnlyItsOwnWindows) {
  expect_nan_to_stay(separable(field({30, 50}, {6, 7})));
  expect_nan_to_stay(separable(field({12, 14, 20}, {3, 2, 3})));
}

TEST_P(SeparableFilter, ASingleTapAndAlphaMayBothBeVast) {
  for (const int power : {-80, 80}) {
    Conv2dShape shape = separable(field({4, 5}, {1, 2}));
    shape.options = {.alpha = std::ldexp(1.0, power)};
    const Operands given = operands_for(shape);
    std::fill_n(given.input.data(), given.input.size(), std::ldexp(1.0, -power));
    std::fill_n(given.factors[1].data(), 2, 1);
    given.factors[0](0) = std::ldexp(1.0, power);
    for (const double sum : values(by_library<float>(shape, given)))
      EXPECT_EQ(sum, std::ldexp(2.0, power));
  }
}

TEST_P(SeparableFilter, ALargeFieldGoesThroughBoundedBoxes) {
  if (simulated) GTEST_SKIP() << "its teams would take too long";
  // Padding and strides give many intermediate cells to few outputs.
  Conv2dShape shape = separable(field({70, 81}, {2, 3}));
  const int steps = on_gpu() ? 3 : 1;
  shape.options = {.stride = {steps, 17 * steps * steps, 1},
                   .padding = {100 * steps * steps, 2000 * steps * steps, 0},
                   .boundary = Boundary::symmetric};
  const auto bytes = record([&] { expect_right(shape); }).bytes_under("karyon::conv2d::");
  EXPECT_LT(
      bytes,
      std::uint64_t{2} * (on_gpu() ? 65 : 2 * Kokkos::DefaultHostExecutionSpace().concurrency())
          << 20);
}

TEST_P(SeparableFilter, GaussianTapsEqualSciPys) {
  with_space([](const auto& exec) {
    const auto taps = [&](double sigma, double truncate) {
      return values(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(),
                                                        gaussian_taps(exec, sigma, truncate)));
    };
    // scipy.ndimage.gaussian_filter1d(impulse, 0.7)
    const std::vector by_scipy{5.852462343990869e-05, 0.009618930814198498, 0.20539965263338855,
                               0.5698457838579462,    0.20539965263338855,  0.009618930814198498,
                               5.852462343990869e-05};
    EXPECT_TRUE(
        within(taps(0.7, 4), by_scipy, [&](std::size_t i) { return 0x1p-51 * by_scipy[i]; }));
    EXPECT_EQ(taps(3, 4).size(), 25U);
    EXPECT_EQ(taps(1.25, 2).size(), 7U);
    EXPECT_EQ(taps(0, 4), std::vector{1.0});
    EXPECT_THROW(taps(-1, 4), std::invalid_argument);
    EXPECT_THROW(taps(1e9, 4), std::invalid_argument);
  });
}

}  // namespace
}  // namespace karyon::test
