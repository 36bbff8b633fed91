// The one-shot histograms, and fit_axis.
#include <map>
#include <numeric>

#include "histogram/histograms.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

using FilledBins = std::map<int, std::uint64_t>;

class OneShotHistogram : public OnEverySpace {
 protected:
  template <class Samples>
  static Counts count(const Samples& samples, const Axis& axis,
                      HistogramMethod method = HistogramMethod::automatic,
                      Layout in = Layout::right, Layout out = Layout::right) {
    Counts counts;
    with_space([&](const auto& exec) {
      const auto input = place(exec, samples, in);
      if constexpr (Samples::rank == 1) {
        const auto placed = place(exec, dirty<std::uint64_t>(axis.bins()), out);
        histogram(exec, input.view(), axis, placed.view(), method);
        counts = values(placed.read());
      } else {
        const auto placed = place(exec, dirty<std::uint64_t>(samples.extent(0), axis.bins()), out);
        histogram_rows(exec, input.view(), axis, placed.view(), method);
        counts = values(placed.read());
      }
    });
    return counts;
  }

  template <class T>
  static FilledBins filled(const std::vector<T>& samples, const Axis& axis) {
    const Counts counts = count(array_of<T>(samples, samples.size()), axis);
    FilledBins bins;
    for (int k = 0; k < axis.bins(); ++k) {
      if (counts[k] != 0) bins[k] = counts[k];
    }
    return bins;
  }

  template <class Samples>
  static std::pair<double, double> range(const Samples& samples, Layout layout = Layout::right) {
    std::pair<double, double> found;
    with_space([&](const auto& exec) {
      const UniformAxis axis = fit_axis(exec, place(exec, samples, layout).view(), 2);
      EXPECT_EQ(axis.bins(), 2);
      found = {axis.lo(), axis.hi()};
    });
    return found;
  }

  template <class T>
  static void expect_reference(Random& random, const Axis& axis, int size, HistogramMethod method) {
    const auto samples = samples_around_edges<T>(random, axis, size);
    EXPECT_EQ(count(samples, axis, method, any_layout(random), any_layout(random)),
              reference_counts(samples, axis))
        << size << " samples of " << npy::type_name<T>() << ", " << axis.bins() << " bins on "
        << axis.edge(0) << ", " << axis.edge(axis.bins()) << ", method "
        << static_cast<int>(method);
  }
};

KARYON_ON_EVERY_SPACE(OneShotHistogram);

TEST_P(OneShotHistogram, SamplesOnEdgesFollowTheEdges) {
  EXPECT_EQ(filled<double>({56, 58, 60}, {100, 0, 200}), (FilledBins{{28, 1}, {29, 1}, {30, 1}}));
  EXPECT_EQ(filled<double>({0.999, 1, 1.001, 1.099, 1.1, 1.101}, {10, 0.9, 1.1}),
            (FilledBins{{4, 1}, {5, 2}, {9, 2}}));
  EXPECT_EQ(filled<float>({-24.35791367F}, {10, -24.3579135, 0}), FilledBins{});
}

TEST_P(OneShotHistogram, IntegersAreBinnedExactly) {
  EXPECT_EQ(filled<std::int8_t>({-60, -1, 10, 63}, {4, -60, 64}),
            (FilledBins{{0, 1}, {1, 1}, {2, 1}, {3, 1}}));
  EXPECT_EQ(filled<std::int16_t>({-32768, -1, 0, 32766}, {100, -32768, 32767}),
            (FilledBins{{0, 1}, {49, 1}, {50, 1}, {99, 1}}));
  constexpr std::int64_t big = std::int64_t{1} << 53;
  const auto [lo, hi] = range(array_of<std::int64_t>({big, big + 3, big + 8}, 3));
  EXPECT_EQ(filled<std::int64_t>({big, big + 3, big + 8}, {2, lo, hi}),
            (FilledBins{{0, 2}, {1, 1}}));
  EXPECT_EQ(filled<std::int64_t>({big - 1, big + 9}, {2, lo, hi}), FilledBins{});
  EXPECT_EQ(filled<std::uint64_t>({~std::uint64_t{0}}, VariableAxis({0, 0x1p64, 0x1p65})),
            (FilledBins{{0, 1}}));
}

