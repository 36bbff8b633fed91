#pragma once

#include <karyon/cholesky/options.hpp>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class CholeskyTask { invert_in_place, invert, factor, solve, log_determinant, chi_square };

struct CholeskyShape {
  Index batch;
  int n;
  Layout layout;
  CholeskyTask task = CholeskyTask::invert_in_place;
  int columns = 1;
  CholeskyOptions options = {};

  [[nodiscard]] bool inverts() const {
    return task == CholeskyTask::invert || task == CholeskyTask::invert_in_place;
  }
  [[nodiscard]] bool gives_matrices() const { return inverts() || task == CholeskyTask::factor; }
  [[nodiscard]] int side_columns() const {
    return task == CholeskyTask::solve || task == CholeskyTask::chi_square ? columns : 0;
  }
  /// For one real matrix.
  [[nodiscard]] double multiply_adds() const {
    const double factoring = inverts() ? 1 / 2.0 : 1 / 6.0;
    return 1.0 * n * n * (n * (factoring - (options.factored ? 1 / 6.0 : 0)) + side_columns());
  }
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry cholesky_entry(Size size, const CholeskyShape& shape);

}  // namespace karyon::check
