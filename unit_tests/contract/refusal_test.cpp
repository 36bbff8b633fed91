// Wrong shapes, options and overlaps throw, with the cause, before any kernel runs.
#include <karyon/karyon.hpp>

#include "support/arrays.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Refusal : public testing::Test {
 protected:
  static void expect_refusal(const std::string& message, const std::function<void()>& call) {
    std::string found = "no exception";
    const Events events = record([&] {
      try {
        call();
      } catch (const std::invalid_argument& refusal) {
        found = refusal.what();
      }
    });
    EXPECT_TRUE(found.starts_with(message)) << found << "\nshould start with\n" << message;
    EXPECT_TRUE(events.kernels.empty() && events.allocations.empty()) << message;
  }

  /// A View of the test's memory, `offset` elements in. Nothing reads it.
  template <class T, class... Extents>
  auto at(std::size_t offset, Extents... extents) {
    return Array<T, sizeof...(Extents)>(reinterpret_cast<T*>(memory.data()) + offset, extents...);
  }

  Kokkos::DefaultHostExecutionSpace exec;
  std::vector<std::uint64_t> memory = std::vector<std::uint64_t>(1 << 19);
};

TEST_F(Refusal, Axes) {
  const auto axis = [](std::int64_t bins, double lo, double hi) {
    return [=] { UniformAxis(bins, lo, hi); };
  };
  expect_refusal("karyon::UniformAxis: bins is 0; expected 1 to 1073741824", axis(0, 0, 1));
  expect_refusal("karyon::UniformAxis: bins is 4294967297;", axis(4294967297, 0, 1));
  expect_refusal("karyon::UniformAxis: lo is nan and hi is 1; expected finite", axis(2, NAN, 1));
  expect_refusal("karyon::UniformAxis: lo is 0 and hi is inf;", axis(2, 0, INFINITY));
  expect_refusal("karyon::UniformAxis: lo is 1 and hi is 1;", axis(2, 1, 1));
  expect_refusal("karyon::UniformAxis: hi - lo overflows", axis(2, -1e308, 1e308));
  expect_refusal(
      "karyon::UniformAxis: with 8 bins on [1, 1.0000000000000009], edge 0 is 1 and the next is 1;",
      axis(8, 1, 1 + 0x1p-50));
  expect_refusal("karyon::VariableAxis: there are 1 edges; expected 2 to",
                 [] { VariableAxis({1.0}); });
  expect_refusal(
      "karyon::VariableAxis: edge 0 is 0 and the next is nan; expected edges that increase", [] {
        VariableAxis({0, NAN, 2});
      });
  expect_refusal("karyon::VariableAxis: edge 1 is 1 and the next is 1;", [] {
    VariableAxis({0, 1, 1});
  });
  expect_refusal("karyon::LogAxis: lo is 0 and hi is 1; expected finite numbers with 0 < lo < hi",
                 [] { LogAxis(2, 0, 1); });
  expect_refusal("karyon::LogAxis: bins is 134217729;", [] { LogAxis((1 << 27) + 1, 1, 2); });
  expect_refusal("karyon::LogAxis: edge 0 is 1 and the next is 1;",
                 [] { LogAxis(9, 1, 1 + 0x1p-52); });
  expect_refusal("karyon::IntegerAxis: lo is 3 and hi is 3;", [] { IntegerAxis(3, 3); });
  expect_refusal("karyon::IntegerAxis: lo is -9223372036854775808",
                 [] { IntegerAxis(INT64_MIN, INT64_MAX); });
  expect_refusal("karyon::Axis::edge: k is 3; expected 0 to 2",
                 [] { static_cast<void>(LogAxis(2, 1, 2).edge(3)); });
}

TEST_F(Refusal, Histogram) {
  const UniformAxis axis(4, 0, 1);
  expect_refusal("karyon::histogram: counts has extents (5); expected (4)",
                 [&] { histogram(exec, at<float>(0, 8), axis, at<std::uint64_t>(9, 5)); });
  expect_refusal("karyon::histogram: counts overlaps samples",
                 [&] { histogram(exec, at<float>(0, 9), axis, at<std::uint64_t>(4, 4)); });
  expect_refusal("karyon::histogram: samples has extents (3) but no memory", [&] {
    histogram(exec, Array<float, 1>(static_cast<float*>(nullptr), 3), axis,
              at<std::uint64_t>(0, 4));
  });
  expect_refusal("karyon::fit_axis: bins is -1;", [&] { fit_axis(exec, at<float>(0, 8), -1); });
  expect_refusal(
      "karyon::fit_axis: samples has extents (4611686018427387904) and strides (1); expected a "
      "View of at most",
      [&] { fit_axis(exec, at<float>(0, std::size_t{1} << 62), 4); });
  EXPECT_THROW(fit_axis(exec, array_of<double>({-1e308, 1e308}, 2), 4), std::invalid_argument);
}

