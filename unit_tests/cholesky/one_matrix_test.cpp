// The calls on one matrix, inside kernels and on the types that users have.
#ifdef KARYON_TESTS_HAVE_EIGEN
// GCC 12 warns of its own AVX-512 header, which Eigen includes.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <Eigen/Cholesky>
#pragma GCC diagnostic pop
#endif

#include "cholesky/calls.hpp"

namespace karyon::test {
namespace {

constexpr int columns = 2;

/// One operation on each matrix of a batch, through subviews.
template <int N, class View, class Numbers, class Info>
struct EachMatrix {
  Op op;
  CholeskyOptions options;
  View a;
  View b;
  View result;
  Numbers numbers;
  Info info;

  KOKKOS_FUNCTION void operator()(int m) const {
    const auto matrix = Kokkos::subview(a, m, Kokkos::ALL, Kokkos::ALL);
    const auto sides = Kokkos::subview(b, m, Kokkos::ALL, Kokkos::ALL);
    const auto output = Kokkos::subview(result, m, Kokkos::ALL, Kokkos::ALL);
    if (op == Op::factor) info(m) = cholesky::factor<N>(matrix, output, options.triangle);
    if (op == Op::invert) info(m) = cholesky::invert<N>(matrix, output, options);
    if (op == Op::solve) info(m) = cholesky::solve<N, columns>(matrix, sides, output, options);
    if (op == Op::whiten) info(m) = cholesky::whiten<N, columns>(matrix, sides, output, options);
    if (op == Op::multiply) cholesky::multiply<N, columns>(matrix, sides, output, options.triangle);
    if (op == Op::update)
      info(m) = cholesky::update<N>(matrix, Kokkos::subview(sides, Kokkos::ALL, 0), options);
    if (op == Op::downdate)
      info(m) = cholesky::downdate<N>(matrix, Kokkos::subview(sides, Kokkos::ALL, 0), options);
    if (op == Op::log_determinant)
      info(m) = cholesky::log_determinant<N>(matrix, numbers(m, 0, 0), options);
    for (int c = 0; c < columns && op == Op::chi_square; ++c) {
      info(m) = cholesky::chi_square<N>(matrix, Kokkos::subview(sides, Kokkos::ALL, c),
                                        numbers(m, 0, c), options);
    }
  }
};

class OneMatrix : public OnEverySpace {
 protected:
  template <int N, class T>
  static CholeskyOutcome outcome(const CholeskyCall<T>& call) {
    CholeskyOutcome found;
    with_space([&]<class Space>(const Space& exec) {
      const auto a = place(exec, call.a, Layout::left);
      const auto b = place(exec, call.b, Layout::padded);
      const auto& result = call.gives_matrices() ? a : b;
      const auto numbers = place(exec, call.template dirty_result<RealPart<T>>());
      const auto info = place(exec, dirty<int>(call.a.extent(0)));
      using Kernel =
          EachMatrix<N, decltype(a.view()), decltype(numbers.view()), decltype(info.view())>;
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(exec, 0, call.a.extent(0)),
                           Kernel{call.op, call.options, a.view(), b.view(), result.view(),
                                  numbers.view(), info.view()});
      found = {call.gives_numbers() ? as_reals(numbers.read()) : as_reals(result.read()),
               values(info.read())};
    });
    return found;
  }