TEST_P(OneShotHistogram, AnIntegerAxisHasOneBinForEachInteger) {
  EXPECT_EQ(filled<double>({-2.5, -2, -1e-300, -0.0, 1.999, 2}, IntegerAxis(-2, 2)),
            (FilledBins{{0, 1}, {1, 1}, {2, 1}, {3, 1}}));
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(filled<std::int64_t>({most - 4, most - 3, most - 1, most, -most},
                                 IntegerAxis(most - 3, most)),
            (FilledBins{{0, 1}, {2, 1}}));
  EXPECT_EQ(filled<std::int64_t>({-most - 1, -most, 0}, IntegerAxis(-most - 1, 1 - most)),
            (FilledBins{{0, 1}, {1, 1}}));
  EXPECT_EQ(filled<std::uint64_t>({1, ~std::uint64_t{0}}, IntegerAxis(-1, 2)),
            (FilledBins{{2, 1}}));
  constexpr std::int64_t far = std::int64_t{1} << 60;
  EXPECT_EQ(filled<float>({0x1p60F, 0}, IntegerAxis(far - 5, far + 1)), (FilledBins{{5, 1}}));
}

TEST_P(OneShotHistogram, InfiniteEndsHoldTheInfinities) {
  EXPECT_EQ(filled<double>({-infinity, -1e308, -0.0, infinity, NAN},
                           VariableAxis({-infinity, 0, infinity})),
            (FilledBins{{0, 2}, {1, 2}}));
}

TEST_P(OneShotHistogram, ASubnormalWidthWorks) {
  EXPECT_EQ(filled<double>({0, 5.5e-318, 1e-317, 2e-317}, {10, 0, 1e-317}),
            (FilledBins{{0, 1}, {5, 1}, {9, 1}}));
}

TEST_P(OneShotHistogram, CountsPastTheIntegersOfFloat) {
  EXPECT_EQ(count(zeros<float>((1 << 24) + 3), {2, 0, 1}), (Counts{16777219, 0}));
}

TEST_P(OneShotHistogram, EveryMethodMatchesTheReferenceOnAnyAxis) {
  Random random(1);
  for (const int bins : {1, 2, 7, 1024, 9980, 9984, 16384, 40003}) {
    for (const int size : {0, 1, 3, 255, 8190, 40001}) {
      const Axis axis = any_axis(random, bins);
      expect_reference<double>(random, axis, size, HistogramMethod::automatic);
      expect_reference<float>(random, axis, size, all_methods[pick(random, 1, 3)]);
    }
  }
}

TEST_P(OneShotHistogram, EverySampleTypeMatchesTheReference) {
  Random random(4);
  const auto expect_for = [&]<class... T>(const Axis& axis, T...) {
    (expect_reference<T>(random, axis, 2100, all_methods[pick(random, 0, 3)]), ...);
  };
  for (const Axis& axis :
       {Axis(77, -100, 200), Axis(100, -0x1p63, 0x1p64), Axis(LogAxis(50, 1, 1e19)),
        Axis(IntegerAxis(-130, 260)), Axis(IntegerAxis(1LL << 62, (1LL << 62) + 3000))}) {
    expect_for(axis, std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{},
               std::uint32_t{}, std::int64_t{}, std::uint64_t{}, float{}, double{});
  }
}

TEST_P(OneShotHistogram, MatchesTheReferenceWhereEdgesAreAFewUlpsApart) {
  Random random(2);
  for (const double ulps : {1.0, 1.5, 3.3, 7.9, 8.1, 15.9, 16.1, 17.7, 40.3}) {
    for (const double lo : {1.0, -1.9999, 1e300, 1e-305}) {
      const double ulp = std::ldexp(1.0, std::ilogb(lo) - 52);
      const UniformAxis axis(100, lo, lo + 100 * ulps * ulp);
      expect_reference<double>(random, axis, 2000, HistogramMethod::automatic);
      expect_reference<float>(random, axis, 2000, HistogramMethod::automatic);
      expect_reference<double>(random, VariableAxis(axis.edges()), 500, HistogramMethod::automatic);
    }
  }
  expect_reference<double>(random, {1000, -8e307, 8e307}, 2000, HistogramMethod::automatic);
  for (const auto& edges :
       {std::vector{-1.7e308, -1e308, 0.0, 1e308, 1.7e308}, {0, 5e-324, 1e-323, 2e-323, 1}}) {
    expect_reference<double>(random, VariableAxis(edges), 500, HistogramMethod::automatic);
  }
}

