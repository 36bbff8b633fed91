#pragma once

#include <karyon/cholesky/options.hpp>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class CholeskyTask {
  invert_in_place,
  invert,
  factor,
  solve,
  log_determinant,
  chi_square,
  whiten,
  multiply,
  update,
  downdate
};

/// Ragged sizes are spread evenly from 1 to n.
enum class Stored { whole, packed, ragged };

struct CholeskyShape {
  Index batch;
  int n;
  Layout layout;
  CholeskyTask task = CholeskyTask::invert_in_place;
  int columns = 1;
  CholeskyOptions options = {};
  Stored stored = Stored::whole;

  [[nodiscard]] bool inverts() const {
    return task == CholeskyTask::invert || task == CholeskyTask::invert_in_place;
  }
  [[nodiscard]] bool rotates() const {
    return task == CholeskyTask::update || task == CholeskyTask::downdate;
  }
  [[nodiscard]] bool in_place() const { return task == CholeskyTask::invert_in_place || rotates(); }
  [[nodiscard]] bool gives_matrices() const {
    return inverts() || in_place() || task == CholeskyTask::factor;
  }
  [[nodiscard]] bool gives_numbers() const {
    return task == CholeskyTask::log_determinant || task == CholeskyTask::chi_square;
  }
  [[nodiscard]] bool takes_factors() const {
    return options.factored || task == CholeskyTask::multiply || rotates();
  }
  [[nodiscard]] int side_columns() const {
    return rotates() ? 1 : gives_matrices() || task == CholeskyTask::log_determinant ? 0 : columns;
  }
  [[nodiscard]] int result_columns() const {
    return gives_matrices() ? n : gives_numbers() ? 0 : columns;
  }

  /// For one real matrix of that size.
  [[nodiscard]] double multiply_adds(double size) const {
    const double factoring = (inverts() ? 1 / 3.0 : 0) + (takes_factors() ? 0 : 1 / 6.0);
    const double each_column = rotates() ? 2 : task == CholeskyTask::solve ? 1 : 0.5;
    return size * size * (size * factoring + each_column * side_columns());
  }
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry cholesky_entry(Size size, const CholeskyShape& shape);

}  // namespace karyon::check
