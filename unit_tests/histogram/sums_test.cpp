// How weights are added: within the bound by default, and correctly rounded where that is named.
#include "histogram/model.hpp"
#include "support/back_ends.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

class Adding : public OnEverySpace {};

KARYON_ON_EVERY_SPACE(Adding);

template <class Weight>
struct Weighted {
  std::vector<int> x;
  std::vector<Weight> weights;

  void add(int bin, Weight weight) {
    x.push_back(bin);
    weights.push_back(weight);
  }

  template <class Space>
  void fill(const Space& exec, WeightedHistogram<1, Space>& h, std::size_t begin = 0,
            std::size_t end = SIZE_MAX) const {
    const auto part = std::pair(begin, std::min(end, x.size()));
    const auto on_space = [&]<class T>(const std::vector<T>& all) {
      const Kokkos::View<const T*, Kokkos::HostSpace> view(all.data(), all.size());
      return Kokkos::create_mirror_view_and_copy(typename Space::memory_space(),
                                                 Kokkos::subview(view, part));
    };
    h.fill(exec, on_space(x), on_space(weights));
  }
};

constexpr HistogramOptions exactly{.summation = Summation::exact};

template <class Space>
double exact_sum(const Space& exec, const std::vector<double>& weights) {
  WeightedHistogram h(exec, IntegerAxis(0, 1), exactly);
  Weighted<double>{std::vector<int>(weights.size()), weights}.fill(exec, h);
  return fetched(h.sums())[0];
}

TEST_P(Adding, AnExactSumIsRoundedOnce) {
  with_space([](const auto& exec) {
    constexpr double most = std::numeric_limits<double>::max();
    std::vector<double> cancelling{-1e16, 1, 1e16};
    do {
      EXPECT_EQ(exact_sum(exec, cancelling), 1);
    } while (std::next_permutation(cancelling.begin(), cancelling.end()));
    EXPECT_EQ(exact_sum(exec, Sums(10, 0.1)), 1);
    EXPECT_EQ(exact_sum(exec, {1, 0x1p-53}), 1);
    EXPECT_EQ(exact_sum(exec, {1, 0x1p-53, 0x1p-1074}), 1 + 0x1p-52);
    EXPECT_EQ(exact_sum(exec, {-1, -0x1p-52, -0x1p-53, 0x1p-900}), -1 - 0x1p-52);
    EXPECT_EQ(exact_sum(exec, {most, most, -most, 0x1p-1074}), most);
    EXPECT_EQ(exact_sum(exec, {most, 0x1p970}), infinity);
    EXPECT_EQ(exact_sum(exec, {-most, -most}), -infinity);
    EXPECT_EQ(exact_sum(exec, {0x1p-1022, -0x1p-1074}), 0x1p-1022 - 0x1p-1074);
    EXPECT_EQ(exact_sum(exec, {-infinity, most, -infinity}), -infinity);
    EXPECT_TRUE(std::isnan(exact_sum(exec, {infinity, 1, -infinity})));
    EXPECT_TRUE(std::isnan(exact_sum(exec, {infinity, NAN})));
    EXPECT_FALSE(std::signbit(exact_sum(exec, {-3, 3})));
  });
}

/// The processor rounds the sum of two numbers correctly. Others that cancel come between them.
TEST_P(Adding, AnExactSumOfAnyMagnitudesMatchesTheProcessors) {
  Random random(1);
  constexpr int bins = 3000;
  const auto any_double = [&](int exponent) {
    return std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), exponent);
  };
  Weighted<double> samples;
  Sums expected;
  for (int bin = 0; bin < bins; ++bin) {
    const int exponent = pick(random, -1074, 1023);
    const double a = any_double(exponent);
    const double b = any_double(exponent - pick(random, 0, 60));
    const double other = any_double(pick(random, -1074, 1023));
    for (const double weight : {other, a, -other, b}) samples.add(bin, weight);
    expected.push_back(a + b);
  }
  with_space([&](const auto& exec) {
    for (const HistogramMethod method :
         {HistogramMethod::automatic, HistogramMethod::scatter, HistogramMethod::two_level}) {
      WeightedHistogram h(exec, IntegerAxis(0, bins), {method, 1 << 16, Summation::exact});
      samples.fill(exec, h);
      EXPECT_TRUE(fetched(h.sums()) == expected);
    }
  });
}

/// Whole numbers of 24 bits times up to 2^spread, whose sums and squares 128 bits can hold.
template <class Weight>
struct WholeWeights : Weighted<Weight> {
  Sums sums;
  Sums squares;

