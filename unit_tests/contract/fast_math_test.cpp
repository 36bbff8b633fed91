// A user's file that is compiled and linked with -ffast-math. It cannot trust its own comparisons
// of NaN or of subnormal numbers, so it makes and tests those by their bits.
#include <karyon/cholesky.hpp>
#include <karyon/histogram.hpp>

#include <bit>
#include <cstring>
#include <random>
#include <vector>

#include "support/back_ends.hpp"

namespace karyon::test {
namespace {

using Bits = std::uint64_t;

constexpr Bits sign = Bits{1} << 63;
constexpr Bits infinity_bits = Bits{0x7ff} << 52;
constexpr Bits nan_bits = Bits{0xfff} << 51;

template <class T, class Word>
[[gnu::noinline]] T from_bits(Word bits) {
  const volatile Word hidden = bits;
  return std::bit_cast<T>(Word{hidden});
}

template <class T, class Space, class Word>
Kokkos::View<T*, Space> view_of(const std::vector<Word>& words) {
  static_assert(sizeof(T) == sizeof(Word));
  const Kokkos::View<T*, Space> view("values", words.size());
  const auto host = Kokkos::create_mirror_view(view);
  std::memcpy(host.data(), words.data(), words.size() * sizeof(T));
  Kokkos::deep_copy(view, host);
  return view;
}

template <class Word = Bits, class View>
std::vector<Word> words_of(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  std::vector<Word> words(host.size());
  std::memcpy(words.data(), host.data(), words.size() * sizeof(Word));
  return words;
}

template <class Filler, class Samples>
struct FillEach {
  Filler filler;
  Samples samples;

  KOKKOS_FUNCTION void operator()(int i) const { filler(samples(i)); }
};

template <class Samples>
struct AddEach {
  Samples samples;

  template <class Add>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Add& add) const {
    add(samples(i));
  }
};

template <class Edges>
struct WriteEdges {
  UniformAxis axis;
  Edges edges;

  KOKKOS_FUNCTION void operator()(int k) const { edges(k) = axis.edge(k); }
};

/// For each 2 x 2 matrix: info, and then the inverse's corner and the log-determinant.
template <class Values, class Info>
struct InvertEach {
  Values values;
  Info info;

  KOKKOS_FUNCTION void operator()(int m) const {
    using T = typename Values::value_type;
    const T a[2][2] = {{values(3 * m), 0}, {values(3 * m + 1), values(3 * m + 2)}};
    T inverse[2][2];
    info(m) = cholesky::invert<2>(a, inverse);
    values(3 * m) = inverse[0][0];
    cholesky::log_determinant<2>(a, values(3 * m + 1));
  }
};

class FastMath : public OnEverySpace {
 protected:
  /// The bins, the underflow, the overflow and NaN, which a fill, a filler and fill_with must agree
  /// on.
  template <class T, class Word>
  static std::vector<Bits> cells(const Axis& axis, const std::vector<Word>& samples) {
    std::vector<Bits> found[3];
    with_space([&]<class Space>(const Space& exec) {
      const auto view = view_of<T, Space>(samples);
      for (const int way : {0, 1, 2}) {
        Histogram h(exec, axis);
        if (way == 2) {
          h.fill_with(exec, std::ssize(samples), AddEach<decltype(view)>{view});
        } else if (way == 1) {
          const auto filler = h.filler(exec);
          Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec, 0, view.size()),
                               FillEach<decltype(filler), decltype(view)>{filler, view});
          h.collect(exec, filler);
        } else {
          h.fill(exec, view);
        }
        found[way] = words_of(h.counts());
        for (const auto& flow : {h.underflow(), h.overflow(), h.nan()})
          found[way].push_back(words_of(flow)[0]);
      }
    });
    EXPECT_EQ(found[1], found[0]);
    EXPECT_EQ(found[2], found[0]);
    return found[1];
  }

  template <class T>
  static void expect_info(const std::vector<T>& matrices, const std::vector<int>& expected) {
    with_space([&]<class Space>(const Space& exec) {
      const auto values = view_of<T, Space>(matrices);
      const Kokkos::View<int*, Space> info("info", expected.size());
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec, 0, info.size()),
                           InvertEach<decltype(values), decltype(info)>{values, info});
      EXPECT_EQ(words_of<int>(info), expected);
      using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, Bits>;
      constexpr auto infinite = static_cast<Word>(sizeof(T) == 4 ? 0xff000000 : infinity_bits << 1);
      const std::vector<Word> results = words_of<Word>(values);
      for (std::size_t m = 0; m < expected.size(); ++m) {
        for (const Word result : {results[3 * m], results[3 * m + 1]})
          EXPECT_EQ(static_cast<Word>(result << 1) > infinite, expected[m] != 0) << m;
      }
    });
  }
};

KARYON_ON_EVERY_SPACE(FastMath);

TEST_P(FastMath, AFillerGivesTheCountsOfAFill) {
  std::mt19937 random(1);
  std::normal_distribution normal(0.5, 0.1);
  std::vector<double> samples(1000000);
  for (double& sample : samples) sample = normal(random);
  EXPECT_NEAR(cells<double>(UniformAxis(10, 0, 1), samples)[5], 341345, 2000);
  EXPECT_NEAR(
      cells<float>(UniformAxis(10, 0, 1), std::vector<float>(samples.begin(), samples.end()))[5],
      341345, 2000);
}