TEST_F(Refusal, HistogramsOfSeveralAxesAndRows) {
  const UniformAxis axis(4, 0, 1);
  const UniformAxis fine(1 << 16, 0, 1);
  const auto x = at<float>(100, 8);
  const auto counts = at<std::uint64_t>(0, 4, 4);
  expect_refusal("karyon::histogram: y has extents (7); expected (8)",
                 [&] { histogram(exec, x, axis, at<int>(200, 7), axis, counts); });
  expect_refusal("karyon::histogram: counts overlaps y",
                 [&] { histogram(exec, x, axis, at<char>(127, 8), axis, counts); });
  expect_refusal("karyon::histogram: counts has extents (4, 4); expected (4, 65536)",
                 [&] { histogram(exec, x, axis, x, fine, counts); });
  expect_refusal("karyon::histogram: the axes have 4294967296 bins together; expected at most",
                 [&] { histogram(exec, x, fine, x, fine, counts); });
  expect_refusal("karyon::histogram: method is 9;",
                 [&] { histogram(exec, x, axis, x, axis, counts, HistogramMethod{9}); });
  expect_refusal("karyon::histogram_rows: counts has extents (4, 4); expected (3, 4)",
                 [&] { histogram_rows(exec, at<float>(100, 3, 9), axis, counts); });
}

TEST_F(Refusal, AccumulatingHistograms) {
  const UniformAxis axis(4, 0, 1);
  const UniformAxis fine(1 << 11, 0, 1);
  expect_refusal("karyon::Histogram: the axes have 8589934592 bins together;",
                 [&] { Histogram(exec, fine, fine, fine); });
  expect_refusal("karyon::Histogram: samples_per_fill is -1;",
                 [&] { Histogram(exec, axis, {.samples_per_fill = -1}); });
  WeightedHistogram ours(exec, axis);
  WeightedHistogram theirs(exec, VariableAxis({0, 0.25, 0.5, 0.8, 1}));
  const auto their_filler = theirs.filler(exec);
  expect_refusal("karyon::WeightedHistogram::fill: weights has extents (2); expected (3)",
                 [&] { ours.fill(exec, at<float>(0, 3), at<float>(9, 2)); });
  expect_refusal("karyon::WeightedHistogram::fill: weights overlaps the histogram",
                 [&] { ours.fill(exec, at<float>(0, 4), ours.squares()); });
  expect_refusal(
      "karyon::WeightedHistogram::merge: axis 0 of other has 4 bins from 0 to 1; expected the same "
      "edges",
      [&] { ours.merge(exec, theirs); });
  expect_refusal("karyon::WeightedHistogram::density: result has extents (5); expected (4)",
                 [&] { ours.density(exec, at<double>(0, 5)); });
  expect_refusal("karyon::WeightedHistogram::collect: filler belongs to another histogram",
                 [&] { ours.collect(exec, their_filler); });
  expect_refusal("karyon::WeightedHistogram::axis: d is 1; expected 0 to 0",
                 [&] { static_cast<void>(ours.axis(1)); });
  theirs = std::move(ours);
  expect_refusal("karyon::WeightedHistogram::reset: this histogram was moved from",
                 [&] { ours.reset(exec); });  // NOLINT(bugprone-use-after-move)
}

TEST_F(Refusal, HistogramOptionsAndFields) {
  const UniformAxis axis(4, 0, 1);
  const UniformAxis one(1, 0, 1);
  expect_refusal(
      "karyon::Histogram: there are 3221225478 cells, with the flow cells and each weight; "
      "expected at most",
      [&] { Histogram(exec, UniformAxis(1 << 30, 0, 1), one); });
  expect_refusal("karyon::Profile: summation is exact;",
                 [&] { Profile(exec, axis, {.summation = Summation::exact}); });
  expect_refusal("karyon::MultiWeightHistogram: weights_per_sample is 0; expected 1 or more",
                 [&] { MultiWeightHistogram(exec, axis); });
  expect_refusal(
      "karyon::WeightedHistogram: weights_per_sample is 2; expected 0, or else a "
      "MultiWeightHistogram",
      [&] { WeightedHistogram(exec, axis, {.weights_per_sample = 2}); });
  MultiWeightHistogram many(exec, axis, {.samples_per_fill = 0, .weights_per_sample = 2});
  expect_refusal("karyon::MultiWeightHistogram::fill: weights has extents (3, 5); expected (3, 2)",
                 [&] { many.fill(exec, at<float>(0, 3), at<float>(9, 3, 5)); });
  Profile profile(exec, axis);
  expect_refusal("karyon::Profile::fill: mask has extents (3, 2); expected (2, 3)", [&] {
    profile.fill(exec, at<float>(0, 2, 3), at<int>(0, 2, 3), where(at<bool>(0, 3, 2)));
  });
  expect_refusal("karyon::Profile::moments: means overlaps variances",
                 [&] { profile.moments(exec, at<double>(0, 4), at<double>(3, 4)); });
  const auto nothing = [](std::int64_t, const auto&) {};
  expect_refusal("karyon::Profile::fill_with: count is -1;",
                 [&] { profile.fill_with(exec, -1, nothing); });
  expect_refusal("karyon::Profile::fill_with: samples_per_index is 0;",
                 [&] { profile.fill_with(exec, 1, nothing, {0}); });
}

