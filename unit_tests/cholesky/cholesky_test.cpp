#include "cholesky/calls.hpp"
#include "support/data.hpp"
#include "support/inverse_error.hpp"

namespace karyon::test {
namespace {

class Cholesky : public CholeskySuite {
 protected:
  template <class Matrices, class T = typename Matrices::value_type>
  static Array<T, 3> inverse_of(const Matrices& a, Layout in = Layout::right) {
    const CholeskyOutcome found = outcome<T>({.op = Op::invert, .a = a, .in = in});
    EXPECT_EQ(found.info, std::vector<int>(a.extent(0)));
    return converted<T>(found.result);
  }

  template <class T>
  static void expect_each_call_right(Random& random, int batch, int n) {
    for (const Op op : all_ops) {
      const auto call = random_call<T>(random, op, batch, n);
      EXPECT_TRUE(is_right(call));
    }
  }

  static void expect_each_scalar_right(Random& random, int most, int n) {
    expect_each_call_right<float>(random, pick(random, 2, most), n);
    expect_each_call_right<double>(random, pick(random, 2, most), n);
    expect_each_call_right<Kokkos::complex<float>>(random, pick(random, 2, most), n);
    expect_each_call_right<Z>(random, pick(random, 2, most), n);
  }
};

KARYON_ON_EVERY_SPACE(Cholesky);

TEST_P(Cholesky, AKnownMatrixInEitherTriangle) {
  const auto b = array_of<double>({0, 6, 39}, 1, 3, 1);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    const auto a = array_of<double>({4, 12, -16, 12, 37, -43, -16, -43, 98}, 1, 3, 3);
    spoil_unused(a, triangle);
    const auto factor = outcome<double>({Op::factor, a, {}, {triangle}}).result;
    EXPECT_TRUE(same(factor, triangle == Triangle::lower
                                 ? std::vector{2, 0, 0, 6, 1, 0, -8, 5, 3}
                                 : std::vector{2, 6, -8, 0, 1, 5, 0, 0, 3}));
    for (const bool factored : {false, true}) {
      const auto result = [&](Op op) {
        return outcome<double>({op, factored ? factor : a, b, {triangle, factored}});
      };
      EXPECT_TRUE(near(result(Op::invert), {1777, -488, 76, -488, 136, -20, 76, -20, 4}, 36));
      EXPECT_TRUE(near(result(Op::solve), {1, 1, 1}));
      EXPECT_TRUE(near(result(Op::log_determinant), {std::log(36.0)}));
      EXPECT_TRUE(near(result(Op::chi_square), {45}));
    }
  }
}

TEST_P(Cholesky, AKnownHermitianMatrix) {
  const auto a = array_of<Z>({4, Z(2, -2), Z(2, 2), 11}, 1, 2, 2);
  const auto b = array_of<Z>({Z(6, 2), Z(2, 13)}, 1, 2, 1);
  EXPECT_TRUE(near(outcome<Z>({Op::factor, a}), {2, 0, 0, 0, 1, 1, 3, 0}));
  EXPECT_TRUE(near(outcome<Z>({Op::factor, a, {}, {Triangle::upper}}), {2, 0, 1, -1, 0, 0, 3, 0}));
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    EXPECT_TRUE(
        near(outcome<Z>({Op::invert, a, {}, {triangle}}), {11, 0, -2, 2, -2, -2, 4, 0}, 36));
    EXPECT_TRUE(near(outcome<Z>({Op::solve, a, b, {triangle}}), {1, 0, 0, 1}));
    EXPECT_TRUE(near(outcome<Z>({Op::chi_square, a, b, {triangle}}), {19}));
  }
}

TEST_P(Cholesky, AFailureCostsOnlyItsOwnResult) {
  const auto a = array_of<double>({4,  NAN, NAN, 12,  37,  NAN, -16, -43, 98,   //
                                   -4, NAN, NAN, -12, -37, NAN, 16,  43,  -98,  //
                                   4,  NAN, NAN, 12,  37,  NAN, -16, -43, 98},
                                  3, 3, 3);
  for (const Layout layout : all_layouts) {
    const auto found = outcome<double>({.op = Op::invert, .a = a, .in = layout});
    EXPECT_EQ(found.info, (std::vector{0, 1, 0}));
    EXPECT_TRUE(near(found, {1777, -488, 76,  -488, 136, -20, 76,  -20, 4,    //
                             NAN,  NAN,  NAN, NAN,  NAN, NAN, NAN, NAN, NAN,  //
                             1777, -488, 76,  -488, 136, -20, 76,  -20, 4},
                     36));
  }
}

