// The Kalman update of a batch of five-parameter tracks with one two-dimensional hit each, in one
// kernel. The tracks are simulated around zero, so the mean chi-squares show whether it is right.
#include <karyon/cholesky.hpp>

#include <random>

#include "support/example.hpp"

namespace {

constexpr int parameters = 5;  // x, y, their slopes, and charge over momentum
constexpr int measured = 2;    // a hit gives x and y
constexpr double hit_error = 0.05;

struct Tracks {
  Kokkos::View<double* [parameters]> state;
  Kokkos::View<double* [parameters][parameters]> covariance;
  Kokkos::View<double* [measured]> hit;
};

/// With residual r and its covariance S, the gain is K = C H^T S^-1; then x += K r and C -= K H C.
void update(const Tracks& tracks, const Kokkos::View<double*>& chi_square) {
  Kokkos::parallel_for(
      "kalman_update", chi_square.size(), KOKKOS_LAMBDA(int t) {
        const auto x = Kokkos::subview(tracks.state, t, Kokkos::ALL);
        const auto c = Kokkos::subview(tracks.covariance, t, Kokkos::ALL, Kokkos::ALL);
        double r[measured];
        double s[measured][measured];
        double hc[measured][parameters];
        for (int k = 0; k < measured; ++k) {
          r[k] = tracks.hit(t, k) - x(k);
          for (int j = 0; j < parameters; ++j) hc[k][j] = c(k, j);
          for (int j = 0; j < measured; ++j)
            s[k][j] = hc[k][j] + (j == k ? hit_error * hit_error : 0);
        }

        // A track whose S is not positive definite keeps its state, and gets NaN for chi-square.
        const int info = karyon::cholesky::factor<measured>(s, s);
        karyon::cholesky::chi_square<measured>(s, r, chi_square(t), {.factored = true});
        if (info != 0) return;
        double gain[measured][parameters];  // transposed
        karyon::cholesky::solve<measured, parameters>(s, hc, gain, {.factored = true});

        for (int i = 0; i < parameters; ++i) {
          for (int k = 0; k < measured; ++k) {
            x(i) += gain[k][i] * r[k];
            for (int j = 0; j < parameters; ++j) c(i, j) -= gain[k][i] * hc[k][j];
          }
        }
      });
}

/// Each state is B z for a random B and normal z, so that its covariance is B B^T.
Tracks simulated_tracks(int count) {
  Tracks tracks{decltype(Tracks::state)("state", count),
                decltype(Tracks::covariance)("covariance", count),
                decltype(Tracks::hit)("hit", count)};
  const auto state = Kokkos::create_mirror(tracks.state);
  const auto covariance = Kokkos::create_mirror(tracks.covariance);
  const auto hit = Kokkos::create_mirror(tracks.hit);
  std::mt19937 random(1);
  std::normal_distribution normal;
  for (int t = 0; t < count; ++t) {
    for (int k = 0; k < 2 * parameters; ++k) {
      const double z = normal(random);
      double column[parameters];
      for (double& entry : column) entry = 0.1 * normal(random);
      for (int i = 0; i < parameters; ++i) {
        state(t, i) += column[i] * z;
        for (int j = 0; j < parameters; ++j) covariance(t, i, j) += column[i] * column[j];
      }
    }
    for (int k = 0; k < measured; ++k) hit(t, k) = hit_error * normal(random);
  }
  Kokkos::deep_copy(tracks.state, state);
  Kokkos::deep_copy(tracks.covariance, covariance);
  Kokkos::deep_copy(tracks.hit, hit);
  return tracks;
}

double mean(const Kokkos::View<double*>& values) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
  return std::reduce(host.data(), host.data() + host.size()) / static_cast<double>(host.size());
}

void fit(const example::Arguments& /*none*/) {
  constexpr int count = 100000;
  const Tracks tracks = simulated_tracks(count);
  const Kokkos::View<double*> chi_square("chi_square", count);
  update(tracks, chi_square);
  std::cout << std::fixed << std::setprecision(1)
            << "mean chi-square of a hit: " << mean(chi_square) << " for " << measured
            << " degrees of freedom\n";

  const Kokkos::View<int*> info("info", count);
  karyon::cholesky_chi_square(Kokkos::DefaultExecutionSpace(), tracks.covariance, tracks.state,
                              chi_square, info);
  std::cout << "mean chi-square of an updated track against the truth: " << mean(chi_square)
            << " for " << parameters << " degrees of freedom\n";
}

}  // namespace

int main(int argc, char** argv) { return example::run(argc, argv, "", 0, 0, fit); }
