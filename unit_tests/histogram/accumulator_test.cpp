// Histogram, WeightedHistogram and their fillers.
#include "histogram/histograms.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Accumulating : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Accumulating);

/// The bins in C order, then the underflow, overflow and NaN of each axis.
template <class Bins, class Flow>
auto joined(const Bins& bins, const Flow& underflow, const Flow& overflow, const Flow& nan) {
  auto cells = fetched(bins);
  for (const Flow& flow : {underflow, overflow, nan}) {
    for (const auto value : fetched(flow)) cells.push_back(value);
  }
  return cells;
}

template <int Rank, class Space>
Counts cells_of(const Histogram<Rank, Space>& h) {
  return joined(h.counts(), h.underflow(), h.overflow(), h.nan());
}

template <int Rank, class Space>
std::pair<Sums, Sums> cells_of(const WeightedHistogram<Rank, Space>& h) {
  return {joined(h.sums(), h.underflow(), h.overflow(), h.nan()),
          joined(h.squares(), h.underflow_squares(), h.overflow_squares(), h.nan_squares())};
}

/// Two columns and weights that are small integers, so that their sums are exact in any order.
struct WeightedPoints {
  Axis x_axis;
  Axis y_axis;
  Array<float, 1> x;
  Array<double, 1> y;
  Array<float, 1> weights;
  Counts counts;
  std::pair<Sums, Sums> moments;

  WeightedPoints(Random& random, int x_bins, int y_bins, int size)
      : x_axis(any_axis(random, x_bins)),
        y_axis(any_axis(random, y_bins)),
        x(samples_around_edges<float>(random, x_axis, size)),
        y(samples_around_edges<double>(random, y_axis, size)),
        weights(random_array<float>(random, -9, 9, size)),
        counts(x_bins * y_bins + 6),
        moments(Sums(counts.size()), Sums(counts.size())) {
    const reference::BinFinder find_x(x_axis);
    const reference::BinFinder find_y(y_axis);
    for (int i = 0; i < size; ++i) {
      const int j = find_x(x(i));
      const int k = find_y(y(i));
      const int flow = j < 0 ? 2 * (-1 - j) : 2 * (-1 - k) + 1;
      const int cell = j >= 0 && k >= 0 ? j * y_bins + k : x_bins * y_bins + flow;
      ++counts[cell];
      moments.first[cell] += weights(i);
      moments.second[cell] += weights(i) * weights(i);
    }
  }
};

template <class Filler, class... Views>
struct FillFromKernel;

template <class Filler, class X, class Y>
struct FillFromKernel<Filler, X, Y> {
  Filler filler;
  X x;
  Y y;

  KOKKOS_FUNCTION void operator()(int i) const { filler(x(i), y(i)); }
};

template <class Filler, class X, class Y, class W>
struct FillFromKernel<Filler, X, Y, W> {
  Filler filler;
  X x;
  Y y;
  W w;

  KOKKOS_FUNCTION void operator()(int i) const { filler(x(i), y(i), w(i)); }
};

template <class Space, class Filler, class... Views>
void fill_from_kernel(const Space& exec, int size, const Filler& filler, const Views&... views) {
  Kokkos::parallel_for(Kokkos::RangePolicy(exec, 0, size),
                       FillFromKernel<Filler, Views...>{filler, views...});
}

TEST_P(Accumulating, FillsMergesAndResetsAndNothingVanishes) {
  with_space([](const auto& exec) {
    const auto samples =
        place(exec, array_of<double>({-infinity, -1, 0, 1, 2, 3, NAN, -NAN, 0.5}, 9));
    Histogram first(exec, {2, 0, 2});
    EXPECT_EQ(cells_of(first), Counts(5, 0));
    first.fill(exec, samples.view());
    EXPECT_EQ(cells_of(first), (Counts{2, 2, 2, 1, 2}));
    first.fill(exec, place(exec, array_of<std::uint8_t>({1, 200}, 2)).view());
    Histogram second(exec, VariableAxis({0, 1, 2}));
    second.fill(exec, samples.view());
    second.merge(exec, first);
    EXPECT_EQ(cells_of(second), (Counts{4, 5, 4, 3, 4}));
    auto moved = std::move(second);
    moved.fill(exec, samples.view());
    EXPECT_EQ(cells_of(moved), (Counts{6, 7, 6, 4, 6}));
    moved.reset(exec);
    EXPECT_EQ(cells_of(moved), Counts(5, 0));
    EXPECT_EQ(cells_of(first), (Counts{2, 3, 2, 2, 2}));
  });
}

