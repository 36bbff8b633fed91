// The few distinct matrices of a Cholesky workload, and their right answers.
#pragma once

#include <karyon/reference/cholesky.hpp>

#include <algorithm>

#include "cholesky/shape.hpp"
#include "common/arrays.hpp"

namespace karyon::check {

/// The error of entry (i, j) of an inverse x is relative to sqrt(x_ii x_jj), and that of another
/// result to the largest of its matrix. What a call must not write is 0, or in place what it was.
template <class T>
class CholeskyPatterns : CholeskyShape {
  static constexpr int parts = std::is_floating_point_v<T> ? 1 : 2;
  using Wide = std::conditional_t<parts == 1, double, std::complex<double>>;
  using enum CholeskyTask;

 public:
  Index distinct;
  Pattern<T> matrices;
  Pattern<T> sides;
  Pattern<int> sizes;
  Answers<double> answers;

  explicit CholeskyPatterns(const CholeskyShape& shape)
      : CholeskyShape(shape),
        distinct(std::min<Index>(batch, n <= 10                    ? 4099
                                        : n <= 32                  ? 521
                                        : stored == Stored::ragged ? 17
                                        : n <= 128                 ? 13
                                                                   : 1)),
        sizes{{{distinct}}, std::vector<int>(distinct, n)} {
    Random random(2);
    for (Index m = 0; stored == Stored::ragged && m < distinct; ++m)
      sizes.values[m] = 1 + static_cast<int>((2 * m + 1) * n / (2 * distinct));
    std::ranges::shuffle(sizes.values, random);
    matrices = {{{distinct}, {n}, {n}},
                n > most_drawn ? std::vector<T>(distinct * n * n) : draw_matrices(random)};
    const auto numbers = uniform_values(random, distinct * n * side_columns(), -1.0, 1.0);
    sides = {{{distinct}, {n}, {side_columns()}}, {numbers.begin(), numbers.end()}};
    answers = {{{{distinct}, {n}, {result_columns()}}, {}}, {}};
    if (gives_numbers()) answers.axes = {{distinct}, {columns}};
    for (Index m = 0; m < distinct; ++m) add_answer(random, m);
    if (stored == Stored::packed) pack();
  }

 private:
  /// Past this order, the reference loops would take too long to invert.
  static constexpr int most_drawn = 160;

  [[nodiscard]] std::vector<T> draw_matrices(Random& random) const {
    if (parts > 1 || n > 10 || !(inverts() || task == factor))
      return gram_matrices<T>(random, distinct, n, n / 4.0);
    const std::vector<double> values = track_covariances(random, distinct, n);
    return {values.begin(), values.end()};
  }

  static Wide conjugated(Wide z) {
    if constexpr (parts > 1) z = std::conj(z);
    return z;
  }

