#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <algorithm>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// Track covariances, inverted in place. The error of entry (i, j) is relative to sqrt(x_ii x_jj).
class CholeskyWorkload : public Workload {
 public:
  CholeskyWorkload(Index count, int order, bool soa)
      : batch(count),
        n(order),
        arrangement{Index{order} * order, soa},
        matrices(make_buffer<double>(count * order * order)),
        info(make_buffer<int>(count)) {
    constexpr int distinct = 4099;
    Random random(2);
    pattern = track_covariances(random, distinct, n);
    answers.value.resize(pattern.size());
    std::vector<int> reference_info(distinct);
    const auto inverse = host_array<double***>(answers.value, distinct, n, n);
    reference::cholesky_invert(host_array<double***>(pattern, distinct, n, n), inverse,
                               host_array<int*>(reference_info, distinct));
    for (int b = 0; b < distinct; ++b) {
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j)
          answers.scale.push_back(std::sqrt(inverse(b, i, i) * inverse(b, j, j)));
      }
    }

    tolerance = 1e-14;
    items = static_cast<double>(batch);
    item_name = "matrices";
    cost.bytes = items * ((n * (n + 1) / 2.0 + n * n) * sizeof(double) + sizeof(int));
    cost.multiply_adds = items * n * n * n / 2;
  }

  void reset() override {
    repeat(pattern, matrices, arrangement);
    repeat({-1}, info);
  }

  /// Repeated runs go back and forth between the matrices and their inverses.
  void run() override {
    const auto invert = [&](const auto& a) {
      cholesky_invert(Kokkos::DefaultExecutionSpace(), a, a, info);
    };
    if (arrangement.interleaved) {
      invert(array<double***, Kokkos::LayoutLeft>(matrices, batch, n, n));
    } else {
      invert(array<double***>(matrices, batch, n, n));
    }
  }

  [[nodiscard]] double error() const override {
    return std::max(largest_error(matrices, answers, arrangement),
                    largest_error(info, Answers::exact({0})));
  }

  Index batch;
  int n;
  Arrangement arrangement;
  Buffer<double> matrices;
  Buffer<int> info;
  Answers answers;
  std::vector<double> pattern;
};

}  // namespace karyon::check
