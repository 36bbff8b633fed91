// Residuals beside LAPACK's on the same matrices. They are taken after scaling each matrix to a
// unit diagonal, so that no large row hides the error of a small one.
#include "cholesky/calls.hpp"
#include "support/data.hpp"

// Each routine ends with the hidden length of its character argument.
extern "C" {
using Potrf = void(const char*, const int*, void*, const int*, int*, std::size_t);
using Potrs = void(const char*, const int*, const int*, const void*, const int*, void*, const int*,
                   int*, std::size_t);
Potrf spotrf_, dpotrf_, zpotrf_, spotri_, dpotri_, zpotri_;
Potrs spotrs_, dpotrs_, zpotrs_;
}

namespace karyon::test {
namespace {

using Z = Kokkos::complex<double>;
using LongComplex = std::complex<long double>;

LongComplex wide(Z z) { return {z.real(), z.imag()}; }

template <class T>
T conjugated(T z) {
  if constexpr (std::is_same_v<T, Z>) z.imag(-z.imag());
  return z;
}

/// LAPACK sees each matrix transposed, so that its upper triangle is our lower one, and conjugated.
template <class T>
Array<double, 3> by_lapack(const CholeskyCall<T>& call) {
  constexpr int type = std::is_same_v<T, float> ? 0 : std::is_same_v<T, double> ? 1 : 2;
  const int n = call.a.extent_int(1);
  const int one = 1;
  const auto a = converted<T>(call.a);
  const auto x = mapped<T>(call.b, conjugated<T>);
  for (std::size_t m = 0; m < a.extent(0); ++m) {
    int info = 0;
    std::array{spotrf_, dpotrf_, zpotrf_}[type]("U", &n, &a(m, 0, 0), &n, &info, 1);
    EXPECT_EQ(info, 0);
    if (call.op == Op::invert)
      std::array{spotri_, dpotri_, zpotri_}[type]("U", &n, &a(m, 0, 0), &n, &info, 1);
    if (call.op == Op::solve)
      std::array{spotrs_, dpotrs_, zpotrs_}[type]("U", &n, &one, &a(m, 0, 0), &n, &x(m, 0, 0), &n,
                                                  &info, 1);
  }
  return as_reals(call.op == Op::solve ? mapped<T>(x, conjugated<T>) : a);
}

/// The largest entry of A - L L^H, or of A X - I or A x - b relative to the largest of X or x, over
/// the batch. Only the lower triangle of a factor or an inverse counts.
template <class T>
long double residual(const CholeskyCall<T>& call, const Array<double, 3>& result) {
  const int n = call.a.extent_int(1);
  long double worst = 0;
  for (std::size_t m = 0; m < call.a.extent(0); ++m) {
    const auto a = [&](int i, int j) { return wide(call.a(m, i, j)); };
    const auto root = [&](int i) { return std::sqrt(a(i, i).real()); };
    const auto stored = [&](int i, int j) {
      return std::is_same_v<T, Z> ? LongComplex(result(m, i, 2 * j), result(m, i, 2 * j + 1))
                                  : LongComplex(result(m, i, j));
    };
    const auto x = [&](int i, int j) { return j <= i ? stored(i, j) : std::conj(stored(j, i)); };
    long double error = 0;
    long double size = 1;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < (call.op == Op::solve ? 1 : call.op == Op::factor ? i + 1 : n); ++j) {
        if (call.op == Op::factor) {
          LongComplex sum = -a(i, j);
          for (int k = 0; k <= j; ++k) sum += x(i, k) * std::conj(x(j, k));
          error = std::max(error, std::abs(sum) / (root(i) * root(j)));
          continue;
        }
        const long double column_scale = call.op == Op::solve ? 1 : root(j);
        LongComplex sum =
            call.op == Op::solve ? -wide(call.b(m, i, 0)) : LongComplex(i == j ? -1 : 0);
        for (int k = 0; k < n; ++k) sum += a(i, k) * x(k, j);
        error = std::max(error, std::abs(sum) * column_scale / root(i));
        size = std::max(size, std::abs(x(i, j)) * column_scale * root(i));
      }
    }
    worst = std::max(worst, error / size);
  }
  return worst;
}

