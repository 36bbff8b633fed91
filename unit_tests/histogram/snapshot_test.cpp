// snapshot and restore.
#include "histogram/model.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Snapshots : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Snapshots);

template <class T>
HistogramSnapshot::Array<T> host_array(const std::vector<T>& entries) {
  const HistogramSnapshot::Array<T> array("array", entries.size());
  std::ranges::copy(entries, array.data());
  return array;
}

TEST_P(Snapshots, HoldTheCellsAndThenTheSamplesWithANan) {
  with_space([](const auto& exec) {
    Histogram h(exec, UniformAxis(1, 0, 1), IntegerAxis(0, 1));
    h.fill(exec, place(exec, array_of<double>({0.5, 0.5, 2, -1, 0.5}, 5)).view(),
           place(exec, array_of<double>({0, 0, -1, NAN, NAN}, 5)).view());
    const HistogramSnapshot state = h.snapshot(exec);
    h.reset(exec);
    EXPECT_EQ(values(state.counts), (Counts{0, 0, 0, 0, 2, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1}));
    EXPECT_EQ(state.sums.size(), 0);
    h.restore(exec, state);
    EXPECT_EQ(shown_counts(h).bins, Counts{2});
    EXPECT_EQ(shown_counts(h).misses, (Counts{1, 0, 1, 0, 0, 1}));
  });
}

TEST_P(Snapshots, CanBeBuiltFromArrays) {
  with_space([](const auto& exec) {
    const std::vector<Axis> axes{UniformAxis(2, 0, 2)};
    const auto one = place(exec, array_of<double>({1}, 1));
    constexpr std::uint64_t many = ~std::uint64_t{0} - 1;
    Histogram h(exec, axes[0]);
    h.restore(exec, {.axes = axes, .counts = host_array(Counts{1, 2, many, 4, 0, 0, 5})});
    h.fill(exec, one.view());
    EXPECT_EQ(shown_counts(h),
              (Shown<std::uint64_t>{{1, 2, many + 1, 4}, {2, many + 1}, {1, 4, 5}}));

    WeightedHistogram w(exec, axes[0], {.summation = Summation::exact});
    w.restore(exec, {.axes = axes,
                     .sums = host_array(Sums{0, -infinity, 0x1p53, 0, 0, 0, 0}),
                     .squares = host_array(Sums(7))});
    for (int step = 0; step < 2; ++step) w.fill(exec, one.view(), one.view());
    EXPECT_EQ(fetched(w.sums()), (Sums{-infinity, 0x1p53 + 2}));
  });
}

TEST_P(Snapshots, ARestartedRunEndsAsAWholeOneDoes) {
  Random random(1);
  const std::array axes{any_axis(random, 9), any_axis(random, 4)};
  const auto x = samples_around_edges<double>(random, axes[0], 6000);
  const auto y = samples_around_edges<float>(random, axes[1], 6000);
  const auto weights = mapped<double>(random_array<double>(random, -40.0, 40.0, 6000, 2),
                                      [](double e) { return std::sinh(e); });
  with_space([&](const auto& exec) {
    const auto expect_restart = [&](const auto& make, const auto& fill, const auto& expect_same) {
      auto whole = make();
      fill(whole);
      auto restarted = make();
      for (int step = 0; step < 2; ++step) fill(restarted);
      restarted.restore(exec, whole.snapshot(exec));
      fill(whole);
      fill(restarted);
      expect_same(whole, restarted);
    };
    const auto on_x = place(exec, x);
    const auto on_y = place(exec, y);
    const auto on_weights = place(exec, weights);
    expect_restart(
        [&] {
          return MultiWeightHistogram(
              exec, axes[0], axes[1],
              {.samples_per_fill = 0, .summation = Summation::exact, .weights_per_sample = 2});
        },
        [&](auto& h) { h.fill(exec, on_x.view(), on_y.view(), on_weights.view()); },
        [&](const auto& a, const auto& b) {
          EXPECT_TRUE(shown_sums(a) == shown_sums(b));
          EXPECT_TRUE(values(a.snapshot(exec).exact) == values(b.snapshot(exec).exact));
        });
    expect_restart([&] { return Profile(exec, axes[0], axes[1]); },
                   [&](auto& p) {
                     p.fill(exec, on_x.view(), on_y.view(),
                            Kokkos::subview(on_weights.view(), Kokkos::ALL, 0));
                   },
                   [&](const auto& a, const auto& b) {
                     EXPECT_TRUE(shown_counts(a) == shown_counts(b));
                     const auto expected = a.snapshot(exec).squared_deviations;
                     EXPECT_TRUE(within(b.snapshot(exec).squared_deviations, expected,
                                        [&](std::size_t k) { return 1e-12 * expected(k); }));
                   });
  });
}

}  // namespace
}  // namespace karyon::test