TEST_P(FastMath, SamplesBesideEdgesFollowTheEdges) {
  for (const Axis& axis :
       std::vector<Axis>{UniformAxis(60, 0.1, 6.3), UniformAxis(7, 1e15, 1e15 + 3),
                         UniformAxis(9, 1e-320, 3e-318), LogAxis(50, 1e-3, 1e9),
                         VariableAxis({1e-322, 1e-320, 2e-320, 1e-310, 1e-300, 1})}) {
    std::vector<Bits> samples;
    for (const double edge : axis.edges())
      samples.insert(samples.end(), {std::bit_cast<Bits>(edge) - 1, std::bit_cast<Bits>(edge)});
    std::vector<Bits> expected(axis.bins() - 1, 2);
    expected.insert(expected.end(), {3, 1, 0, 0});
    EXPECT_EQ(cells<double>(axis, samples), expected) << axis.bins();
  }
}

TEST_P(FastMath, APeriodicAxisWrapsExactly) {
  const auto bits = [](double x) { return std::bit_cast<Bits>(x); };
  const std::vector<Bits> samples{bits(-90), bits(-90) + 1, bits(360),
                                  bits(450), sign | 1,      infinity_bits};
  EXPECT_EQ(cells<double>(PeriodicAxis(4, 0, 360), samples),
            (std::vector<Bits>{1, 1, 1, 2, 0, 0, 1}));
}

TEST_P(FastMath, NaNInfinitiesAndSubnormalsKeepTheirPlaces) {
  const std::vector<Bits> doubles{nan_bits, sign | nan_bits, infinity_bits, sign | infinity_bits,
                                  1,        sign | 1,        sign};
  const std::vector<std::uint32_t> floats{0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000,
                                          1,          0x80000001, 0x80000000};
  const auto infinity = from_bits<double>(infinity_bits);
  const VariableAxis whole_line({from_bits<double>(sign | infinity_bits), 0, infinity});
  EXPECT_EQ(cells<double>(UniformAxis(2, -1, 1), doubles), (std::vector<Bits>{1, 2, 1, 1, 2}));
  EXPECT_EQ(cells<float>(UniformAxis(2, -1, 1), floats), (std::vector<Bits>{1, 2, 1, 1, 2}));
  EXPECT_EQ(cells<double>(whole_line, doubles), (std::vector<Bits>{2, 3, 0, 0, 2}));
  EXPECT_EQ(cells<double>(IntegerAxis(-1, 0), doubles), (std::vector<Bits>{1, 1, 3, 2}));
}

TEST_P(FastMath, IntegersPast2To53AreBinnedExactly) {
  constexpr std::int64_t far = std::int64_t{1} << 60;
  const std::vector<std::int64_t> samples{far - 1,   far,        far + 1,   far + 511,
                                          far + 512, far + 1024, far + 1025};
  EXPECT_EQ(cells<std::int64_t>(UniformAxis(2, 0x1p60, 0x1p60 + 1024), samples),
            (std::vector<Bits>{3, 2, 1, 1, 0}));
  EXPECT_EQ(cells<std::int64_t>(IntegerAxis(far, far + 2), samples),
            (std::vector<Bits>{1, 1, 1, 4, 0}));
}

TEST_P(FastMath, UniformEdgesInAKernelAreTheLibrarys) {
  for (const UniformAxis& axis : {UniformAxis(1000, 0.1, 6.3), UniformAxis(9, 1e-320, 3e-318)}) {
    with_space([&]<class Space>(const Space& exec) {
      const Kokkos::View<double*, Space> edges("edges", axis.bins() + 1);
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec, 0, edges.size()),
                           WriteEdges<decltype(edges)>{axis, edges});
      EXPECT_EQ(words_of(edges), words_of(view_of<double, Space>(Axis(axis).edges())));
    });
  }
}

TEST_P(FastMath, FitAxisSeesSubnormalSamples) {
  with_space([]<class Space>(const Space& exec) {
    const UniformAxis axis =
        fit_axis(exec, view_of<double, Space>(std::vector<Bits>{90, 10, 50}), 4);
    EXPECT_EQ(std::bit_cast<Bits>(axis.edge(1)), 30U);
  });
}

TEST_P(FastMath, AMatrixThatFailsHasItsInfoAndNaN) {
  const auto nan = from_bits<double>(nan_bits);
  const auto infinity = from_bits<double>(infinity_bits);
  expect_info<double>({4, 2, 5, 1, 2, 1, nan, 0, 1, 1, nan, 1, 1, 0, nan, 1, 0, infinity, 0, 0, 1},
                      {0, 2, 1, 2, 2, 2, 1});
  expect_info<float>({4, 2, 5, 1, 2, 1, 1, from_bits<float>(0x7fc00000U), 1}, {0, 2, 2});
  std::vector<double> equal_rows;
  for (int c = 1; c <= 100; ++c) equal_rows.insert(equal_rows.end(), 3, c);
  expect_info(equal_rows, std::vector(100, 2));
  expect_info(std::vector<float>(equal_rows.begin(), equal_rows.end()), std::vector(100, 2));
}

TEST(FastMathOnTheHost, AMatrixThatTheCompilerKnowsFailsToo) {
  const double a[2][2] = {{1, 2}, {2, 1}};
  double inverse[2][2];
  EXPECT_EQ(cholesky::invert<2>(a, inverse), 2);
}

TEST(FastMathOnTheHost, ADeterminantMayLeaveTheRange) {
  float a[4][4] = {};
  for (int i = 0; i < 4; ++i) a[i][i] = from_bits<float>(0x71800000U);  // 2^100
  float log_determinant = 0;
  EXPECT_EQ(cholesky::log_determinant<4>(a, log_determinant), 0);
  EXPECT_EQ(std::lround(log_determinant * 100), 27726);
}

}  // namespace
}  // namespace karyon::test
