#include <karyon/histogram.hpp>
#include <karyon/reference/histogram.hpp>

#include <limits>
#include <map>
#include <numeric>

#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

using Counts = std::vector<std::uint64_t>;
using FilledBins = std::map<int, std::uint64_t>;

class Histogram : public OnEverySpace {
 protected:
  template <class Samples>
  static Counts count(const Samples& samples, const UniformAxis& axis, Layout in = Layout::right,
                      Layout out = Layout::right) {
    Counts counts;
    with_space([&](const auto& exec) {
      const auto placed = place(exec, dirty<std::uint64_t>(axis.bins()), out);
      histogram(exec, place(exec, samples, in).view(), axis, placed.view());
      counts = values(placed.read());
    });
    return counts;
  }

  template <class T>
  static FilledBins filled(const std::vector<T>& samples, const UniformAxis& axis) {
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
      const UniformAxis axis = fit_axis(exec, place(exec, samples, layout).view(), 3);
      EXPECT_EQ(axis.bins(), 3);
      found = {axis.lo(), axis.hi()};
    });
    return found;
  }

  template <class Samples>
  static Counts reference_counts(const Samples& samples, const UniformAxis& axis) {
    const auto counts = zeros<std::uint64_t>(axis.bins());
    reference::histogram(samples, axis, counts);
    return values(counts);
  }

  /// Edges, their neighbours on both sides, what lies outside, and what is not finite.
  template <class T>
  static void expect_reference_around_edges(Random& random, const UniformAxis& axis, int size) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const auto samples = zeros<T>(size);
    for (int i = 0; i < size; ++i) {
      const int k =
          pick(random, 0, 9) == 0 ? axis.bins() * pick(random, 0, 1) : pick(random, 0, axis.bins());
      const auto edge = static_cast<T>(axis.edge(k));
      const double across = std::uniform_real_distribution(-0.1, 1.1)(random);
      const std::array<T, 8> choices{edge,
                                     edge,
                                     std::nextafter(edge, infinity),
                                     std::nextafter(edge, -infinity),
                                     static_cast<T>(axis.lo() + across * (axis.hi() - axis.lo())),
                                     infinity,
                                     -infinity,
                                     std::numeric_limits<T>::quiet_NaN()};
      samples(i) = choices[pick(random, 0, i % 16 == 0 ? 7 : 4)];
    }
    EXPECT_EQ(count(samples, axis, any_layout(random), any_layout(random)),
              reference_counts(samples, axis))
        << size << " samples, " << axis.bins() << " bins on " << axis.lo() << ", " << axis.hi();
  }
};

KARYON_ON_EVERY_SPACE(Histogram);

TEST_P(Histogram, SamplesOnEdgesFollowTheEdges) {
  EXPECT_EQ(filled<double>({56, 58, 60}, {100, 0, 200}), (FilledBins{{28, 1}, {29, 1}, {30, 1}}));
  EXPECT_EQ(filled<double>({0.999, 1, 1.001, 1.099, 1.1, 1.101}, {10, 0.9, 1.1}),
            (FilledBins{{4, 1}, {5, 2}, {9, 2}}));
  EXPECT_EQ(filled<float>({-24.35791367F}, {10, -24.3579135, 0}), FilledBins{});
  EXPECT_EQ(filled<float>({-60, -1, 10, 63}, {4, -60, 64}),
            (FilledBins{{0, 1}, {1, 1}, {2, 1}, {3, 1}}));
  EXPECT_EQ(filled<float>({-32768, -1, 0, 32766}, {100, -32768, 32767}),
            (FilledBins{{0, 1}, {49, 1}, {50, 1}, {99, 1}}));
  EXPECT_EQ(filled<double>({0, 1, 2, 4}, {2, 0, 4}), (FilledBins{{0, 2}, {1, 2}}));
  EXPECT_EQ(filled<double>({3, 3, 3, 5}, {2, 0, 4}), (FilledBins{{1, 3}}));
}

TEST_P(Histogram, ASubnormalWidthWorks) {
  EXPECT_EQ(filled<double>({0, 5.5e-318, 1e-317, 2e-317}, {10, 0, 1e-317}),
            (FilledBins{{0, 1}, {5, 1}, {9, 1}}));
}

TEST_P(Histogram, CountsPastTheIntegersOfFloat) {
  EXPECT_EQ(count(zeros<float>((1 << 24) + 3), {2, 0, 1}), (Counts{16777219, 0}));
}