TEST_F(Refusal, Snapshots) {
  const UniformAxis axis(4, 0, 1);
  Histogram counted(exec, axis);
  WeightedHistogram exact(exec, axis, {.summation = Summation::exact});
  const WeightedHistogram rounded(exec, axis);
  expect_refusal("karyon::WeightedHistogram::merge: other has rounded its sums;",
                 [&] { exact.merge(exec, rounded); });
  HistogramSnapshot state = exact.snapshot(exec);
  expect_refusal("karyon::Histogram::restore: the snapshot is that of a WeightedHistogram;",
                 [&] { counted.restore(exec, state); });
  state.sums(1) = 2;
  expect_refusal(
      "karyon::WeightedHistogram::restore: entry 1 of sums is 2, but its exact sum is 0;",
      [&] { exact.restore(exec, state); });
  state = {.axes = {axis}, .counts = at<std::uint64_t>(0, 4)};
  expect_refusal("karyon::Histogram::restore: counts has 4 entries; expected 9",
                 [&] { counted.restore(exec, state); });
  state.axes = {PeriodicAxis(4, 0, 1)};
  expect_refusal("karyon::Histogram::restore: axis 0 of the snapshot has 4 periodic bins",
                 [&] { counted.restore(exec, state); });
  state.axes = {};
  expect_refusal("karyon::Histogram::restore: the snapshot has 0 axes;",
                 [&] { counted.restore(exec, state); });
}

TEST_F(Refusal, Cholesky) {
  const auto a = at<double>(0, 2, 3, 3);
  const auto info = at<int>(1000, 2);
  expect_refusal("karyon::cholesky_invert: a has extents (2, 3, 4); expected (2, 3, 3)",
                 [&] { cholesky_invert(exec, at<double>(0, 2, 3, 4), a, info); });
  expect_refusal("karyon::cholesky_invert: inverse has extents (1, 3, 3); expected (2, 3, 3)",
                 [&] { cholesky_invert(exec, a, at<double>(50, 1, 3, 3), info); });
  expect_refusal("karyon::cholesky_invert: info has extents (3); expected (2)",
                 [&] { cholesky_invert(exec, a, a, at<int>(1000, 3)); });
  expect_refusal("karyon::cholesky_invert: inverse overlaps a",
                 [&] { cholesky_invert(exec, a, at<double>(9, 2, 3, 3), info); });
  expect_refusal("karyon::cholesky_invert: inverse overlaps a", [&] {
    cholesky_invert(
        exec, a, Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>(a.data(), 2, 3, 3),
        info);
  });
  for (const double tolerance : {-1e-9, 1.0, std::nan("")}) {
    expect_refusal("karyon::cholesky_invert: tolerance is ",
                   [&] { cholesky_invert(exec, a, a, info, {.tolerance = tolerance}); });
  }
  expect_refusal("karyon::cholesky_factor: factored is true; expected false",
                 [&] { cholesky_factor(exec, a, a, info, {.factored = true}); });
  expect_refusal("karyon::cholesky_invert: info overlaps a",
                 [&] { cholesky_invert(exec, a, a, at<int>(35, 2)); });
  expect_refusal("karyon::cholesky_invert: info has elements that share memory", [&] {
    cholesky_invert(exec, a, a,
                    Kokkos::View<int*, Kokkos::LayoutStride, Kokkos::HostSpace>(
                        info.data(), Kokkos::LayoutStride(2, 0)));
  });
}