TEST_P(Accumulating, WeightsAreSummedInDoubleWithTheirSquares) {
  with_space([](const auto& exec) {
    for (const HistogramMethod method : all_methods) {
      WeightedHistogram h(exec, VariableAxis({0, 1, 2}),
                          {.method = method, .samples_per_fill = 99});
      const auto fill = [&](const std::vector<float>& x, const std::vector<float>& weights) {
        h.reset(exec);
        h.fill(exec, place(exec, array_of<float>(x, x.size())).view(),
               place(exec, array_of<float>(weights, x.size())).view());
      };
      fill({0.5, 1.5}, {1e8, 1});
      EXPECT_EQ(fetched(h.sums()), (Sums{1e8, 1}));
      fill({0.5, 1.5, 0.5}, {1e8, 1, 1});
      EXPECT_EQ(fetched(h.sums()), (Sums{100000001, 1}));
      fill({0, 0, 0}, {2, -1, 0.5});
      EXPECT_EQ(cells_of(h), std::pair(Sums{1.5, 0, 0, 0, 0}, Sums{5.25, 0, 0, 0, 0}));
      fill({0, 1, 0}, {NAN, 3, 1});
      EXPECT_TRUE(std::isnan(fetched(h.sums())[0]));
      EXPECT_EQ(fetched(h.sums())[1], 3);
    }
  });
}

TEST_P(Accumulating, EveryMethodMatchesTheReference) {
  Random random(1);
  for (const auto& [x_bins, y_bins, size] :
       {std::array{1, 1, 5}, {3, 2, 40000}, {30, 33, 9000}, {150, 140, 50000}}) {
    const WeightedPoints points(random, x_bins, y_bins, size);
    with_space([&](const auto& exec) {
      for (const HistogramMethod method : all_methods) {
        const auto x = place(exec, points.x, any_layout(random));
        const auto y = place(exec, points.y, any_layout(random));
        const auto narrow = place(exec, points.weights, any_layout(random));
        const auto wide = place(exec, converted<double>(points.weights), any_layout(random));
        const HistogramOptions options{method, 20000};
        Histogram counted(exec, points.x_axis, points.y_axis, options);
        counted.fill(exec, x.view(), y.view());
        EXPECT_EQ(cells_of(counted), points.counts);
        WeightedHistogram weighted(exec, points.x_axis, points.y_axis, options);
        weighted.fill(exec, x.view(), y.view(), narrow.view());
        EXPECT_EQ(cells_of(weighted), points.moments);
        weighted.reset(exec);
        weighted.fill(exec, x.view(), y.view(), wide.view());
        EXPECT_EQ(cells_of(weighted), points.moments);
      }
    });
  }
}

TEST_P(Accumulating, OneWeightedAxisMatchesTheReference) {
  Random random(2);
  for (const Axis& axis :
       {any_axis(random, 1), Axis(1024, -6, 6), Axis(LogAxis(5000, 1, 9)), Axis(20000, 0, 1)}) {
    const int bins = axis.bins();
    const auto samples = samples_around_edges<float>(random, axis, 30000);
    std::fill_n(samples.data() + 5000, 9000, samples(0));  // a long run of one cell
    const auto weights = random_array<double>(random, -9, 9, 30000);
    const auto sums = zeros<double>(bins);
    const auto squares = zeros<double>(bins);
    reference::weighted_histogram(samples, axis, weights, sums, squares);
    with_space([&](const auto& exec) {
      for (const HistogramMethod method :
           {HistogramMethod::automatic, HistogramMethod::two_level}) {
        WeightedHistogram h(exec, axis, {method, 30000});
        h.fill(exec, place(exec, samples).view(), place(exec, weights).view());
        EXPECT_EQ(fetched(h.sums()), values(sums));
        EXPECT_EQ(fetched(h.squares()), values(squares));
      }
    });
  }
}

TEST_P(Accumulating, AFillerGivesWhatAFillDoes) {
  Random random(3);
  // The last has too many bins for copies.
  for (const auto& [x_bins, y_bins] : {std::pair(1, 1), {30, 20}, {3000, 3000}}) {
    constexpr int size = 20000;
    const WeightedPoints points(random, x_bins, y_bins, size);
    with_space([&](const auto& exec) {
      const auto x = place(exec, points.x);
      const auto y = place(exec, points.y);
      Histogram counted(exec, points.x_axis, points.y_axis, {.samples_per_fill = 0});
      const auto filler = counted.filler(exec);
      for (int step = 0; step < 2; ++step) {
        counted.reset(exec);
        fill_from_kernel(exec, size, filler, x.view(), y.view());
        counted.collect(exec, filler);
      }
      EXPECT_TRUE(cells_of(counted) == points.counts);
      if (points.counts.size() > size) return;
      const auto weights = place(exec, points.weights);
      WeightedHistogram weighted(exec, points.x_axis, points.y_axis);
      const auto weigher = weighted.filler(exec);
      fill_from_kernel(exec, size, weigher, x.view(), y.view(), weights.view());
      weighted.collect(exec, weigher);
      EXPECT_EQ(cells_of(weighted), points.moments);
    });
  }
}