  template <int N, class T>
  static void expect_each_call_right() {
    Random random(N);
    for (const Op op : all_ops) {
      for (const CholeskyOptions options : {CholeskyOptions{Triangle::lower, false},
                                            {Triangle::upper, false},
                                            {Triangle::lower, op != Op::factor},
                                            {Triangle::upper, op != Op::factor}}) {
        CholeskyCall<T> call = random_call<T>(random, op, 5, N, options);
        if (!call.updates()) call.b = random_sides<T>(random, 5, N, columns);
        call.out = {};
        EXPECT_TRUE(matches_reference(call, outcome<N>(call)));
      }
    }
  }
};

KARYON_ON_EVERY_SPACE(OneMatrix);

TEST_P(OneMatrix, SubviewsMatchTheReferenceInPlace) {
  expect_each_call_right<1, double>();
  expect_each_call_right<5, float>();
  expect_each_call_right<3, Kokkos::complex<double>>();
}

TEST(OneMatrixOnTheHost, LocalArrays) {
  const double a[3][3] = {{4, NAN, NAN}, {12, 37, NAN}, {-16, -43, 98}};
  double l[3][3];
  EXPECT_EQ(cholesky::factor<3>(a, l), 0);
  EXPECT_TRUE(same(Array<double, 1>(l[0], 9), std::vector{2, 0, 0, 6, 1, 0, -8, 5, 3}));

  double x[3] = {0, 6, 39};
  EXPECT_EQ(cholesky::solve<3>(l, x, x, {.factored = true}), 0);
  for (const double entry : x) EXPECT_NEAR(entry, 1, 1e-14);
}

/// Entries (i, j) and (j, i) are one cell.
struct Symmetric {
  mutable double cells[3];

  KOKKOS_FUNCTION double& operator()(int i, int j) const { return cells[i + j]; }
};

TEST(OneMatrixOnTheHost, AFactorSurvivesInSymmetricStorage) {
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    Symmetric a{{4, 2, 5}};
    EXPECT_EQ(cholesky::factor<2>(a, a, triangle), 0);
    EXPECT_EQ(std::to_array(a.cells), (std::array{2.0, 1.0, 2.0}));
    double chi_square = 0;
    const double r[2] = {1, 1};
    EXPECT_EQ(cholesky::chi_square<2>(a, r, chi_square, {triangle, true}), 0);
    EXPECT_EQ(chi_square, 0.3125);
  }
}

TEST(OneMatrixOnTheHost, APivotWithinRoundingOfZeroFailsUnlessTheToleranceIs0) {
  const double a[2][2] = {{1, 1}, {1, 1 + 0x1p-52}};
  double l[2][2];
  EXPECT_EQ(cholesky::factor<2>(a, l), 2);
  EXPECT_EQ(cholesky::factor<2>(a, l, {.tolerance = 0}), 0);
  EXPECT_EQ(l[1][1], 0x1p-26);
}

struct SmallerIndex {
  KOKKOS_FUNCTION double operator()(int i, int j) const { return 1 + (i < j ? i : j); }
};

TEST(OneMatrixOnTheHost, AMatrixThatIsAFormula) {
  double log_determinant = 1;
  EXPECT_EQ(cholesky::log_determinant<20>(SmallerIndex{}, log_determinant), 0);
  EXPECT_EQ(log_determinant, 0);
}

#ifdef KARYON_TESTS_HAVE_EIGEN
TEST(OneMatrixOnTheHost, EigenMatricesAndMaps) {
  using Matrix = Eigen::Matrix<std::complex<double>, 3, 3>;
  Random random(1);
  const auto entries = check::gram_matrices<std::complex<double>>(random, 1, 3, 1);
  const Eigen::Map<const Matrix> a(entries.data());
  const Eigen::Vector3cd b(1, {2, -1}, 3);
  const Eigen::LLT<Matrix> by_eigen(a);

  Matrix u;
  EXPECT_EQ(cholesky::factor<3>(a, u, Triangle::upper), 0);
  EXPECT_TRUE(u.isApprox(Matrix(by_eigen.matrixU()), 1e-14));

  std::complex<double> x[3];
  EXPECT_EQ(cholesky::solve<3>(a, b, Eigen::Map<Eigen::Vector3cd>(x)), 0);
  EXPECT_TRUE(Eigen::Map<Eigen::Vector3cd>(x).isApprox(by_eigen.solve(b), 1e-14));
}
#endif

}  // namespace
}  // namespace karyon::test