TEST_P(OneShotHistogram, FloatsJustBesideAnEdgeAmongOthersFarFromAny) {
  Random random(9);
  for (int trial = 0; trial < 40; ++trial) {
    const double lo = pick(random, -3000, 3000) / 997.0;
    const UniformAxis axis(pick(random, 1, 1500), lo, lo + pick(random, 1, 99) / 7.0);
    const auto samples = zeros<float>(4096);
    for (int i = 0; i < 4096; ++i) {
      const int k = pick(random, 0, axis.bins() - 1);
      const auto edge = static_cast<float>(axis.edge(k + i % 2));
      const auto beside = edge + static_cast<float>(pick(random, -4, 4)) * 0x1p-22F *
                                     std::max(std::abs(edge), 0.1F);
      samples(i) =
          i % 67 == 66 ? beside : static_cast<float>((axis.edge(k) + axis.edge(k + 1)) / 2);
    }
    samples(1000 + trial) = trial % 2 == 0 ? NAN : -1e30F;
    EXPECT_EQ(count(samples, axis), reference_counts(samples, axis)) << trial;
  }
}

TEST_P(OneShotHistogram, ManyBinsTakeAnyShapeOfSamples) {
  Random random(5);
  const Axis axis(300000, 0, 1);
  const auto spread = random_array<float>(random, -0.1, 1.1, 300001);
  auto sorted = converted<float>(spread);
  std::sort(sorted.data(), sorted.data() + sorted.size());
  for (const auto& samples : {spread, sorted, mapped<float>(spread, [](float) { return 0.25; }),
                              mapped<float>(spread, [](float x) { return x < 1 ? 0.5 : x - 1; }),
                              mapped<float>(spread, [](float x) { return x / 1000; }),
                              mapped<float>(spread, [](float x) { return x / 6000 + 0.5; }),
                              mapped<float>(sorted, [](float x) { return x / 200; }),
                              mapped<float>(sorted, [](float x) { return 0.999 + x / 200; })}) {
    EXPECT_EQ(count(samples, axis), reference_counts(samples, axis));
    EXPECT_EQ(count(samples, axis, HistogramMethod::two_level, Layout::padded),
              reference_counts(samples, axis));
  }
}

// The host takes logarithms for these, which must not decide beside an edge.
TEST_P(OneShotHistogram, ManyLogarithmicBinsFollowTheirEdges) {
  Random random(12);
  for (const auto& [lo, hi] :
       {std::pair(0.5, 300.0), {1e-300, 1e300}, {1e290, 1.0001e290}, {1e-320, 1.0}}) {
    const Axis axis = LogAxis(70001, lo, hi);
    const auto samples = samples_around_edges<double>(random, axis, 20000);
    for (int i = 0; i < 20000; i += 2)
      samples(i) *= 1 + std::ldexp(pick(random, -9, 9), -pick(random, 8, 50));
    EXPECT_TRUE(count(samples, axis) == reference_counts(samples, axis)) << lo;
  }
}

TEST_P(OneShotHistogram, TensOfMillionsOfBinsWork) {
  Random random(6);
  for (const int bins : {10000000, 17000000}) {
    const auto samples = random_array<std::int32_t>(random, 0, bins - 1, 20000);
    Counts expected(bins);
    for (const int sample : values(samples)) ++expected[sample];
    const HistogramMethod method =
        bins == 10000000 ? HistogramMethod::automatic : HistogramMethod::two_level;
    EXPECT_TRUE(count(samples, IntegerAxis(0, bins), method) == expected);
  }
}