TEST_F(Refusal, CholeskyCallsBesideTheInverse) {
  const auto a = at<double>(0, 2, 3, 3);
  const auto b = at<double>(100, 2, 3);
  const auto many = at<double>(200, 2, 3, 4);
  const auto info = at<int>(1000, 2);
  expect_refusal("karyon::cholesky_factor: factor has extents (2, 3, 4); expected (2, 3, 3)",
                 [&] { cholesky_factor(exec, a, many, info); });
  expect_refusal("karyon::cholesky_factor: triangle is 7; expected lower or upper",
                 [&] { cholesky_factor(exec, a, a, info, Triangle{7}); });
  expect_refusal("karyon::cholesky_solve: b has extents (2, 4); expected (2, 3)",
                 [&] { cholesky_solve(exec, a, at<double>(300, 2, 4), b, info); });
  expect_refusal("karyon::cholesky_solve: x has extents (2, 3, 1); expected (2, 3, 4)",
                 [&] { cholesky_solve(exec, a, many, at<double>(300, 2, 3, 1), info); });
  expect_refusal("karyon::cholesky_solve: x overlaps b",
                 [&] { cholesky_solve(exec, a, b, at<double>(101, 2, 3), info); });
  expect_refusal("karyon::cholesky_solve: x overlaps a",
                 [&] { cholesky_solve(exec, a, a, a, info); });
  expect_refusal("karyon::cholesky_solve: info overlaps b",
                 [&] { cholesky_solve(exec, a, b, at<double>(300, 2, 3), at<int>(200, 2)); });
  expect_refusal("karyon::cholesky_log_determinant: result has extents (3); expected (2)",
                 [&] { cholesky_log_determinant(exec, a, at<double>(300, 3), info); });
  expect_refusal("karyon::cholesky_log_determinant: result overlaps a",
                 [&] { cholesky_log_determinant(exec, a, at<double>(17, 2), info); });
  expect_refusal("karyon::cholesky_chi_square: result has extents (2, 3); expected (2, 4)",
                 [&] { cholesky_chi_square(exec, a, many, b, info); });
  expect_refusal("karyon::cholesky_chi_square: result overlaps r",
                 [&] { cholesky_chi_square(exec, a, b, at<double>(100, 2), info); });
  expect_refusal("karyon::cholesky_chi_square: info overlaps result",
                 [&] { cholesky_chi_square(exec, a, b, at<double>(500, 2), info); });
}

TEST_F(Refusal, CholeskyStorageAndFactors) {
  const auto a = at<double>(0, 2, 3, 3);
  const auto b = at<double>(100, 2, 3);
  const auto info = at<int>(1000, 2);
  const Packed odd{at<double>(0, 2, 7)};
  expect_refusal(
      "karyon::cholesky_invert: a has 7 entries for each matrix; expected n (n + 1) / 2, such as 6 "
      "or 10",
      [&] { cholesky_invert(exec, odd, odd, info); });
  expect_refusal("karyon::cholesky_factor: factor has extents (2, 3); expected (2, 6)",
                 [&] { cholesky_factor(exec, Packed{at<double>(0, 2, 6)}, Packed{b}, info); });
  expect_refusal("karyon::cholesky_invert: sizes has extents (3); expected (2)", [&] {
    cholesky_invert(exec, Ragged{a, at<int>(900, 3)}, a, info);
  });
  expect_refusal("karyon::cholesky_invert: info overlaps sizes", [&] {
    cholesky_invert(exec, Ragged{a, info}, a, info);
  });
  expect_refusal("karyon::cholesky_multiply: y overlaps z",
                 [&] { cholesky_multiply(exec, a, b, b); });
  expect_refusal("karyon::cholesky_update: v has extents (2, 4); expected (2, 3)",
                 [&] { cholesky_update(exec, a, at<double>(100, 2, 4), info); });
  expect_refusal("karyon::cholesky_downdate: l overlaps v",
                 [&] { cholesky_downdate(exec, a, at<double>(9, 2, 3), info); });
}

TEST_F(Refusal, Volterra) {
  const auto x = at<float>(0, 10);
  const auto kernel = at<float>(100, 2, 4);
  expect_refusal("karyon::volterra: y has extents (10); expected (7)",
                 [&] { volterra(exec, x, kernel, at<float>(20, 10)); });
  expect_refusal("karyon::volterra: y overlaps x",
                 [&] { volterra(exec, x, kernel, at<float>(9, 7)); });
  expect_refusal("karyon::volterra: y overlaps kernel",
                 [&] { volterra(exec, x, kernel, at<float>(94, 7)); });
  expect_refusal("karyon::volterra: the largest extent of kernel is 0",
                 [&] { volterra(exec, x, at<float>(100, 0), at<float>(20, 11)); });
}

TEST_F(Refusal, VolterraSeries) {
  using Series = VolterraSeries<float, Kokkos::DefaultHostExecutionSpace>;
  const auto x = at<float>(0, 2, 10);
  const auto kernel = at<float>(100, 4);
  const auto with = [&](const Series& series, VolterraOptions options = {}) {
    return [=, this] { volterra(exec, x, series, at<float>(200, 2, 7), options); };
  };
  expect_refusal("karyon::volterra: y has extents (2, 7); expected (2, 13)",
                 with({.first = kernel}, {.mode = VolterraMode::full}));
  expect_refusal("karyon::volterra: mode is 3;",
                 with({.first = kernel}, {.mode = static_cast<VolterraMode>(3)}));
  expect_refusal("karyon::volterra: delay[0] of first is -1;", with({.first = {kernel, {-1}}}));
  expect_refusal("karyon::volterra: the delay plus extent of axis 0 of first is 2147483651;",
                 with({.first = {kernel, {std::numeric_limits<int>::max()}}}));
  expect_refusal("karyon::volterra: second is for 3 channels; expected 2",
                 with({.second = at<float>(100, 3, 4, 4)}));
  expect_refusal("karyon::volterra: y overlaps constant",
                 with({.constant = at<float>(213, 2), .first = kernel}));
}