class CholeskyBesideLapack : public CholeskySuite {
 protected:
  template <class T>
  static void expect_small_multiple(Random& random, const Array<T, 3>& a) {
    const auto b = random_sides<T>(random, a.extent_int(0), a.extent_int(1), 1);
    for (const Op op : {Op::factor, Op::invert, Op::solve}) {
      const CholeskyCall<T> call{op, a, b};
      const CholeskyOutcome found = outcome(call);
      EXPECT_EQ(found.info, std::vector<int>(a.extent(0)));
      EXPECT_TRUE(std::all_of(found.result.data(), found.result.data() + found.result.size(),
                              [](double x) { return std::isfinite(x); }));
      const long double ratio = residual(call, found.result) / residual(call, by_lapack(call));
      EXPECT_LE(ratio, 4) << "call " << static_cast<int>(op) << " of order " << a.extent(1)
                          << " on " << sizeof(T) << " bytes";
    }
  }

  /// Eigenvalues that fall off evenly, from about 1 to `least`.
  template <class T, class Source>
  static void expect_small_multiple(Random& random, int n, double least) {
    const int batch = std::clamp(8192 / (n * n), 4, 200);
    const auto entries =
        check::gram_matrices<Source>(random, batch, n, least, std::pow(least, 0.5 / n));
    expect_small_multiple<T>(random, array_of<T>(entries, batch, n, n));
  }
};

KARYON_ON_EVERY_SPACE(CholeskyBesideLapack);

TEST_P(CholeskyBesideLapack, RandomMatrices) {
  Random random(1);
  for (const int n : {2, 5, 10, 16, 32, 70}) {
    expect_small_multiple<float, double>(random, n, 1e-4);
    expect_small_multiple<double, double>(random, n, 1);
    expect_small_multiple<double, double>(random, n, 1e-12);
    expect_small_multiple<Z, std::complex<double>>(random, n, 1e-12);
  }
}

// On these, an inverse by Gauss-Jordan elimination leaves thousands of times LAPACK's residual.
TEST_P(CholeskyBesideLapack, GaussianProcessCovariances) {
  Random random(3);
  for (const int n : {6, 10, 16, 32, 50, 100, 230}) {
    const int batch = n <= 50 ? 40 : n == 100 ? 5 : 1;
    const auto a = zeros<double>(batch, n, n);
    for (int m = 0; m < batch; ++m) {
      auto x = check::uniform_values(random, n, 0.0, n / 3.0);
      std::sort(x.begin(), x.end());
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j)
          a(m, i, j) = std::exp(-std::pow(x[i] - x[j], 2) / 4) + (i == j ? 1e-12 : 0);
      }
    }
    expect_small_multiple<double>(random, a);
  }
}

TEST_P(CholeskyBesideLapack, RealCovariances) {
  KARYON_NEEDS_DATA();
  Random random(2);
  const auto satellites = real_data<double, 3>("cholesky/satellite6_a");
  const auto atoms = real_data<double, 3>("cholesky/atom3_a");
  expect_small_multiple<double>(random, satellites);
  expect_small_multiple<double>(random, atoms);
  expect_small_multiple<float>(random, converted<float>(atoms));

  // The two objects of a conjunction as one matrix, which takes the kernels for larger orders.
  const auto pairs = zeros<double>(satellites.extent(0) / 2, 12, 12);
  for (std::size_t k = 0; k < satellites.size(); ++k) {
    const std::size_t object = k / 36 % 2;
    pairs(k / 72, 2 * (k / 6 % 6) + object, 2 * (k % 6) + object) = satellites.data()[k];
  }
  expect_small_multiple<double>(random, pairs);
}

}  // namespace
}  // namespace karyon::test
