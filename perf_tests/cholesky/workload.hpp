#pragma once

#include <karyon/cholesky.hpp>

#include "cholesky/answers.hpp"

namespace karyon::check {

/// One Cholesky call on covariances.
template <class T>
class CholeskyWorkload : public Workload, public CholeskyShape {
 public:
  using Shape = CholeskyShape;
  using Real = PartOf<T>;
  using enum CholeskyTask;

  explicit CholeskyWorkload(const Shape& shape)
      : CholeskyShape(shape),
        patterns(shape),
        matrices(matrix_extents(), layout),
        sides({batch, n, side_columns()}, layout),
        results(in_place()
                    ? matrices
                    : Array<T>(gives_matrices() ? matrix_extents()
                                                : std::vector<Index>{batch, n, result_columns()},
                               layout)),
        numbers({batch, gives_numbers() ? columns : 0}, layout),
        info({batch}),
        sizes({stored == Stored::ragged ? batch : 0}) {
    tolerance = 48 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(batch);
    item_name = "matrices";
    cost = {numbers.bytes() + info.bytes() + sizes.bytes(), 0, std::is_same_v<Real, float>};
    const double share = 1.0 / static_cast<double>(patterns.distinct);
    // What a ragged matrix does not use is loaded anyway, where it shares lines with what others
    // do.
    const bool loads_all =
        layout == Layout::left || layout == Layout::first_fastest || n * sizeof(T) <= 64;
    for (const int own_size : patterns.sizes.values) {
      const double size = loads_all ? n : own_size;
      const double rows = size / n;
      const double triangle = rows * (size + 1) / (stored == Stored::packed ? n + 1 : 2 * n);
      const double written = !gives_matrices()                       ? rows
                             : rotates() || stored == Stored::packed ? triangle
                                                                     : rows * rows;
      cost.bytes +=
          share * (matrices.bytes() * triangle + sides.bytes() * rows + results.bytes() * written);
      cost.multiply_adds +=
          share * items * (std::is_floating_point_v<T> ? 1 : 4) * multiply_adds(own_size);
    }
  }

  void reset() override {
    results.spoil();
    if (stored == Stored::ragged) results.fill({{}, {T{}}});
    numbers.spoil();
    info.fill({{}, {task == multiply ? 0 : 77}});
    matrices.fill(patterns.matrices);
    sides.fill(patterns.sides);
    sizes.fill(patterns.sizes);
    is_downdated_ = false;
  }

  /// In place, repeated runs go back and forth between the matrices and their inverses, and between
  /// a downdate and its update.
  void run() override {
    if (stored == Stored::packed)
      return call(Packed{matrices.template view<T**>()}, Packed{results.template view<T**>()});
    const auto a = matrices.template view<T***>();
    const auto x = results.template view<T***>();
    if (stored == Stored::ragged) return call(Ragged{a, sizes.view<int*>()}, x);
    call(a, x);
  }

  [[nodiscard]] double error() const override {
    return std::max(
        gives_numbers() ? numbers.error(patterns.answers) : results.error(patterns.answers),
        info.error({{{}, {0}}}));
  }

  CholeskyPatterns<T> patterns;
  Array<T> matrices;
  Array<T> sides;
  Array<T> results;
  Array<Real> numbers;
  Array<int> info;
  Array<int> sizes;

 private:
  [[nodiscard]] std::vector<Index> matrix_extents() const {
    if (stored == Stored::packed) return {batch, Index{n} * (n + 1) / 2};
    return {batch, n, n};
  }

  template <class Matrices, class Results>
  void call(const Matrices& a, const Results& result) {
    const Kokkos::DefaultExecutionSpace exec;
    const auto b = sides.template view<T***>();
    const auto x = (gives_matrices() ? sides : results).template view<T***>();
    const auto status = info.view<int*>();
    if (inverts()) cholesky_invert(exec, a, result, status, options);
    if (task == factor) cholesky_factor(exec, a, result, status, options.triangle);
    if (task == solve) cholesky_solve(exec, a, b, x, status, options);
    if (task == whiten) cholesky_whiten(exec, a, b, x, status, options);
    if (task == multiply) cholesky_multiply(exec, a, b, x, options.triangle);
    if (task == update || (task == downdate && is_downdated_)) {
      cholesky_update(exec, a, sides.template view<T**>(), status, options);
    } else if (task == downdate) {
      cholesky_downdate(exec, a, sides.template view<T**>(), status, options);
    }
    is_downdated_ = !is_downdated_;
    if (task == log_determinant)
      cholesky_log_determinant(exec, a, numbers.template view<Real*>(), status, options);
    if (task == chi_square)
      cholesky_chi_square(exec, a, b, numbers.template view<Real**>(), status, options);
  }

  bool is_downdated_ = false;
};

}  // namespace karyon::check