TEST_F(Refusal, VolterraPlan) {
  using Plan = VolterraPlan<float, Kokkos::DefaultHostExecutionSpace>;
  const auto kernels = at<float>(100, 2, 4);
  expect_refusal("karyon::VolterraPlan: first is for 2 channels; expected 3",
                 [&] { Plan(exec, {.first = kernels}, {.channels = 3}); });
  expect_refusal("karyon::VolterraPlan: there are -1 channels;",
                 [&] { Plan(exec, {}, {.channels = -1}); });

  Plan plan(exec, {.first = kernels});
  const auto x = at<float>(0, 2, 10);
  expect_refusal("karyon::VolterraPlan::apply: first is for 2 channels; expected 1",
                 [&] { plan.apply(exec, at<float>(0, 10), at<float>(20, 7)); });
  expect_refusal("karyon::VolterraPlan::stream: x has 1 channels; expected the plan's 2",
                 [&] { plan.stream(exec, at<float>(0, 10), at<float>(20, 10)); });
  expect_refusal("karyon::VolterraPlan::stream: y overlaps x", [&] { plan.stream(exec, x, x); });
  expect_refusal(
      "karyon::VolterraPlan::set_coefficients: first is shared, with extents (4) and delays (1); "
      "expected it for 2 channels, with extents (4) and delays (0)",
      [&] {
        plan.set_coefficients(exec, {.first = {at<float>(100, 4), {1}}});
      });
  expect_refusal("karyon::VolterraPlan::set_coefficients: constant is shared; expected it absent",
                 [&] { plan.set_coefficients(exec, {.constant = 1, .first = kernels}); });
  const auto reset = [&] { plan.reset(exec); };
  const Plan moved = std::move(plan);
  expect_refusal("karyon::VolterraPlan::reset: this plan was moved from", reset);
}

TEST_F(Refusal, Conv2dPlan) {
  using Plan = Conv2dPlan<float, Kokkos::DefaultHostExecutionSpace>;
  const auto w = at<float>(200, 2, 4, 3, 3);
  expect_refusal("karyon::Conv2dPlan: groups is 4; expected a divisor of the 2 filters",
                 [&] { Plan(exec, w, {.groups = 4}); });
  Plan plan(exec, w);
  expect_refusal(
      "karyon::Conv2dPlan::apply: filter has extents (2, 4, 3, 3); expected (2, 1, 3, 3)",
      [&] { plan.apply(exec, at<float>(0, 5, 5), at<float>(400, 3, 3)); });
  expect_refusal("karyon::Conv2dPlan::apply: output overlaps input",
                 [&] { plan.apply(exec, at<float>(0, 1, 4, 5, 5), at<float>(99, 1, 2, 3, 3)); });
  expect_refusal(
      "karyon::Conv2dPlan::set_filter: filter has extents (2, 4, 3, 1); expected (2, 4, 3, 3)",
      [&] { plan.set_filter(exec, at<float>(200, 2, 4, 3, 1)); });
  const auto set_filter = [&] { plan.set_filter(exec, w); };
  const Plan moved = std::move(plan);
  expect_refusal("karyon::Conv2dPlan::set_filter: this plan was moved from", set_filter);
}