TEST_P(Histogram, MatchesTheReferenceOnAnyAxis) {
  Random random(1);
  for (const int bins : {1, 2, 7, 100, 1024, 9983, 9984, 100003}) {
    for (const int size : {0, 1, 3, 255, 4099, 40001}) {
      const double lo = std::ldexp(pick(random, -999, 999) / 7.0, pick(random, -30, 30));
      const double hi = lo + std::max(std::abs(lo), 1e-9) *
                                 std::ldexp(pick(random, 1, 99) / 3.0, pick(random, -12, 8));
      expect_reference_around_edges<float>(random, {bins, lo, hi}, size);
      expect_reference_around_edges<double>(random, {bins, lo, hi}, size);
    }
  }
}

TEST_P(Histogram, MatchesTheReferenceWhereEdgesAreAFewUlpsApart) {
  Random random(2);
  for (const double ulps : {1.0, 1.5, 3.3, 7.9, 8.1, 15.9, 16.1, 17.7, 40.3}) {
    for (const double lo : {1.0, -1.9999, 1e300, 1e-305}) {
      const double ulp = std::ldexp(1.0, std::ilogb(lo) - 52);
      expect_reference_around_edges<double>(random, {100, lo, lo + 100 * ulps * ulp}, 2000);
    }
  }
  expect_reference_around_edges<double>(random, {1000, -8e307, 8e307}, 2000);
}

TEST_P(Histogram, ReachesEachAlgorithm) {
  const auto run = [](int bins) { return record([&] { count(zeros<float>(100), {bins, 0, 1}); }); };
  EXPECT_TRUE(run(9983).launched(uses_gpu_kernels() ? "karyon::histogram::count_in_scratch"
                                                    : "karyon::histogram::count_in_copies"));
  EXPECT_TRUE(run(9984).launched("karyon::histogram::scatter"));
}

TEST_P(Histogram, FitSpansTheFiniteSamples) {
  using Range = std::pair<double, double>;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr float largest = std::numeric_limits<float>::max();
  EXPECT_EQ(range(array_of<double>({2, NAN, -3, infinity, -infinity}, 5)), Range(-3, 2));
  EXPECT_EQ(range(array_of<float>({7, 7, NAN}, 3)), Range(6.5, 7.5));
  EXPECT_EQ(range(array_of<float>({-largest, largest}, 2)), Range(-largest, largest));
  EXPECT_EQ(range(array_of<double>({NAN, infinity}, 2)), Range(0, 1));
  EXPECT_EQ(range(zeros<float>(0)), Range(0, 1));
}

TEST_P(Histogram, FitFindsAnExtremeAtAnyPlace) {
  Random random(3);
  for (const int size : {2, 3, 5, 9, 257, 70001}) {
    for (const Layout layout : all_layouts) {
      for (const int where : {0, size - 1, pick(random, 0, size - 1)}) {
        const auto samples = random_array<float>(random, 1.0, 2.0, size);
        samples(where) = -5;
        samples((where + 1) % size) = 9;
        EXPECT_EQ(range(samples, layout), std::pair(-5.0, 9.0)) << size << " " << where;
        EXPECT_EQ(range(converted<double>(samples), layout), std::pair(-5.0, 9.0))
            << size << " " << where;
      }
    }
  }
}

TEST_P(Histogram, RealDataGivesTheEdgesAndCountsOfNumPy) {
  KARYON_NEEDS_DATA();
  for (const auto& [name, axis] :
       {std::pair("zmumu", UniformAxis(400, 70, 110)), {"quake", {60, 0, 6}}}) {
    const std::string stem = std::string("histogram/") + name;
    const auto samples = real_data<double, 1>(stem + "_x");
    const auto edges = real_data<double, 1>(stem + "_uniform_edges");
    const auto counts =
        values(converted<std::uint64_t>(real_data<std::int64_t, 1>(stem + "_uniform_counts")));
    for (int k = 0; k <= axis.bins(); ++k) EXPECT_EQ(axis.edge(k), edges(k)) << k;
    EXPECT_EQ(reference_counts(samples, axis), counts);
    for (const Layout layout : all_layouts) EXPECT_EQ(count(samples, axis, layout, layout), counts);
  }
}

TEST(UniformAxis, RoundsTheProductBeforeTheSum) {
  const UniformAxis axis(10, -0.3, 0.7);
  EXPECT_EQ(axis.edge(3), 0x1p-54);  // a fused multiply-add gives half of that
  EXPECT_EQ(axis.edge(0), -0.3);
  EXPECT_EQ(axis.edge(10), 0.7);
}

}  // namespace
}  // namespace karyon::test
