// What one thread does with the factor of one matrix.
#pragma once

#include "cholesky/problem.hpp"

namespace karyon::detail::cholesky_kernels {

/// Columns first, first + step, ... of the right-hand sides.
struct Columns {
  int first = 0;
  int step = 1;
};

/// Writes info, and the factor or the inverse of matrix m. `with_result` calls its argument with
/// the matrix that receives it.
template <class T, class Offset, class WithResult>
KARYON_INLINE void write_matrix(const Problem<T>& problem, Index m,
                                const Factorization<T, Offset>& l, const WithResult& with_result) {
  const RealOf<T> info = l.info();
  problem.info(m) = static_cast<int>(info);
  if (problem.inverts()) l.invert();
  with_result([&](const auto& result) {
    l.write(problem.inverts(), l.taint(info),
            [&](int i, int j, const T& entry) { result(i, j) = entry; });
  });
}

/// Writes the results of the other operations, and leaves the factor as it is. `x` has room for one
/// column. The thread that takes column 0 also writes info.
template <class T, class Offset>
KARYON_INLINE void write_columns(const Problem<T>& problem, Index m,
                                 const Factorization<T, Offset>& l, T* x, Columns columns = {}) {
  const RealOf<T> info = l.info();
  const RealOf<T> taint = l.taint(info);
  if (columns.first == 0) problem.info(m) = static_cast<int>(info);
  if (problem.operation == Operation::log_determinant) {
    problem.numbers(m, 0) = l.log_determinant() + taint;
    return;
  }
  const int n = l.order();
  const Index end = problem.columns();
  KARYON_NO_UNROLL
  for (Index c = columns.first; c < end; c += columns.step) {
    KARYON_UNROLL
    for (int i = 0; i < n; ++i) x[i] = problem.oriented(problem.b(m, i, c));
    if (problem.operation == Operation::chi_square) {
      problem.numbers(m, c) = l.chi_square(x) + taint;
      continue;
    }
    l.solve(x);
    KARYON_UNROLL
    for (int i = 0; i < n; ++i) {
      problem.result(m, i, c) = add_to_each_part(problem.oriented(x[i]), taint);
    }
  }
}

}  // namespace karyon::detail::cholesky_kernels