// Each 2 x 2 case is set in an identity, so that it meets every algorithm.
TEST_P(Cholesky, InfoNamesTheFirstBadPivot) {
  const std::vector<std::array<float, 3>> cases{
      {NAN, NAN, NAN},  {1, 1, 1},        {1, NAN, 1},      {1, 2, 1},
      {INFINITY, 0, 1}, {1, 0, INFINITY}, {1, INFINITY, 1}, {0, 0, 1}};
  const int batch = static_cast<int>(cases.size());
  for (const int n : {2, 3, 13, 30, 98}) {
    const int k = std::max(n - 3, 0);
    const auto a = zeros<float>(batch, n, n);
    for (int m = 0; m < batch; ++m) {
      for (int i = 0; i < n; ++i) a(m, i, i) = 1;
      std::tie(a(m, k, k), a(m, k + 1, k), a(m, k + 1, k + 1)) = std::tuple_cat(cases[m]);
    }
    const std::vector info{k + 1, k + 2, k + 2, k + 2, k + 1, k + 2, k + 2, k + 1};
    for (const Op op : factoring_ops) {
      const auto b = dirty<float>(batch, n, 1);
      for (const auto& found :
           {outcome<float>({op, a, b}),
            outcome<double>({op, converted<double>(a), converted<double>(b)})}) {
        EXPECT_EQ(found.info, info) << n;
        EXPECT_TRUE(same(found.result, std::vector<double>(found.result.size(), NAN))) << n;
      }
      if (op == Op::factor) continue;
      EXPECT_EQ(outcome<float>({op, a, b, {.factored = true}}).info,
                (std::vector{k + 1, 0, 0, 0, k + 1, k + 2, 0, k + 1}))
          << n;
    }
  }
}

TEST_P(Cholesky, FloatSurvivesADeterminantOutOfRange) {
  for (const int n : {6, 20}) {
    for (const double s : {0x1p-30, 0x1p30}) {
      const auto a = zeros<float>(1, n, n);
      const auto exact = zeros<double>(1, n, n);
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) a(0, i, j) = static_cast<float>(s * (1 + std::min(i, j)));
        exact(0, i, i) = (i < n - 1 ? 2 : 1) / s;
        if (i > 0) exact(0, i, i - 1) = exact(0, i - 1, i) = -1 / s;
      }
      EXPECT_TRUE(is_inverse(inverse_of(a), a, exact));
      EXPECT_NEAR(outcome<float>({Op::log_determinant, a}).result(0, 0, 0), n * std::log(s),
                  n * 1e-5);
    }
  }
}

TEST_P(Cholesky, PivotsAtTheEndsOfTheRangeAreGood) {
  for (const int n : {2, 12}) {
    const auto a = zeros<float>(1, n, n);
    for (int i = 0; i < n; ++i)
      a(0, i, i) = i % 2 == 0 ? 0x1p-140F : std::numeric_limits<float>::max();
    for (const Op op : {Op::factor, Op::log_determinant}) {
      const CholeskyCall<float> call{op, a};
      EXPECT_TRUE(is_right(call));
    }
    EXPECT_EQ(outcome<float>({Op::factor, a}).result(0, 0, 0), 0x1p-70);
    EXPECT_EQ(outcome<float>({Op::invert, a}).info, std::vector{0});
  }
}

TEST_P(Cholesky, ScalingByPowersOfTwoChangesNoDigit) {
  Random random(1);
  for (const int n : {3, 10, 13, 32, 70}) {
    const auto a = random_matrices<float>(random, 9, n);
    const auto b = random_sides<float>(random, 9, n, 2);
    const auto exponent = random_array<int>(random, -45, 45, n);
    const auto scaled = [&](const Array<double, 3>& array, int rows, int columns) {
      auto result = converted<float>(array);
      for (std::size_t k = 0, width = array.extent(2); k < array.size(); ++k) {
        result.data()[k] = std::ldexp(
            result.data()[k], rows * exponent(k / width % n) + columns * exponent(k % width));
      }
      return result;
    };
    for (const auto& [op, rows, columns] : {std::tuple(Op::factor, 1, 0),
                                            {Op::invert, -1, -1},
                                            {Op::solve, -1, 0},
                                            {Op::chi_square, 0, 0}}) {
      EXPECT_TRUE(
          same(outcome<float>({op, scaled(as_reals(a), 1, 1), scaled(as_reals(b), 1, 0)}).result,
               scaled(outcome<float>({op, a, b}).result, rows, columns)))
          << n;
    }
  }
}

TEST_P(Cholesky, ManyIdentities) {
  const auto identities = zeros<double>(simulated ? 1021 : 524281, 2, 2);
  for (std::size_t m = 0; m < identities.extent(0); ++m)
    identities(m, 0, 0) = identities(m, 1, 1) = 1;
  for (const Layout layout : {Layout::right, Layout::left}) {
    const auto found =
        outcome<double>({.op = Op::invert, .a = identities, .in = layout, .out = layout});
    EXPECT_TRUE(same(found.result, identities));
    EXPECT_TRUE(same(found.info, std::vector<int>(identities.extent(0))));
  }
}

TEST_P(Cholesky, SmallOrdersMatchTheReference) {
  Random random(2);
  for (int n = 0; n <= 10; ++n) expect_each_scalar_right(random, 100, n);
}

TEST_P(Cholesky, MiddleOrdersMatchTheReference) {
  Random random(3);
  for (const int n : {11, 12, 13, 16, 17, 20, 24, 25, 31, 32})
    expect_each_scalar_right(random, 36, n);
}

