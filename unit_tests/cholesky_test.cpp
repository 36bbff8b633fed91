#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <optional>

#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/inverse_error.hpp"
#include "support/recorder.hpp"

namespace karyon::test {
namespace {

template <class T>
struct Inverted {
  Array<T, 3> inverse;
  std::vector<int> info;
};

class Cholesky : public OnEverySpace {
 protected:
  /// With no layout for the output, the call is in place.
  template <class Matrices, class T = typename Matrices::value_type>
  static Inverted<T> invert(const Matrices& a, Layout in = Layout::right,
                            std::optional<Layout> out = {}) {
    Inverted<T> result;
    with_space([&](const auto& exec) {
      const auto input = place(exec, a, in);
      const auto output =
          out ? place(exec, dirty<T>(a.extent(0), a.extent(1), a.extent(2)), *out) : input;
      const auto info = place(exec, dirty<int>(a.extent(0)), in);
      cholesky_invert(exec, input.view(), output.view(), info.view());
      result = {output.read(), values(info.read())};
      EXPECT_TRUE(!out || same(input.read(), a));
    });
    return result;
  }

  /// Positive definite, with NaN above the diagonal.
  template <class T>
  static Array<T, 3> random_matrices(Random& random, int batch, int n) {
    auto a = array_of<T>(check::track_covariances(random, batch, n), batch, n, n);
    const auto root = random_array<double>(random, -1.0, 1.0, batch, n, n);
    for (int b = 0; b < batch; ++b) {
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < i; ++j) a(b, j, i) = NAN;
        for (int j = 0; j <= i && (n > 16 || b % 2 == 1); ++j) {  // B B^T + I / 8
          double sum = i == j ? 0.125 : 0;
          for (int k = 0; k < n; ++k) sum += root(b, i, k) * root(b, j, k);
          a(b, i, j) = static_cast<T>(sum);
        }
      }
    }
    return a;
  }

  template <class Matrices>
  static void expect_reference(const Matrices& a, Layout in, std::optional<Layout> out) {
    const auto exact = zeros<double>(a.extent(0), a.extent(1), a.extent(2));
    const auto info = zeros<int>(a.extent(0));
    reference::cholesky_invert(a, exact, info);
    const auto found = invert(a, in, out);
    EXPECT_EQ(found.info, values(info));
    EXPECT_TRUE(is_inverse(found.inverse, a, exact))
        << a.extent(0) << " matrices of order " << a.extent(1);
  }
};

KARYON_ON_EVERY_SPACE(Cholesky);

TEST_P(Cholesky, ReadsOneTriangleAndKeepsAFailureToItself) {
  const auto a = array_of<double>({4,  NAN, NAN, 12,  37,  NAN, -16, -43, 98,   //
                                   -4, NAN, NAN, -12, -37, NAN, 16,  43,  -98,  //
                                   4,  NAN, NAN, 12,  37,  NAN, -16, -43, 98},
                                  3, 3, 3);
  const auto times_36 = array_of<double>({1777, -488, 76,  -488, 136, -20, 76,  -20, 4,    //
                                          NAN,  NAN,  NAN, NAN,  NAN, NAN, NAN, NAN, NAN,  //
                                          1777, -488, 76,  -488, 136, -20, 76,  -20, 4},
                                         3, 3, 3);
  for (const Layout layout : all_layouts) {
    const auto found = invert(a, layout);
    EXPECT_EQ(found.info, (std::vector{0, 1, 0}));
    EXPECT_TRUE(
        is_inverse(found.inverse, a, mapped<double>(times_36, [](double x) { return x / 36; })));
  }
}

TEST_P(Cholesky, InfoNamesTheFirstBadPivot) {
  const auto a =
      array_of<double>({NAN,      NAN, NAN, NAN, 1, 1, 1, 1,        1, NAN, NAN, 1, 1, 2, 2, 1,  //
                        INFINITY, 0,   0,   1,   1, 0, 0, INFINITY, 0, 0,   0,   1},
                       7, 2, 2);
  const std::vector info{1, 2, 2, 2, 1, 2, 1};
  EXPECT_EQ(invert(a).info, info);
  EXPECT_EQ(invert(converted<float>(a)).info, info);
  EXPECT_TRUE(same(invert(a).inverse, std::vector<double>(a.size(), NAN)));
}

