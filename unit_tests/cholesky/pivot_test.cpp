// Which pivots fail: those within rounding of zero, or under the caller's tolerance.
#include "cholesky/calls.hpp"

namespace karyon::test {
namespace {

/// An order for each tuned kernel.
constexpr std::array orders{2, 4, 10, 11, 27, 48, 70};

class CholeskyPivots : public CholeskySuite {
 protected:
  /// Identities, but for (c c; c c (1 + excess)) in rows and columns j - 1 and j, where c is m + 1
  /// for matrix m. Row and column j are then multiplied by `scale`.
  template <class T>
  static Array<T, 3> nearly_singular(int batch, int n, int j, double excess = 0, double scale = 1) {
    const auto a = zeros<T>(batch, n, n);
    for (int m = 0; m < batch; ++m) {
      for (int i = 0; i < n; ++i) a(m, i, i) = 1;
      a(m, j - 1, j - 1) = m + 1;
      a(m, j, j - 1) = (m + 1) * scale;
      a(m, j, j) = (m + 1) * (1 + excess) * scale * scale;
    }
    return a;
  }

  template <class Matrices, class T = typename Matrices::value_type>
  static void expect_info(int expected, const Matrices& a, PivotTolerance tolerance = {}) {
    for (const Op op : {Op::factor, Op::invert, Op::log_determinant}) {
      const CholeskyOutcome found = outcome<T>({op, a, {}, {.tolerance = tolerance}});
      EXPECT_EQ(found.info, std::vector(a.extent(0), expected)) << "order " << a.extent(1);
      EXPECT_EQ(std::isnan(found.result(0, 0, 0)), expected != 0);
    }
  }

  template <class T>
  static void expect_equal_rows_to_fail() {
    for (const int n : orders) {
      expect_info(n, nearly_singular<T>(n <= 11 ? 100 : 15, n, n - 1));
    }
  }
};

KARYON_ON_EVERY_SPACE(CholeskyPivots);

TEST_P(CholeskyPivots, TwoEqualRowsFailHoweverTheirRootRounds) {
  expect_equal_rows_to_fail<float>();
  expect_equal_rows_to_fail<double>();
  expect_equal_rows_to_fail<Kokkos::complex<double>>();
  EXPECT_EQ(outcome<double>({Op::factor, nearly_singular<double>(15, 129, 1)}).info,
            std::vector(15, 2));
}

TEST_P(CholeskyPivots, TheBoundIsAFewEpsilonsOfThePivotsOwnEntry) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  for (const int n : {2, 11, 48}) {
    for (const double scale : {1.0, 0x1p-400, 0x1p400}) {
      expect_info(2, nearly_singular<double>(1, n, 1, 3 * epsilon, scale));
      expect_info(0, nearly_singular<double>(1, n, 1, 5 * epsilon, scale));
    }
  }
  expect_info(48, nearly_singular<double>(1, 48, 47, 26 * epsilon));
  expect_info(0, nearly_singular<double>(1, 48, 47, 28 * epsilon));
}

TEST_P(CholeskyPivots, AToleranceReplacesTheBound) {
  for (const int n : orders) {
    expect_info(0, nearly_singular<float>(1, n, 1, 0x1p-23), 0);
    expect_info(2, nearly_singular<float>(1, n, 1), 0);
    expect_info(n, nearly_singular<float>(1, n, n - 1, 0.009), 0.01);
    expect_info(0, nearly_singular<float>(1, n, n - 1, 0.011), 0.01);
  }
}

}  // namespace
}  // namespace karyon::test