TEST_P(Cholesky, LargeOrdersMatchTheReference) {
  Random random(4);
  for (const int n : {33, 64, 65, 96}) expect_each_scalar_right(random, n < 60 ? 5 : 2, n);
}

TEST_P(Cholesky, OrdersOfManyBlocksMatchTheReference) {
  Random random(5);
  expect_each_call_right<float>(random, 2, 203);
  expect_each_call_right<Z>(random, 2, 129);
  for (const int n : {9, 17, 32, 47}) expect_each_call_right<double>(random, 1, n);
}

TEST_P(Cholesky, EveryPairOfLayoutsMatchesTheReference) {
  Random random(6);
  for (const int n : {4, 5, 15, 32}) {
    CholeskyCall<double> call = random_call<double>(random, Op::invert, 40, n);
    for (const Layout in : all_layouts) {
      for (const Layout out : all_layouts) {
        call.in = in;
        call.out = out;
        EXPECT_TRUE(is_right(call));
      }
    }
  }
}

// The threads of the host share one such matrix, and the teams of a GPU wait for each other's
// tiles.
TEST_P(Cholesky, OneLargeMatrixHasItsKnownFactorAndInverse) {
  const int n = simulated ? 230 : 700;
  const auto a =
      mapped<double>(counting<int>(0, 1, n, n), [n](int k) { return 1 + std::min(k / n, k % n); });
  const auto ones_below =
      mapped<double>(counting<int>(0, 1, n, n), [n](int k) { return k / n >= k % n; });
  const auto differences = mapped<double>(counting<int>(0, 1, n, n), [n](int k) {
    const int distance = std::abs(k / n - k % n);
    return k + 1 == n * n ? 1 : distance == 0 ? 2 : distance == 1 ? -1 : 0;
  });
  EXPECT_TRUE(same(outcome<double>({Op::factor, a}).result, ones_below));
  EXPECT_TRUE(same(outcome<double>({Op::invert, a}).result, differences));

  const auto identity =
      mapped<double>(counting<int>(0, 1, n, n), [n](int k) { return k / n == k % n; });
  EXPECT_TRUE(same(outcome<double>({Op::solve, a, a}).result, identity));
}

// Each product is below half a unit in the last place of the diagonal, but together they count.
TEST_P(Cholesky, SmallProductsAreNotLostBesideALargeDiagonal) {
  constexpr int n = 288;
  constexpr float small = 0x1p-13F;
  for (const auto& [batch, layout] :
       {std::pair(1, Layout::right), {uses_gpu_kernels() ? 1 : 32, Layout::left}}) {
    const auto a = mapped<float>(counting<int>(0, batch, n, n), [](int k) {
      return k / n % n == k % n ? 1 : k / n % n == n - 1 ? small : 0;
    });
    const double squares = (n - 1) * 0x1p-26;
    EXPECT_NEAR(outcome<float>({Op::factor, a, {}, {}, layout}).result(0, n - 1, n - 1),
                std::sqrt(1 - squares), squares / 6);
  }
}

TEST_P(Cholesky, AStrideOfZeroSharesOneMatrix) {
  constexpr int batch = 100;
  for (const int n : {3, 20, 129}) {
    const auto factor =
        mapped<double>(counting<int>(0, n, n), [n](int k) { return k % (n + 1) == 0 ? 2 : 1; });
    with_space([&]<class Space>(const Space& exec) {
      const auto one = place(exec, factor);
      const Kokkos::View<double***, Kokkos::LayoutStride, typename Space::memory_space> shared(
          one.view().data(), Kokkos::LayoutStride(batch, 0, n, n, n, 1));
      const auto result = place(exec, dirty<double>(batch));
      const auto info = place(exec, dirty<int>(batch));
      cholesky_log_determinant(exec, shared, result.view(), info.view(), {.factored = true});
      EXPECT_TRUE(within(result.read(), std::vector(batch, n * std::log(4.0)),
                         [](std::size_t) { return 1e-13; }));
      EXPECT_EQ(values(info.read()), std::vector<int>(batch));
    });
  }
}

TEST_P(Cholesky, AnEmptyBatchIsNoWork) {
  for (const Op op : all_ops) {
    EXPECT_TRUE(outcome<float>({op, zeros<float>(0, 5, 5), zeros<float>(0, 5, 1)}).info.empty());
  }
}

TEST_P(Cholesky, RealCovariancesGiveTheirExactInverses) {
  KARYON_NEEDS_DATA();
  for (const std::string name : {"cholesky/satellite6", "cholesky/atom3"}) {
    const auto a = real_data<double, 3>(name + "_a");
    for (const Layout layout : all_layouts) {
      EXPECT_TRUE(is_inverse(inverse_of(a, layout), a, real_data<double, 3>(name + "_inv")))
          << name;
    }
  }
  const auto atoms = converted<float>(real_data<double, 3>("cholesky/atom3_a"));
  EXPECT_TRUE(is_inverse(inverse_of(atoms), atoms, real_data<double, 3>("cholesky/atom3_inv")));
}

}  // namespace
}  // namespace karyon::test