TEST_F(Refusal, Conv2d) {
  const auto x = at<float>(0, 1, 4, 5, 5);
  const auto w = at<float>(200, 2, 4, 3, 3);
  const auto y = at<float>(400, 1, 2, 3, 3);
  const auto with = [&](Conv2dOptions options) {
    return [&, options] { conv2d(exec, x, w, y, options); };
  };
  expect_refusal("karyon::conv2d: stride[1] is 0; expected at least 1", with({.stride = {1, 0}}));
  expect_refusal("karyon::conv2d: padding[3] is -1; expected at least 0",
                 with({.padding = {0, 0, 0, -1}}));
  expect_refusal("karyon::conv2d: dilation[0] is -2;", with({.dilation = {-2, 1}}));
  expect_refusal("karyon::conv2d: groups is 0;", with({.groups = 0}));
  expect_refusal("karyon::conv2d: groups is 4; expected a divisor", with({.groups = 4}));
  expect_refusal("karyon::conv2d: boundary is 5;", with({.boundary = static_cast<Boundary>(5)}));
  expect_refusal("karyon::conv2d: filter has extents (2, 4, 3, 3); expected (2, 2, 3, 3)",
                 with({.groups = 2}));
  expect_refusal("karyon::conv2d: output has extents (1, 2, 3, 3); expected (1, 2, 4294967297, 3)",
                 with({.padding = {2147483647, 0, 2147483647, 0}}));
  expect_refusal("karyon::conv2d: output overlaps input",
                 [&] { conv2d(exec, x, w, at<float>(99, 1, 2, 3, 3)); });
  expect_refusal("karyon::conv2d: output overlaps filter",
                 [&] { conv2d(exec, x, w, at<float>(271, 1, 2, 3, 3)); });
  expect_refusal("karyon::conv2d: padding[1] is 2; expected 0, because same is set",
                 with({.padding = {0, 2, 0, 0}, .same = SamePadding::odd_last}));
  expect_refusal("karyon::conv2d: fill is 3; expected 0, because boundary is not constant",
                 with({.boundary = Boundary::clamp, .fill = 3}));
  expect_refusal("karyon::conv2d: same is 3;", with({.same = static_cast<SamePadding>(3)}));
  expect_refusal("karyon::conv2d: method is -1;", with({.method = static_cast<Conv2dMethod>(-1)}));
  expect_refusal("karyon::conv2d: bias has extents (3); expected (2)",
                 [&] { conv2d(exec, x, w, at<float>(300, 3), y); });
  expect_refusal("karyon::conv2d: output overlaps bias",
                 [&] { conv2d(exec, x, w, at<float>(399, 2), y); });
  expect_refusal("karyon::conv2d: output has extents (5, 5); expected (3, 4)", [&] {
    conv2d(exec, at<float>(0, 5, 5), at<float>(200, 3, 2), at<float>(400, 5, 5));
  });
  expect_refusal("karyon::conv2d_extents: groups is 0;",
                 [&] { conv2d_extents(x, w, {.groups = 0}); });
  expect_refusal("karyon::conv2d: filter has 0 taps",
                 [&] { conv2d(exec, x, at<float>(200, 2, 4, 0, 3), y); });
  expect_refusal("karyon::conv2d: input has planes of 0 x 5 cells", [&] {
    conv2d(exec, at<float>(0, 1, 4, 0, 5), w, y,
           {.padding = {5, 0, 0, 0}, .boundary = Boundary::clamp});
  });
}

TEST_F(Refusal, LinesAndVolumes) {
  const auto line = at<float>(0, 9);
  const auto volume = at<float>(0, 4, 5, 6);
  const auto cube = at<float>(200, 3, 3, 3);
  expect_refusal("karyon::conv1d: output has extents (9); expected (7)",
                 [&] { conv1d(exec, line, at<float>(200, 3), at<float>(400, 9)); });
  expect_refusal("karyon::conv1d: padding[1] is -1;", [&] {
    conv1d(exec, line, at<float>(200, 3), at<float>(400, 6), {.padding = {0, -1}});
  });
  expect_refusal("karyon::conv3d: output has extents (4, 5, 6); expected (2, 3, 4)",
                 [&] { conv3d(exec, volume, cube, at<float>(400, 4, 5, 6)); });
  expect_refusal("karyon::Conv3dPlan: stride[2] is 0;", [&] {
    Conv3dPlan<float, Kokkos::DefaultHostExecutionSpace>(exec, cube, {.stride = {1, 1, 0}});
  });
  expect_refusal("karyon::conv3d_extents: the filter needs a transform of 2^36 points", [&] {
    conv3d_extents(volume, at<float>(200, 2000, 2000, 2000), {.method = Conv2dMethod::fft});
  });
}

TEST_F(Refusal, SeparableFilters) {
  const auto x = at<float>(0, 5, 5);
  const auto y = at<float>(400, 3, 3);
  const Separable both{at<float>(200, 3), at<float>(210, 3)};
  expect_refusal("karyon::conv2d: method is for a dense filter;",
                 [&] { conv2d(exec, x, both, y, {.method = Conv2dMethod::fft}); });
  expect_refusal("karyon::conv2d: groups is 2; expected 1",
                 [&] { conv2d(exec, x, both, y, {.groups = 2}); });
  expect_refusal("karyon::conv2d: output overlaps filter",
                 [&] { conv2d(exec, x, both, at<float>(212, 3, 3)); });
  expect_refusal("karyon::conv2d: the filter reaches across", [&] {
    conv2d(exec, x, both, y, {.dilation = {1 << 24, 1 << 24}, .same = SamePadding::odd_last});
  });
  Conv2dPlan<float, Kokkos::DefaultHostExecutionSpace> plan(exec, both);
  expect_refusal("karyon::Conv2dPlan::set_filter: filter is a View; expected a Separable",
                 [&] { plan.set_filter(exec, y); });
  expect_refusal("karyon::gaussian_taps: sigma is nan;", [&] { gaussian_taps(exec, NAN); });
  expect_refusal("karyon::gaussian_taps: truncate times sigma is",
                 [&] { gaussian_taps(exec, 1e9); });
}

