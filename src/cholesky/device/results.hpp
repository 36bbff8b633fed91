// What one thread does with the factor of one matrix, of which the leading `size` rows are its own.
#pragma once

#include "cholesky/problem.hpp"

namespace karyon::detail::cholesky_kernels {

/// Columns first, first + step, ... of the right-hand sides.
struct Columns {
  int first = 0;
  int step = 1;
};

/// Writes the results of the operations that give no matrix, and leaves the factor as it is. `x`
/// has room for one column.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void write_columns(const Problem<T>& problem, Index m, int size,
                                               const Factorization<T>& l, RealOf<T> taint, T* x,
                                               Columns columns) {
  if (problem.operation == Operation::log_determinant) {
    problem.numbers(m, 0) = l.log_determinant() + taint;
    return;
  }
  const int n = l.order();
  const Index end = problem.columns();
  KARYON_NO_UNROLL
  for (Index c = columns.first; c < end; c += columns.step) {
    KARYON_UNROLL
    for (int i = 0; i < n; ++i) x[i] = i < size ? problem.oriented(problem.b(m, i, c)) : T{};
    l.whiten(x);
    if (problem.operation == Operation::chi_square) {
      problem.numbers(m, c) = l.sum_of_squares(x) + taint;
      continue;
    }
    if (problem.operation == Operation::solve) l.substitute_backward(x);
    const Strided<T, 3>& result = problem.result;
    KARYON_UNROLL
    for (int i = 0; i < n; ++i) {
      if (i < size) result(m, i, c) = add_to_each_part(problem.oriented(x[i]), taint);
    }
  }
}

}  // namespace karyon::detail::cholesky_kernels