  /// D + u u^H, whose factor and inverse have formulas. Its entries are short enough to be exact in
  /// float.
  template <class Matrix, class Result>
  void write_rank_one_plus_diagonal(Random& random, const Matrix& a, const Result& x) const {
    const int size = a.extent_int(1);
    std::vector<Wide> u(size);
    std::vector<double> d(size);
    std::vector<double> t{1};
    const auto short_number = [&] {
      return std::uniform_int_distribution(-63, 63)(random) / 1024.0;
    };
    for (int i = 0; i < size; ++i) {
      u[i] = short_number();
      if constexpr (parts > 1) u[i].imag(short_number());
      d[i] = 1 + 8 * short_number();
      t.push_back(t.back() + std::norm(u[i]) / d[i]);
    }
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        const Wide outer = u[i] * conjugated(u[j]);
        const int k = std::min(i, j);
        const bool kept = options.triangle == Triangle::lower ? j < i : j > i;
        const Wide l = i == j ? std::sqrt(d[k] * t[k + 1] / t[k])
                       : kept ? outer / std::sqrt(d[k] * t[k] * t[k + 1])
                              : 0;
        a(0, i, j) = static_cast<T>(takes_factors() ? l : outer + (i == j ? d[i] : 0));
        if (task == factor) x(0, i, j) = l;
        if (inverts()) x(0, i, j) = (i == j ? 1 / d[i] : 0) - outer / (d[i] * d[j] * t.back());
      }
    }
  }

  void add_answer(Random& random, Index m) {
    const int size = sizes.values[m];
    const auto leading = [&](const auto& array, Index number, int width) {
      return Kokkos::subview(array, std::pair(number, number + 1), std::pair(0, size),
                             std::pair(0, width));
    };
    const auto a = leading(host_array<T***>(matrices.values, distinct, n, n), m, size);
    const auto b =
        leading(host_array<T***>(sides.values, distinct, n, side_columns()), m, side_columns());
    std::vector<Wide> entries(Index{n} * result_columns());
    std::vector<double> reals(gives_numbers() ? columns : 0);
    std::vector<int> info_values(1);
    const auto info = host_array<int*>(info_values, 1);
    const auto x = leading(host_array<Wide***>(entries, 1, n, result_columns()), 0,
                           gives_matrices() ? size : result_columns());

    const bool has_formulas = n > most_drawn;
    if (has_formulas) write_rank_one_plus_diagonal(random, a, x);
    if (takes_factors() && !has_formulas) reference::cholesky_factor(a, a, info, options.triangle);
    if (task == downdate) reference::cholesky_update(a, b, info, options);  // or it might fail
    if (rotates() || (in_place() && !has_formulas))
      std::copy_n(a.data(), entries.size(), entries.begin());
    if (inverts() && !has_formulas) reference::cholesky_invert(a, x, info, options);
    if (task == factor && !has_formulas) reference::cholesky_factor(a, x, info, options.triangle);
    if (task == solve) reference::cholesky_solve(a, b, x, info, options);
    if (task == whiten) reference::cholesky_whiten(a, b, x, info, options);
    if (task == multiply) reference::cholesky_multiply(a, b, x, options.triangle);
    if (task == update) reference::cholesky_update(x, b, info, options);
    if (task == downdate) reference::cholesky_downdate(x, b, info, options);
    if (task == log_determinant)
      reference::cholesky_log_determinant(a, host_array<double*>(reals, 1), info, options);
    if (task == chi_square)
      reference::cholesky_chi_square(a, b, host_array<double**>(reals, 1, columns), info, options);

    const std::vector<double> own = gives_numbers() ? reals : exact_parts(entries);
    answers.values.insert(answers.values.end(), own.begin(), own.end());
    const double greatest = std::max(largest_magnitude(own), task == log_determinant ? n : 0.0);
    for (Index k = 0; k < std::ssize(own); ++k) {
      const Index i = k / parts / n;
      const Index j = k / parts % n;
      answers.scale.push_back(inverts() && std::max(i, j) < size
                                  ? std::sqrt(std::abs(x(0, i, i) * x(0, j, j)))
                                  : greatest);
    }
  }

  /// An entry is `width` numbers.
  template <class Number>
  [[nodiscard]] std::vector<Number> triangles(const std::vector<Number>& squares, int width) const {
    std::vector<Number> packed;
    for (Index row = 0; row < distinct * n; ++row) {
      for (Index i = row % n, j = 0; j <= i; ++j) {
        const Index place =
            options.triangle == Triangle::lower ? row * n + j : (row - i + j) * n + i;
        packed.insert(packed.end(), &squares[place * width], &squares[place * width] + width);
      }
    }
    return packed;
  }

  void pack() {
    const std::vector<Repeat> axes{{distinct}, {Index{n} * (n + 1) / 2}};
    matrices = {axes, triangles(matrices.values, 1)};
    if (gives_matrices())
      answers = {{axes, triangles(answers.values, parts)}, triangles(answers.scale, parts)};
  }
};

}  // namespace karyon::check
