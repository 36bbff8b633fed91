// The likelihoods of many local Gaussian processes, each with its own number of observations. The
// data are drawn with one length scale, which the likelihood should then pick from among several.
#include <karyon/cholesky.hpp>

#include <Kokkos_Random.hpp>
#include <numbers>

#include "support/example.hpp"

namespace {

constexpr int processes = 200;
constexpr int most = 80;  // observations of one
constexpr double true_length = 0.2;
constexpr double noise_variance = 0.01;

using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;
using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;

/// Only the lower triangle of each leading square counts.
void fill_covariances(const Matrices& covariances, const Kokkos::View<int*>& sizes,
                      const Vectors& x, double length) {
  Kokkos::parallel_for(
      "covariances", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {processes, most}),
      KOKKOS_LAMBDA(int p, int i) {
        for (int j = 0; j <= i && i < sizes(p); ++j) {
          const double distance = (x(p, i) - x(p, j)) / length;
          covariances(p, i, j) =
              Kokkos::exp(-distance * distance / 2) + (i == j ? noise_variance : 0);
        }
      });
}

/// The sum over all processes of -(y^T K^-1 y + ln det K + n ln 2 pi) / 2. One that fails makes it
/// NaN.
double log_likelihood(const Matrices& factors, const Kokkos::View<int*>& sizes, const Vectors& y,
                      const Kokkos::View<int*>& info) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*> chi_square("chi_square", processes);
  const Kokkos::View<double*> log_determinant("log_determinant", processes);
  const karyon::Ragged l{factors, sizes};
  karyon::cholesky_chi_square(exec, l, y, chi_square, info, {.factored = true});
  karyon::cholesky_log_determinant(exec, l, log_determinant, info, {.factored = true});
  const double per_observation = std::log(2 * std::numbers::pi);
  double total = 0;
  Kokkos::parallel_reduce(
      "likelihood", processes,
      KOKKOS_LAMBDA(int p, double& sum) {
        sum -= (chi_square(p) + log_determinant(p) + sizes(p) * per_observation) / 2;
      },
      total);
  return total;
}

void compare_lengths(const example::Arguments& /*none*/) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<int*> sizes("sizes", processes);
  const Vectors x("x", processes, most);
  const Vectors normal("normal", processes, most);
  const Kokkos::Random_XorShift64_Pool<> pool(1);
  Kokkos::parallel_for(
      "draw", processes, KOKKOS_LAMBDA(int p) {
        auto random = pool.get_state();
        sizes(p) = random.rand(5, most + 1);
        for (int i = 0; i < sizes(p); ++i) {
          x(p, i) = random.drand();
          normal(p, i) = random.normal();
        }
        pool.free_state(random);
      });

  const Matrices matrices("matrices", processes, most, most);
  const Kokkos::View<int*> info("info", processes);
  const auto factor_for = [&](double length) {
    fill_covariances(matrices, sizes, x, length);
    karyon::cholesky_factor(exec, karyon::Ragged{matrices, sizes}, matrices, info);
  };
  const Vectors y("y", processes, most);
  factor_for(true_length);
  karyon::cholesky_multiply(exec, karyon::Ragged{matrices, sizes}, normal, y);

  std::pair best(-std::numeric_limits<double>::infinity(), 0.0);
  for (const double length : {0.1, 0.15, 0.2, 0.25, 0.3}) {
    factor_for(length);
    const double found = log_likelihood(matrices, sizes, y, info);
    std::cout << "length " << length << ": log-likelihood " << found << '\n';
    best = std::max(best, {found, length});
  }
  std::cout << "the likeliest length is " << best.second << ", and the true one " << true_length
            << '\n';
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, "", 0, 0, compare_lengths); }