TEST_P(OneShotHistogram, ReachesEachAlgorithmInBoundedWorkspace) {
  const auto expect_kernel = [](const std::string& step, const auto& samples, int bins,
                                HistogramMethod method) {
    const Events events = record([&] { count(samples, {bins, 0, 1}, method); });
    EXPECT_TRUE(events.launched("karyon::histogram::" + step)) << step;
    EXPECT_LE(events.bytes_under("karyon::"), 2 * samples.size() * sizeof *samples.data()) << step;
  };
  const auto many = zeros<float>(1 << 18);
  const std::string column = uses_gpu_kernels() ? "count_column" : "count_in_scratch";
  expect_kernel(column, many, 8192, HistogramMethod::automatic);
  expect_kernel(uses_gpu_kernels() ? "count_rows" : "count_in_scratch", zeros<float>(3, 1000), 8192,
                HistogramMethod::automatic);
  expect_kernel(uses_gpu_kernels() ? "count_in_tables" : "count_in_scratch", zeros<float>(100),
                100000, HistogramMethod::scratch);
  expect_kernel("count_groups", many, 10, HistogramMethod::two_level);
  expect_kernel("count_groups", zeros<std::uint8_t>(30000), 100000, HistogramMethod::two_level);
  const std::string scatter = uses_gpu_kernels() ? "scatter" : "count_in_copies";
  expect_kernel(scatter, many, 1000, HistogramMethod::scatter);
  expect_kernel(scatter, zeros<float>(100), 200000, HistogramMethod::automatic);
  expect_kernel(scatter, zeros<float>(1), 100000, HistogramMethod::two_level);
  int threads = 0;
  with_space([&](const auto& exec) { threads = exec.concurrency(); });
  if (uses_gpu_kernels()) {
    expect_kernel("count_groups", many, 200000, HistogramMethod::automatic);
  } else {
    const auto adjacent = [&] {
      count(zeros<float>(16 * threads, 9), {5, 0, 1}, {}, Layout::left);
    };
    EXPECT_TRUE(record(adjacent).launched("karyon::histogram::count_across_rows"));
    expect_kernel("count_short_rows", zeros<float>(3, 64), 5, HistogramMethod::automatic);
  }
  if (threads > 1) expect_kernel("scatter", many, 3000000, HistogramMethod::scatter);
}

TEST_P(OneShotHistogram, ALargeAxisKeepsItsTablesOnTheGpuWhileItLives) {
  Random random(11);
  const auto samples = random_array<float>(random, 0.0, 110.0, 3000);
  const Events life = record([&] {
    // The second may get the memory of the first.
    for (const double hi : {100, 50}) {
      const Axis axis = LogAxis(40000, 1, hi);
      for (int call = 0; call < 3; ++call)
        EXPECT_EQ(count(samples, axis), reference_counts(samples, axis));
    }
  });
  EXPECT_EQ(life.bytes_under("karyon::histogram::axis") / 640000, on_gpu() ? 2U : 0U);
  EXPECT_EQ(life.bytes_held, 0);
}

TEST_P(OneShotHistogram, TwoAndThreeAxesOfAnyKindMatchTheReference) {
  Random random(7);
  for (int trial = 0; trial < 24; ++trial) {
    const int size = pick(random, 0, trial % 4 == 0 ? 40000 : 3000);
    const std::array axes{any_axis(random, pick(random, 1, 40)),
                          any_axis(random, pick(random, 1, 50)),
                          any_axis(random, pick(random, 1, 20))};
    const auto x = samples_around_edges<float>(random, axes[0], size);
    const auto y = samples_around_edges<double>(random, axes[1], size);
    const auto z = samples_around_edges<std::int64_t>(random, axes[2], size);
    const auto plane = zeros<std::uint64_t>(axes[0].bins(), axes[1].bins());
    const auto cube = zeros<std::uint64_t>(axes[0].bins(), axes[1].bins(), axes[2].bins());
    reference::histogram(x, axes[0], y, axes[1], plane);
    reference::histogram(x, axes[0], y, axes[1], z, axes[2], cube);
    with_space([&](const auto& exec) {
      const auto xs = place(exec, x, any_layout(random));
      const auto ys = place(exec, y, any_layout(random));
      const auto zs = place(exec, z, any_layout(random));
      const auto two =
          place(exec, mapped<std::uint64_t>(plane, [](auto) { return 9; }), any_layout(random));
      const auto three =
          place(exec, mapped<std::uint64_t>(cube, [](auto) { return 9; }), any_layout(random));
      const HistogramMethod method = all_methods[trial / 4 % 4];
      histogram(exec, xs.view(), axes[0], ys.view(), axes[1], two.view(), method);
      histogram(exec, xs.view(), axes[0], ys.view(), axes[1], zs.view(), axes[2], three.view(),
                method);
      EXPECT_TRUE(same(two.read(), plane)) << trial;
      EXPECT_TRUE(same(three.read(), cube)) << trial;
    });
  }
}

