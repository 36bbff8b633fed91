#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <algorithm>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

enum class CholeskyTask { invert_in_place, invert, factor, solve, log_determinant, chi_square };

struct CholeskyShape {
  Index batch;
  int n;
  bool soa;
  CholeskyTask task = CholeskyTask::invert_in_place;
  int columns = 1;
  CholeskyOptions options = {};
};

/// One Cholesky call on covariances. The error of entry (i, j) of an inverse x is relative to
/// sqrt(x_ii x_jj), and that of another result to the largest of its matrix. Buffers hold real
/// numbers, so a complex T takes AOS only.
template <class T>
class CholeskyWorkload : public Workload, public CholeskyShape {
 public:
  using Real = decltype(std::abs(T{}));
  using enum CholeskyTask;

  explicit CholeskyWorkload(CholeskyShape shape)
      : CholeskyShape(shape),
        distinct_(n <= 10   ? 4099
                  : n <= 32 ? 521
                            : 13),
        side_size_(task == solve || task == chi_square ? n * columns : 0),
        result_size_(task == solve                                   ? side_size_
                     : task == chi_square || task == log_determinant ? columns
                                                                     : n * n),
        matrices(make_buffer<Real>(batch * n * n * parts)),
        sides(make_buffer<Real>(batch * side_size_ * parts)),
        results(task == invert_in_place ? matrices
                                        : make_buffer<Real>(batch * result_size_ * parts)),
        info(make_buffer<int>(batch)) {
    Random random(2);
    pattern_ = parts == 1 && n <= 10 ? rounded(track_covariances(random, distinct_, n))
                                     : gram_matrices<T>(random, distinct_, n, n / 4.0);
    side_pattern_ = rounded(uniform_values(random, distinct_ * side_size_, -1.0, 1.0));
    find_answers();

    tolerance = 48 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(batch);
    item_name = "matrices";
    cost.bytes =
        items * ((n * (n + 1) / 2.0 + side_size_ + result_size_) * sizeof(T) + sizeof(int));
    cost.multiply_adds = items * parts * parts * n * (n * n / (inverts() ? 2.0 : 6.0) + side_size_);
    cost.in_float = sizeof(Real) == sizeof(float);
  }

  void reset() override {
    repeat({std::numeric_limits<Real>::quiet_NaN()}, results);
    repeat(reals<Real>(pattern_), matrices, arrangement(n, n));
    if (side_size_ > 0) repeat(reals<Real>(side_pattern_), sides, arrangement(n, columns));
    repeat({-1}, info);
  }

  /// In place, repeated runs go back and forth between the matrices and their inverses.
  void run() override {
    const Kokkos::DefaultExecutionSpace exec;
    const auto a = view<T>(matrices, n, n);
    const auto b = view<T>(sides, n, columns);
    const auto numbers =
        Kokkos::subview(view<Real>(results, 1, columns), Kokkos::ALL, 0, Kokkos::ALL);
    switch (task) {
      case factor:
        return cholesky_factor(exec, a, view<T>(results, n, n), info, options.triangle);
      case solve:
        return cholesky_solve(exec, a, b, view<T>(results, n, columns), info, options);
      case log_determinant:
        return cholesky_log_determinant(exec, a, Kokkos::subview(numbers, Kokkos::ALL, 0), info,
                                        options);
      case chi_square:
        return cholesky_chi_square(exec, a, b, numbers, info, options);
      default:
        return cholesky_invert(exec, a, view<T>(results, n, n), info, options);
    }
  }

  [[nodiscard]] double error() const override {
    return std::max(error_of(results), largest_error(info, Answers::exact({0})));
  }

  [[nodiscard]] double error_of(const Buffer<Real>& found) const {
    return largest_error(found, answers, arrangement(result_size_, 1));
  }

  /// A buffer as (batch, rows, width). Within an item, SOA keeps C order too.
  template <class Element>
  [[nodiscard]] auto view(const Buffer<Real>& buffer, int rows, int width) const {
    const Index step = soa ? batch : 1;
    return Kokkos::View<Element***, Kokkos::LayoutStride>(
        reinterpret_cast<Element*>(buffer.data()),
        Kokkos::LayoutStride(batch, soa ? 1 : rows * width, rows, width * step, width, step));
  }

 private:
  static constexpr int parts = std::is_floating_point_v<T> ? 1 : 2;
  using Wide = std::conditional_t<parts == 1, double, std::complex<double>>;

  [[nodiscard]] bool inverts() const { return task == invert || task == invert_in_place; }
  [[nodiscard]] Arrangement arrangement(int rows, int width) const {
    return {Index{rows} * width * parts, soa};
  }

  static std::vector<T> rounded(const std::vector<double>& values) {
    return {values.begin(), values.end()};
  }

  template <class To, class From>
  static std::vector<To> reals(const std::vector<From>& values) {
    const auto* first = reinterpret_cast<const decltype(std::abs(From{}))*>(values.data());
    return {first, first + values.size() * parts};
  }

  void find_answers() {
    std::vector<int> info_values(distinct_);
    std::vector<Wide> values(distinct_ * result_size_);
    const auto a = host_array<T***>(pattern_, distinct_, n, n);
    const auto b = host_array<T***>(side_pattern_, distinct_, n, columns);
    const auto x = host_array<Wide***>(values, distinct_, n, task == solve ? columns : n);
    const auto status = host_array<int*>(info_values, distinct_);
    if (options.factored) reference::cholesky_factor(a, a, status, options.triangle);
    if (inverts()) reference::cholesky_invert(a, x, status, options);
    if (task == factor) reference::cholesky_factor(a, x, status, options.triangle);
    if (task == solve) reference::cholesky_solve(a, b, x, status, options);
    if (task == log_determinant) {
      reference::cholesky_log_determinant(a, host_array<Wide*>(values, distinct_), status, options);
    }
    if (task == chi_square) {
      reference::cholesky_chi_square(a, b, host_array<Wide**>(values, distinct_, columns), status,
                                     options);
    }

    answers.value = reals<double>(values);
    for (int m = 0; m < distinct_; ++m) {
      double greatest = task == log_determinant ? n : 0;
      for (int k = 0; k < result_size_; ++k)
        greatest = std::max(greatest, std::abs(values[m * result_size_ + k]));
      for (int k = 0; k < result_size_; ++k) {
        const double scale =
            inverts() ? std::sqrt(std::abs(x(m, k / n, k / n) * x(m, k % n, k % n))) : greatest;
        answers.scale.insert(answers.scale.end(), parts, scale);
      }
    }
  }

  int distinct_;
  int side_size_;
  int result_size_;
  std::vector<T> pattern_;
  std::vector<T> side_pattern_;

 public:
  Buffer<Real> matrices;
  Buffer<Real> sides;
  Buffer<Real> results;
  Buffer<int> info;
  Answers answers;
};

}  // namespace karyon::check