TEST_F(Refusal, AdjointsAndGradients) {
  const auto x = at<float>(0, 5, 5);
  const auto w = at<float>(200, 3, 3);
  const auto y = at<float>(400, 3, 3);
  expect_refusal("karyon::conv2d_adjoint: output has extents (3, 3); expected (5, 5)", [&] {
    conv2d_adjoint(exec, y, w, x, {.padding = {1, 1}});
  });
  expect_refusal("karyon::conv2d_adjoint: input overlaps output",
                 [&] { conv2d_adjoint(exec, y, w, at<float>(408, 5, 5)); });
  expect_refusal("karyon::conv2d_adjoint: input overlaps filter",
                 [&] { conv2d_adjoint(exec, y, w, at<float>(208, 5, 5)); });
  expect_refusal("karyon::conv2d_adjoint: the windows span", [&] {
    conv2d_adjoint(
        exec, at<float>(400, 5, 5), w, x,
        {.dilation = {1, 1 << 20}, .boundary = Boundary::mirror, .same = SamePadding::odd_last});
  });
  expect_refusal("karyon::conv2d_filter_gradient: output has extents (3, 3); expected (4, 3)",
                 [&] { conv2d_filter_gradient(exec, x, y, at<float>(200, 2, 3)); });
  expect_refusal("karyon::conv2d_filter_gradient: filter overlaps input",
                 [&] { conv2d_filter_gradient(exec, x, y, at<float>(24, 3, 3)); });
}

TEST_F(Refusal, Polynomial) {
  const auto square = [&](std::size_t n, auto how) {
    return [=, this] {
      negacyclic_multiply(exec, at<std::uint32_t>(0, 1, n), at<std::uint32_t>(0, 1, n),
                          at<std::uint32_t>(n, 1, n), how);
    };
  };
  const std::string call = "karyon::negacyclic_multiply: ";
  expect_refusal(call + "a holds polynomials of N = 12 coefficients; expected a power of two",
                 square(12, ProductMethod{}));
  expect_refusal(call + "a holds polynomials of N = 0 ", square(0, ProductMethod{}));
  expect_refusal(call + "a holds polynomials of N = 131072 ", square(131072, ProductMethod{}));
  expect_refusal(call + "method is fft, with 32-bit elements and N = 16384;",
                 square(16384, ProductMethod::fft));
  expect_refusal(call + "method is 7;", square(4, static_cast<ProductMethod>(7)));
  expect_refusal(call +
                     "root is 17, but the modulus 3329 is not a prime that is 1 modulo 2N = 512; "
                     "expected no root",
                 square(256, Modulus{3329, 17}));
  expect_refusal(call + "modulus is 18446744069414584321; expected one that fits the 32-bit",
                 square(4, Modulus{0xffffffff00000001}));
  for (const std::uint64_t q : {0U, 1U}) {
    expect_refusal(call + "modulus is " + std::to_string(q) + "; expected 2 or more",
                   square(1, Modulus{q}));
  }
  const auto a = at<int>(0, 2, 4);
  expect_refusal(call + "b has extents (1, 4); expected (2, 4)",
                 [&] { negacyclic_multiply(exec, a, at<int>(8, 1, 4), at<int>(16, 2, 4)); });
  expect_refusal(call + "c overlaps a", [&] { negacyclic_multiply(exec, a, at<int>(8, 2, 4), a); });
  expect_refusal(call + "c overlaps b", [&] { negacyclic_multiply(exec, at<int>(8, 2, 4), a, a); });
  expect_refusal(call + "root is 3, whose power N = 4 is 81 modulo 998244353; expected 998244352",
                 square(4, Modulus{998244353, 3}));
}