TEST_P(OneShotHistogram, EachRowHasItsOwnCounts) {
  const auto samples = array_of<double>({0, 1, 2, 4, 3, 3, 3, 5}, 2, 4);
  const Events events = record([&] { EXPECT_EQ(count(samples, {2, 0, 4}), (Counts{2, 2, 0, 3})); });
  EXPECT_EQ(std::count_if(events.kernels.begin(), events.kernels.end(),
                          [](const Event& kernel) { return kernel.label.starts_with("karyon::"); }),
            1);
}

TEST_P(OneShotHistogram, RowsOfManyBinsAreCountedTogether) {
  Random random(10);
  constexpr int rows = 9;
  // More than five windows of a GPU's scratch.
  const int bins =
      uses_gpu_kernels() ? 6 * static_cast<int>(gpu_limits().team_scratch_bytes / 4) : 70000;
  const Axis axis = LogAxis(bins, 1, 100);
  const auto samples = random_array<float>(random, 0.0, 110.0, rows, bins + 3);
  Counts expected;
  for (int row = 0; row < rows; ++row) {
    const Counts counts = reference_counts(Kokkos::subview(samples, row, Kokkos::ALL), axis);
    expected.insert(expected.end(), counts.begin(), counts.end());
  }
  for (const Layout layout : {Layout::left, Layout::padded}) {
    const Events events =
        record([&] { EXPECT_TRUE(count(samples, axis, {}, layout, layout) == expected); });
    EXPECT_EQ(events.launched("karyon::histogram::number"), uses_gpu_kernels());
  }
}

TEST_P(OneShotHistogram, RowsOfAnyShapeMatchTheReference) {
  Random random(8);
  for (const auto& [rows, size, bins] : {std::array{0, 5, 3},
                                         {3, 0, 3},
                                         {1, 77, 5},
                                         {301, 3, 4},
                                         {70, 130, 300},
                                         {1100, 40, 5},
                                         {33, 1001, 2000},
                                         {131, 2100, 7},
                                         {2, 70001, 9},
                                         {3, 5000, 20000}}) {
    const Axis axis = any_axis(random, bins);
    const auto flat = samples_around_edges<float>(random, axis, rows * size);
    const auto samples = array_of<float>(values(flat), rows, size);
    Counts expected;
    for (int row = 0; row < rows; ++row) {
      const Counts counts = reference_counts(Kokkos::subview(samples, row, Kokkos::ALL), axis);
      expected.insert(expected.end(), counts.begin(), counts.end());
    }
    for (const Layout layout : all_layouts) {
      const HistogramMethod named =
          rows > 40 ? HistogramMethod::scatter : all_methods[pick(random, 1, 3)];
      for (const HistogramMethod method : {HistogramMethod::automatic, named}) {
        EXPECT_EQ(count(samples, axis, method, layout, any_layout(random)), expected)
            << rows << " x " << size;
      }
    }
  }
}

// A GPU counts such rows in 16 bits. Two rows are split among many teams. Many rows of many bins
// give each team two whole rows, and leave a few over, which are split.
TEST_P(OneShotHistogram, AdjacentRowsCountPast2To16) {
  const int gpu_scale = on_gpu() ? 66 : 1;
  for (const auto& [rows, size, bins] :
       {std::array{2, 540001 * gpu_scale, 3}, {8 * gpu_scale + 3, 140001, 9000}}) {
    const auto samples = zeros<std::uint8_t>(rows, size);
    Counts expected(static_cast<std::size_t>(rows) * bins);
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < size; ++i) {
        // Some rows fill one counter at once, some one after another, and some three slowly.
        const std::array bin_by_kind{1, i < 32767 ? 0 : 2, i % 3};
        samples(row, i) = static_cast<std::uint8_t>(bin_by_kind[row % 3]);
        ++expected[row * bins + samples(row, i)];
      }
    }
    const Events events = record([&, bins = bins] {
      EXPECT_TRUE(count(samples, IntegerAxis(0, bins), HistogramMethod::scratch, Layout::left,
                        Layout::left) == expected);
    });
    EXPECT_EQ(events.launched("karyon::histogram::count_adjacent_rows"), uses_gpu_kernels());
  }
}