TEST_P(Accumulating, ThreadsShareAFillerOfTooManyWeightsForCopies) {
  constexpr int size = 5001;
  Random random(5);
  const auto bins = random_array<int>(random, 0, 9, size);
  const auto weights = random_array<int>(random, -99, 99, size);
  Sums expected(10);
  for (int i = 0; i < size; ++i) expected[bins(i)] += weights(i);
  with_space([&](const auto& exec) {
    for (const auto& [most, summation] :
         {std::pair(2200000, Summation::rounded), {62000, Summation::exact}}) {
      WeightedHistogram h(exec, IntegerAxis(0, most),
                          {.samples_per_fill = 0, .summation = summation});
      const auto filler = h.filler(exec);
      const auto x = place(exec, bins);
      const auto w = place(exec, weights);
      fill_from_kernel(exec, size, filler, x.view(), w.view());
      h.collect(exec, filler);
      Sums found = fetched(h.sums());
      found.resize(expected.size());
      EXPECT_EQ(found, expected);
    }
  });
}

TEST_P(Accumulating, AResetAlsoClearsWhatFillersHold) {
  with_space([](const auto& exec) {
    const auto x = place(exec, array_of<double>({0, 1, 1, 5}, 4));
    Histogram first(exec, {2, 0, 2}, {1, 0, 9});
    const std::array fillers{first.filler(exec), first.filler(exec)};
    for (const auto& filler : fillers) fill_from_kernel(exec, 4, filler, x.view(), x.view());
    auto h = std::move(first);
    h.reset(exec);
    h.collect(exec, fillers[0]);
    EXPECT_EQ(cells_of(h), Counts(8, 0));
    fill_from_kernel(exec, 2, fillers[1], x.view(), x.view());
    h.collect(exec, fillers[1]);
    EXPECT_EQ(cells_of(h), (Counts{1, 1, 0, 0, 0, 0, 0, 0}));
  });
}

TEST_P(Accumulating, FillersThatAreDroppedDoNotPileUp) {
  with_space([](const auto& exec) {
    const Histogram h(exec, {100, 0, 1});
    const auto take_filler = [&] { static_cast<void>(h.filler(exec)); };
    take_filler();
    EXPECT_EQ(record(take_filler).bytes_held, 0);
  });
}

TEST_P(Accumulating, DensityIntegratesToOneOverTheBins) {
  with_space([](const auto& exec) {
    const auto x = place(exec, array_of<double>({0, 0, 2, 3, 9}, 5));
    const auto y = place(exec, array_of<int>({0, 1, 1, 1, 1}, 5));
    Histogram h(exec, VariableAxis({0, 1, 3}), IntegerAxis(0, 2), UniformAxis(1, -1, 3));
    const auto density = place(exec, dirty<double>(2, 2, 1), Layout::left);
    h.density(exec, density.view());
    EXPECT_TRUE(std::isnan(density.read()(0, 0, 0)));
    h.fill(exec, x.view(), y.view(), y.view());
    h.density(exec, density.view());
    EXPECT_EQ(values(density.read()), (Sums{0.0625, 0.0625, 0, 0.0625}));

    WeightedHistogram weighted(exec, VariableAxis({0, 2, infinity}));
    weighted.fill(exec, x.view(), place(exec, array_of<double>({1, 2, 3, -2, 4}, 5)).view());
    const auto line = place(exec, dirty<double>(2), Layout::strided);
    weighted.density(exec, line.view());
    EXPECT_EQ(values(line.read()), (Sums{0.1875, 0}));
  });
}

TEST_P(Accumulating, WorkspaceIsAtMostTwiceAFill) {
  with_space([](const auto& exec) {
    for (const HistogramMethod method : all_methods) {
      const Events events = record([&] { Histogram(exec, {1000000, 0, 1}, {method, 300000}); });
      EXPECT_LE(events.bytes_under("karyon::histogram::workspace"), 2 * sizeof(float) * 300000);
    }
  });
}

}  // namespace
}  // namespace karyon::test
