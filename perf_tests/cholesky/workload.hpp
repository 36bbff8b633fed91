#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <algorithm>

#include "cholesky/shape.hpp"
#include "common/arrays.hpp"

namespace karyon::check {

/// One Cholesky call on covariances. The error of entry (i, j) of an inverse x is relative to
/// sqrt(x_ii x_jj), and that of another result to the largest of its matrix.
template <class T>
class CholeskyWorkload : public Workload, public CholeskyShape {
 public:
  using Shape = CholeskyShape;
  using Real = PartOf<T>;
  using enum CholeskyTask;

  explicit CholeskyWorkload(const Shape& shape)
      : CholeskyShape(shape),
        matrices({batch, n, n}, layout),
        sides({batch, n, side_columns()}, layout),
        results(task == invert_in_place ? matrices
                                        : Array<T>({batch, n, result_columns()}, layout)),
        numbers({batch, result_columns() > 0 ? 0 : columns}, layout),
        info({batch}),
        distinct_(static_cast<int>(std::min<Index>(batch, n <= 10    ? 4099
                                                          : n <= 32  ? 521
                                                          : n <= 128 ? 13
                                                                     : 1))) {
    Random random(2);
    pattern_ = parts == 1 && n <= 10 && gives_matrices()
                   ? rounded(track_covariances(random, distinct_, n))
                   : gram_matrices<T>(random, distinct_, n, n / 4.0);
    side_pattern_ =
        rounded(uniform_values(random, Index{distinct_} * n * side_columns(), -1.0, 1.0));
    find_answers();

    tolerance = 48 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(batch);
    item_name = "matrices";
    cost = {matrices.bytes() * (n + 1) / (2 * n) + sides.bytes() + results.bytes() +
                numbers.bytes() + info.bytes(),
            items * parts * parts * multiply_adds(), std::is_same_v<Real, float>};
  }

  void reset() override {
    results.spoil();
    numbers.spoil();
    info.spoil();
    matrices.fill({{{distinct_}, {n}, {n}}, pattern_});
    sides.fill({{{distinct_}, {n}, {side_columns()}}, side_pattern_});
  }

  /// In place, repeated runs go back and forth between the matrices and their inverses.
  void run() override {
    const Kokkos::DefaultExecutionSpace exec;
    const auto a = matrices.template view<T***>();
    const auto b = sides.template view<T***>();
    const auto x = results.template view<T***>();
    const auto status = info.view<int*>();
    if (inverts()) cholesky_invert(exec, a, x, status, options);
    if (task == factor) cholesky_factor(exec, a, x, status, options.triangle);
    if (task == solve) cholesky_solve(exec, a, b, x, status, options);
    if (task == log_determinant)
      cholesky_log_determinant(exec, a, numbers.template view<Real*>(), status, options);
    if (task == chi_square)
      cholesky_chi_square(exec, a, b, numbers.template view<Real**>(), status, options);
  }

  [[nodiscard]] double error() const override {
    return std::max(result_columns() > 0 ? results.error(answers) : numbers.error(answers),
                    info.error({{{}, {0}}}));
  }

  Array<T> matrices;
  Array<T> sides;
  Array<T> results;
  Array<Real> numbers;
  Array<int> info;
  Answers<double> answers;

 private:
  static constexpr int parts = std::is_floating_point_v<T> ? 1 : 2;
  using Wide = std::conditional_t<parts == 1, double, std::complex<double>>;

  [[nodiscard]] int result_columns() const {
    return gives_matrices() ? n : task == solve ? columns : 0;
  }

  static std::vector<T> rounded(const std::vector<double>& values) {
    return {values.begin(), values.end()};
  }

  void find_answers() {
    std::vector<int> info_values(distinct_);
    std::vector<Wide> entries(Index{distinct_} * n * result_columns());
    std::vector<double> reals(result_columns() > 0 ? 0 : distinct_ * columns);
    const auto a = host_array<T***>(pattern_, distinct_, n, n);
    const auto b = host_array<T***>(side_pattern_, distinct_, n, side_columns());
    const auto x = host_array<Wide***>(entries, distinct_, n, result_columns());
    const auto status = host_array<int*>(info_values, distinct_);
    if (options.factored) reference::cholesky_factor(a, a, status, options.triangle);
    if (inverts()) reference::cholesky_invert(a, x, status, options);
    if (task == factor) reference::cholesky_factor(a, x, status, options.triangle);
    if (task == solve) reference::cholesky_solve(a, b, x, status, options);
    if (task == log_determinant)
      reference::cholesky_log_determinant(a, host_array<double*>(reals, distinct_), status,
                                          options);
    if (task == chi_square)
      reference::cholesky_chi_square(a, b, host_array<double**>(reals, distinct_, columns), status,
                                     options);

    answers = {{{{distinct_}, {columns}}, reals}, {}};
    if (reals.empty())
      answers = {{{{distinct_}, {n}, {result_columns()}}, exact_parts(entries)}, {}};
    const Index size = std::ssize(answers.values) / distinct_;
    for (int m = 0; m < distinct_; ++m) {
      const auto first = answers.values.begin() + m * size;
      const double greatest =
          std::max(largest_magnitude({first, first + size}), task == log_determinant ? n : 0.0);
      for (Index k = 0; k < size; ++k) {
        const Index i = k / parts / n;
        const Index j = k / parts % n;
        answers.scale.push_back(inverts() ? std::sqrt(std::abs(x(m, i, i) * x(m, j, j)))
                                          : greatest);
      }
    }
  }

  int distinct_;
  std::vector<T> pattern_;
  std::vector<T> side_pattern_;
};

}  // namespace karyon::check