TEST_F(Refusal, ProductPlans) {
  using Plan = NegacyclicPlan<std::uint64_t, Kokkos::DefaultHostExecutionSpace>;
  using Prepared = PreparedOperand<std::uint64_t, Kokkos::DefaultHostExecutionSpace>;
  using enum ProductMethod;
  const auto refuses = [&](const std::string& reason, std::int64_t n, ProductOptions options) {
    expect_refusal("karyon::NegacyclicPlan: " + reason, [&] { Plan(exec, n, options); });
  };
  refuses("length is 48; expected a power of two from 1 to 65536", 48, {});
  refuses("length is -4;", -4, {});
  refuses("terms is 0; expected 1 to 1024 for N = 1024", 1024, {.terms = 0});
  refuses("terms is 17;", 65536, {.terms = 17});
  refuses("method is fft, with 13 terms of N = 1024,", 1024, {.method = fft, .terms = 13});
  refuses("method is fft, with a modulus;", 8, {fft, Modulus{17}});
  refuses("method is inexact_fft, with 64-bit elements;", 8, {inexact_fft});
  expect_refusal("karyon::NegacyclicPlan: modulus is 17, with signed elements;", [&] {
    NegacyclicPlan<int, Kokkos::DefaultHostExecutionSpace>(exec, 8, {.modulus = Modulus{17}});
  });

  Plan plan(exec, 16, {.terms = 2});
  Plan other(exec, 16, {.method = ntt, .terms = 2});
  const auto words = [&](std::size_t offset, auto... extents) {
    return at<std::uint64_t>(offset, extents...);
  };
  const std::string build = "karyon::PreparedOperand: operand has ";
  expect_refusal(build + "3 columns;", [&] { Prepared(exec, plan, words(0, 1, 3, 16)); });
  expect_refusal(build + "0 rows;", [&] { Prepared(exec, plan, words(0, 0, 2, 16)); });
  expect_refusal(build + "extents (1, 1, 8);", [&] { Prepared(exec, plan, words(0, 8)); });
  Prepared matrix(exec, plan, words(0, 3, 2, 16));
  expect_refusal(
      "karyon::PreparedOperand::set: operand has extents (1, 1, 16); expected (3, 2, 16)",
      [&] { matrix.set(exec, plan, words(0, 16)); });

  const std::string call = "karyon::NegacyclicPlan::multiply: ";
  const auto x = words(0, 4, 2, 16);
  const auto y = words(200, 4, 3, 16);
  expect_refusal(call + "a has extents (1, 8); expected (1, 16)",
                 [&] { plan.multiply(exec, words(0, 1, 8), words(0, 1, 8), words(8, 1, 8)); });
  expect_refusal(call + "x has extents (4, 3, 16); expected (4, 2, 16)",
                 [&] { plan.multiply(exec, matrix, y, y); });
  expect_refusal(call + "y overlaps x",
                 [&] { plan.multiply(exec, matrix, x, words(9, 4, 3, 16)); });
  expect_refusal(call + "the operand was prepared with another length or other options",
                 [&] { other.multiply(exec, matrix, x, y); });
  const Prepared taken = std::move(matrix);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the mistake under test
  expect_refusal(call + "the operand was moved from", [&] { plan.multiply(exec, matrix, x, y); });
  other = std::move(plan);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  expect_refusal(call + "this plan was moved from", [&] { plan.multiply(exec, taken, x, y); });
}

TEST_F(Refusal, TransformPlans) {
  const auto refuses = [&](const std::string& reason, std::int64_t n, Modulus modulus) {
    expect_refusal("karyon::NegacyclicNttPlan: " + reason,
                   [&] { NegacyclicNttPlan(exec, n, modulus); });
  };
  refuses("length is 1; expected a power of two from 2 to 131072", 1, {17});
  refuses("root is 3, whose power N = 4 is 81", 4, {998244353, 3});
  refuses("root is 19; expected one below the modulus 17", 4, {17, 19});
  for (const std::uint64_t composite : {0U, 1U, 33U, 561U, 4096U, 3215031751U})
    refuses("modulus is " + std::to_string(composite) + "; expected a prime", 4, {composite});
  refuses("modulus is 17, which is 17 modulo 2N = 32", 16, {17});
  refuses("modulus is 9223372036854775783; expected Goldilocks, or a prime below 2^62", 2,
          {9223372036854775783});
  expect_refusal("karyon::NegacyclicFftPlan: length is 131072;",
                 [&] { NegacyclicFftPlan(exec, 131072); });

  NegacyclicFftPlan fft(exec, 8);
  const auto spectra = at<Kokkos::complex<double>>(0, 2, 4);
  expect_refusal("karyon::NegacyclicFftPlan::forward: input has extents (2, 4); expected (2, 8)",
                 [&] { fft.forward(exec, at<int>(99, 2, 4), spectra); });
  expect_refusal("karyon::NegacyclicFftPlan::inverse: output overlaps spectra",
                 [&] { fft.inverse(exec, spectra, at<int>(0, 2, 8)); });
  NegacyclicNttPlan ntt(exec, 8);
  const auto words = [&](std::size_t offset, int rows) {
    return at<std::uint64_t>(offset, rows, 8);
  };
  expect_refusal("karyon::NegacyclicNttPlan::forward: spectra overlaps input",
                 [&] { ntt.forward(exec, words(0, 2), words(8, 2)); });
  expect_refusal("karyon::NegacyclicNttPlan::multiply: b has extents (2, 8); expected (3, 8)",
                 [&] { ntt.multiply(exec, words(0, 3), words(0, 2), words(0, 3)); });
  expect_refusal("karyon::NegacyclicNttPlan::multiply_add: c overlaps b",
                 [&] { ntt.multiply_add(exec, words(0, 3), words(0, 1), words(0, 3)); });
}

}  // namespace
}  // namespace karyon::test