TEST_P(OneShotHistogram, FitSpansTheFiniteSamples) {
  using Range = std::pair<double, double>;
  constexpr float largest = std::numeric_limits<float>::max();
  EXPECT_EQ(range(array_of<double>({2, NAN, -3, infinity, -infinity}, 5)), Range(-3, 2));
  EXPECT_EQ(range(array_of<float>({7, 7, NAN}, 3)), Range(6.5, 7.5));
  EXPECT_EQ(range(array_of<float>({-largest, largest}, 2)), Range(-largest, largest));
  EXPECT_EQ(range(array_of<double>({NAN, infinity}, 2)), Range(0, 1));
  EXPECT_EQ(range(zeros<float>(0)), Range(0, 1));
  EXPECT_EQ(range(zeros<std::int8_t>(0)), Range(0, 1));
  EXPECT_EQ(range(array_of<std::int8_t>({127, 127}, 2)), Range(126.5, 127.5));
  EXPECT_EQ(range(array_of<std::uint64_t>({3, ~std::uint64_t{0}}, 2)), Range(3, 0x1p64));
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  EXPECT_EQ(range(array_of<std::int64_t>({-odd, odd}, 2)), Range(-0x1p53 - 2, 0x1p53 + 2));
}

TEST_P(OneShotHistogram, FitWidensARangeThatIsTooNarrowForItsBins) {
  const auto expect_width = []<class T>(const std::vector<T>& samples, int bins, double width) {
    with_space([&](const auto& exec) {
      const auto array = array_of<T>(samples, samples.size());
      const UniformAxis axis = fit_axis(exec, place(exec, array).view(), bins);
      EXPECT_EQ(axis.hi() - axis.lo(), width) << samples[0];
      const Counts counts = count(array, axis);
      EXPECT_EQ(std::reduce(counts.begin(), counts.end()), samples.size()) << samples[0];
    });
  };
  constexpr double largest = std::numeric_limits<double>::max();
  constexpr std::int64_t dense = std::int64_t{1} << 53;
  expect_width(std::vector{0x1p53, 0x1p53}, 10, 20);
  expect_width(std::vector{1e13}, 1024, 2);
  expect_width(std::vector{1e20F}, 10, 10 * 0x1p14);
  expect_width(std::vector{dense + 1, dense + 2, dense + 3}, 10, 20);
  expect_width(std::vector{1 - 0x1p-53, 1.0}, 7, 7 * 0x1p-52);
  expect_width(std::vector{0x1p60 - 128}, 100, 100 * 128);
  expect_width(std::vector{largest}, 3, 3 * 0x1p971);
  expect_width(std::vector{-largest}, 1, 0x1p971);
  expect_width(std::vector{0.0, 0x1p-1074}, 5, 5 * 0x1p-1074);
  expect_width(std::vector{0.0, 15 * 0x1p-1074}, 10, 20 * 0x1p-1074);
}

TEST_P(OneShotHistogram, FitFindsAnExtremeAtAnyPlace) {
  Random random(3);
  for (const int size : {2, 3, 5, 9, 257, 70001}) {
    for (const Layout layout : all_layouts) {
      for (const int where : {0, size - 1, pick(random, 0, size - 1)}) {
        const auto samples = random_array<float>(random, 1.0, 2.0, size);
        samples(where) = -5;
        samples((where + 1) % size) = 9;
        EXPECT_EQ(range(samples, layout), std::pair(-5.0, 9.0)) << size << " " << where;
        EXPECT_EQ(range(converted<std::int16_t>(samples), layout), std::pair(-5.0, 9.0))
            << size << " " << where;
      }
    }
  }
}

TEST_P(OneShotHistogram, RealDataGivesTheEdgesAndCountsOfNumPy) {
  KARYON_NEEDS_DATA();
  const auto variable = values(real_data<double, 1>("histogram/zmumu_variable_edges"));
  for (const auto& [name, axis] : {std::pair<std::string, Axis>("zmumu_uniform", {400, 70, 110}),
                                   {"quake_uniform", {60, 0, 6}},
                                   {"zmumu_variable", VariableAxis(variable)}}) {
    const std::string stem = "histogram/" + name;
    const auto samples = real_data<double, 1>(stem.substr(0, stem.find('_')) + "_x");
    const auto counts =
        values(converted<std::uint64_t>(real_data<std::int64_t, 1>(stem + "_counts")));
    EXPECT_EQ(axis.edges(), values(real_data<double, 1>(stem + "_edges")));
    EXPECT_EQ(reference_counts(samples, axis), counts);
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(count(samples, axis, all_methods[i], all_layouts[i], all_layouts[i]), counts);
    }
  }
}

}  // namespace
}  // namespace karyon::test