TEST_P(Cholesky, FloatSurvivesADeterminantOutOfRange) {
  for (const double s : {0x1p-30, 0x1p30}) {
    const auto a = zeros<float>(1, 6, 6);
    const auto exact = zeros<double>(1, 6, 6);
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j < 6; ++j) a(0, i, j) = static_cast<float>(s * (1 + std::min(i, j)));
      exact(0, i, i) = (i < 5 ? 2 : 1) / s;
      if (i > 0) exact(0, i, i - 1) = exact(0, i - 1, i) = -1 / s;
    }
    const auto found = invert(a);
    EXPECT_EQ(found.info, std::vector{0});
    EXPECT_TRUE(is_inverse(found.inverse, a, exact));
  }
}

TEST_P(Cholesky, ScalingByPowersOfTwoChangesNoDigit) {
  Random random(1);
  for (const int n : {3, 10, 13}) {
    const auto a = random_matrices<float>(random, 9, n);
    const auto exponent = random_array<int>(random, -45, 45, n);
    const auto scale = [&](const Array<float, 3>& matrices, int sign) {
      auto scaled = converted<float>(matrices);
      for (std::size_t at = 0; at < a.size(); ++at) {
        scaled.data()[at] =
            std::ldexp(scaled.data()[at], sign * (exponent(at % n) + exponent(at / n % n)));
      }
      return scaled;
    };
    EXPECT_TRUE(same(invert(scale(a, 1)).inverse, scale(invert(a).inverse, -1))) << n;
  }
}

TEST_P(Cholesky, ManyIdentities) {
  const auto identities = zeros<double>(simulated ? 1021 : 524281, 2, 2);
  for (std::size_t b = 0; b < identities.extent(0); ++b)
    identities(b, 0, 0) = identities(b, 1, 1) = 1;
  for (const Layout layout : {Layout::right, Layout::left}) {
    const auto found = invert(identities, layout, layout);
    EXPECT_TRUE(same(found.inverse, identities));
    EXPECT_TRUE(same(found.info, std::vector<int>(identities.extent(0))));
  }
}

TEST_P(Cholesky, MatchesTheReferenceForEachOrderAndLayout) {
  Random random(2);
  for (const int n : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 33, 128, 129}) {
    for (const Layout in : all_layouts) {
      const int batch = pick(random, 1, n > 16 ? 3 : 300);
      const auto a = random_matrices<double>(random, batch, n);
      if (n > 0 && batch > 1) {
        const int pivot = pick(random, 0, n - 1);
        a(pick(random, 0, batch - 1), pivot, pivot) *= -1;
      }
      expect_reference(a, in, {});
      expect_reference(a, in, any_layout(random));
      expect_reference(converted<float>(a), in, any_layout(random));
    }
    EXPECT_TRUE(invert(zeros<float>(0, n, n)).info.empty());
  }
}

TEST_P(Cholesky, ReachesEachAlgorithm) {
  const auto run = [](int n) { return record([&] { invert(zeros<float>(1, n, n)); }); };
  EXPECT_TRUE(run(10).launched(uses_gpu_kernels() ? "karyon::cholesky::invert_in_registers"
                                                  : "karyon::cholesky::invert_in_lanes"));
  EXPECT_TRUE(run(129).launched("karyon::cholesky::invert_in_output"));
}

TEST_P(Cholesky, RealCovariancesGiveTheirExactInverses) {
  KARYON_NEEDS_DATA();
  for (const std::string name : {"cholesky/satellite6", "cholesky/atom3"}) {
    const auto a = real_data<double, 3>(name + "_a");
    const auto exact = real_data<double, 3>(name + "_inv");
    for (const Layout layout : all_layouts) {
      const auto found = invert(a, layout);
      EXPECT_EQ(found.info, std::vector<int>(a.extent(0)));
      EXPECT_TRUE(is_inverse(found.inverse, a, exact)) << name;
    }
  }
  const auto atoms = converted<float>(real_data<double, 3>("cholesky/atom3_a"));
  EXPECT_TRUE(is_inverse(invert(atoms).inverse, atoms, real_data<double, 3>("cholesky/atom3_inv")));
}

}  // namespace
}  // namespace karyon::test