  WholeWeights(Random& random, int bins, int size, int spread, bool signs) {
    std::vector<__int128_t> first(bins);
    std::vector<__int128_t> second(bins);
    std::normal_distribution<double> normal(bins / 2.0, bins / 12.0);
    for (int i = 0, bin = 0; i < size; ++i) {
      if (i % 2048 < 1500) bin = std::clamp(static_cast<int>(normal(random)), 0, bins - 1);
      const int power = i % 5000 == 0 ? pick(random, 0, 28) : pick(random, 0, spread);
      const __int128_t weight =
          __int128_t{pick(random, signs ? 1 - (1 << 24) : 1 << 23, (1 << 24) - 1)} * (1 << power);
      this->add(bin, static_cast<Weight>(weight));
      first[bin] += weight;
      second[bin] += weight * weight;
    }
    sums.assign(first.begin(), first.end());
    squares.assign(second.begin(), second.end());
  }
};

template <class Weight, class Space>
void expect_right_sums(const Space& exec, Random& random, int bins, int size, int spread,
                       bool signs) {
  SCOPED_TRACE(testing::Message() << bins << " bins, spread " << spread);
  const WholeWeights<Weight> samples(random, bins, size, spread, signs);
  const HistogramMethod method =
      bins > 20000 ? HistogramMethod::two_level : HistogramMethod::automatic;
  WeightedHistogram exact(exec, IntegerAxis(0, bins), {method, size, Summation::exact});
  WeightedHistogram rest(exec, IntegerAxis(0, bins), {method, size, Summation::exact});
  const int split = pick(random, 0, size / 4);
  samples.fill(exec, exact, 0, split);
  samples.fill(exec, rest, split);
  exact.merge(exec, rest);
  EXPECT_TRUE(fetched(exact.sums()) == samples.sums);
  EXPECT_TRUE(fetched(exact.squares()) == samples.squares);

  WeightedHistogram rounded(exec, IntegerAxis(0, bins), {method, size});
  samples.fill(exec, rounded);
  Sums counts(bins);
  Sums magnitudes(bins);
  for (int i = 0; i < size; ++i) {
    ++counts[samples.x[i]];
    magnitudes[samples.x[i]] += std::abs(samples.weights[i]);
  }
  EXPECT_TRUE(within(fetched(rounded.sums()), samples.sums,
                     [&](std::size_t k) { return counts[k] * 0x1p-53 * magnitudes[k]; }));
  EXPECT_TRUE(within(fetched(rounded.squares()), samples.squares,
                     [&](std::size_t k) { return counts[k] * 0x1p-53 * samples.squares[k]; }));
}

TEST_P(Adding, ManyWeightsMatchIntegerArithmetic) {
  Random random(2);
  const int size = on_gpu() ? 3000001 : 70001;
  with_space([&](const auto& exec) {
    for (const auto& [bins, spread, signs] : {std::tuple(1, 21, false),
                                              {50, 26, true},
                                              {1000, 8, true},
                                              {6000, 21, false},
                                              {30000, 20, true}}) {
      expect_right_sums<float>(exec, random, bins, size, spread, signs);
      expect_right_sums<double>(exec, random, bins, size, spread, signs);
    }
  });
}

/// Nearly all weights are at the top of a band, so a GPU's fixed-point sums run over.
TEST_P(Adding, FixedPointSumsCarry) {
  const int size = on_gpu() ? 1 << 27 : 1 << 21;
  with_space([&](const auto& exec) {
    for (const float top : {0x1.fffffep21F, -0x1.fffffep21F}) {
      Weighted<float> samples{std::vector<int>(size), std::vector<float>(size, top)};
      for (int i = 0; i < size; i += 64) samples.weights[i] = 1;
      WeightedHistogram h(exec, IntegerAxis(0, 2000), exactly);
      samples.fill(exec, h);
      const long double ones = size / 64.0;
      EXPECT_EQ(fetched(h.sums())[0], static_cast<double>((size - ones) * top + ones));
      EXPECT_EQ(fetched(h.squares())[0], static_cast<double>((size - ones) * top * top + ones));
    }
  });
}

TEST_P(Adding, EachBinHasItsOwnBoundByDefault) {
  const int each = on_gpu() ? 2000000 : 100000;
  with_space([&](const auto& exec) {
    for (const double large : {1e20, 1e150}) {
      Weighted<double> samples;
      for (int i = 0; i < 2 * each; ++i) samples.add(i % 2, i % 2 == 0 ? large : 1 / large);
      WeightedHistogram h(exec, IntegerAxis(0, 2));
      samples.fill(exec, h);
      const Sums expected{each * large, each / large};
      EXPECT_TRUE(within(fetched(h.sums()), expected,
                         [&](std::size_t k) { return each * 0x1p-53 * expected[k]; }));
    }
  });
}

TEST_P(Adding, AnExactHistogramCanBeMergedWithItself) {
  with_space([](const auto& exec) {
    WeightedHistogram h(exec, IntegerAxis(0, 1), exactly);
    Weighted<double>{{0, 0, 0}, {1e300, -0.1, -1e300}}.fill(exec, h);
    for (int step = 0; step < 70; ++step) h.merge(exec, h);
    EXPECT_EQ(fetched(h.sums())[0], -0.1 * 0x1p70);
  });
}

}  // namespace
}  // namespace karyon::test
