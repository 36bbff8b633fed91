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
    const auto recorded = record([&] { expect_right(shape, Layout::right); });
    const auto by = [&](const std::string& kernel) {
      return recorded.launched("karyon::conv2d::" + kernel);
    };
    EXPECT_TRUE(uses_gpu_kernels() ? by("sweep_separably")
                                   : by("convolve_in_vectors") || by("pass_in_runs"))
        << check::name_of(shape, false);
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

TEST_P(SeparableFilter, AHostSumsContiguousRunsWhereTheyLie) {
  if (uses_gpu_kernels()) GTEST_SKIP() << "a host's kernel";
  int in_runs = 0;
  const auto expect_runs = [&](Conv2dShape shape, Layout layout) {
    shape.options.alpha = pick(random, 1, 2);
    shape.options.beta = pick(random, 0, 2);
    const auto recorded = record([&] { expect_right(separable(shape), layout); });
    if (recorded.launched("karyon::conv2d::pass_in_runs")) ++in_runs;
  };
  for (int trial = 0; trial < 12; ++trial) {
    const int taps = pick(random, 2, 5);
    Conv2dShape image = field({pick(random, 30, 50), pick(random, 400, 530)}, {taps, 7 - taps});
    image.options.dilation = {pick(random, 1, 3), pick(random, 1, 2), 1};
    image.options.stride[0] = pick(random, 1, 3);
    image.pad_to_same();
    expect_runs(image, trial % 2 == 0 ? Layout::right : Layout::padded);
    // Interleaved images make the runs. An axis of one tap may have padding too.
    Conv2dShape volume = field({7, 6, 9}, {taps, 1 + trial % 2, 2});
    volume.images = pick(random, 17, 40);
    volume.options.stride[2] = 1 + trial % 3;
    volume.options.padding[1] = trial % 4;
    expect_runs(volume, Layout::left);
  }
  // A run in several pieces.
  expect_runs(field({5, 9001}, {3, 2}), Layout::right);
  EXPECT_GT(in_runs, 12) << "of 25; the choice goes by estimates, and by the width of vectors";
}

TEST_P(SeparableFilter, ANaNReachesOnlyItsOwnWindows) {
  expect_nan_to_stay(separable(field({30, 50}, {6, 7})));
  expect_nan_to_stay(separable(field({40, 501}, {3, 2})));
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
