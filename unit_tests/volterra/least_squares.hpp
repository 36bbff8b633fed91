// Least squares on the whole matrix of regressors, by Gram-Schmidt in long double.
#pragma once

#include <complex>
#include <vector>

namespace karyon::test {

using Column = std::vector<std::complex<long double>>;

struct LeastSquares {
  Column solution;
  double error_db;

  /// The ridge is on the sum of |solution|^2, beside the mean of |error|^2.
  LeastSquares(const std::vector<Column>& regressors, const Column& y, long double ridge) {
    const std::size_t unknowns = regressors.size();
    std::vector<Column> columns = regressors;
    columns.push_back(y);
    for (std::size_t i = 0; i <= unknowns && ridge > 0; ++i) {
      columns[i].resize(y.size() + unknowns);
      if (i < unknowns) columns[i][y.size() + i] = std::sqrt(ridge * y.size());
    }
    std::vector<Column> shares(unknowns, Column(unknowns + 1));
    for (std::size_t i = 0; i < unknowns; ++i) {
      const auto energy = inner(columns[i], columns[i]);
      for (std::size_t j = i + 1; j <= unknowns; ++j)
        subtract(columns[j], shares[i][j] = inner(columns[i], columns[j]) / energy, columns[i]);
    }
    solution.resize(unknowns);
    Column error = y;
    for (std::size_t i = unknowns; i-- > 0;) {
      solution[i] = shares[i][unknowns];
      for (std::size_t j = i + 1; j < unknowns; ++j) solution[i] -= shares[i][j] * solution[j];
      subtract(error, solution[i], regressors[i]);
    }
    error_db =
        static_cast<double>(10 * std::log10(inner(error, error).real() / inner(y, y).real()));
  }

  /// Of another solution from this one, relative to its size.
  [[nodiscard]] double distance(Column other) const {
    subtract(other, 1, solution);
    return static_cast<double>(
        std::sqrt(inner(other, other).real() / inner(solution, solution).real()));
  }

 private:
  static Column::value_type inner(const Column& a, const Column& b) {
    Column::value_type sum = 0;
    for (std::size_t t = 0; t < a.size(); ++t) sum += std::conj(a[t]) * b[t];
    return sum;
  }

  static void subtract(Column& from, Column::value_type share, const Column& other) {
    for (std::size_t t = 0; t < from.size(); ++t) from[t] -= share * other[t];
  }
};

}  // namespace karyon::test
