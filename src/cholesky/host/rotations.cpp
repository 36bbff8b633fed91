// Updates and downdates of large factors on the host, a few rows at a time. The first pass finds
// the rotations and writes nothing, so that a failure leaves the factor as it was.
#include "cholesky/kernels.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

/// Each row is a chain of dependent sums, so this many are turned together.
constexpr int rows_at_once = 8;

/// Returns info.
template <bool Writes, class T>
int rotate(const Problem<T>& problem, Index m, int n, Rotation<T>* rotations) {
  const MatrixAt<T> l = matrix_at(problem.result, m);
  const bool downdate = problem.downdates();
  for (int first = 0; first < n; first += rows_at_once) {
    const int rows = smaller(rows_at_once, n - first);
    T* row[rows_at_once];
    T v[rows_at_once];
    for (int r = 0; r < rows; ++r) {
      row[r] = &l(first + r, 0);
      v[r] = problem.oriented(problem.b(m, first + r, 0));
    }
    const auto turn = [&](int j, int first_row) {
      const Rotation<T> rotation = rotations[j];
      for (int r = first_row; r < rows; ++r) {
        T& entry = row[r][j * l.column_stride];
        const T turned = rotation.turn(entry, v[r], downdate);
        if (Writes) entry = turned;
      }
    };
    for (int j = 0; j < first; ++j) turn(j, 0);
    for (int j = first; j < first + rows; ++j) {
      if (Writes) {
        l(j, j) = from_real<T>(rotations[j].diagonal);
      } else {
        rotations[j] =
            Rotation<T>::of(j, real_part(l(j, j)), v[j - first], downdate, problem.least_shares);
        if (!Diagonal<RealOf<T>>::is_usable(rotations[j].diagonal)) return j + 1;
      }
      turn(j, j - first + 1);
    }
  }
  return 0;
}

}  // namespace

template <class T>
void rotate_rows(Executor exec, const Problem<T>& problem) {
  constexpr int on_stack = 256;
  const Index n = problem.order();
  const int workers = worker_count(exec, problem.batch(), 4096 / (n * n));
  const Workspace<Rotation<T>> memory(exec, "karyon::cholesky::workspace",
                                      n > on_stack ? workers * n : 0);
  for_each_worker(
      exec, "karyon::cholesky::rotate_rows", problem.batch(), workers, [&](WorkerRange own) {
        Rotation<T> stack[on_stack];
        Rotation<T>* const rotations = n > on_stack ? memory.data() + own.worker * n : stack;
        for (Index m = own.begin; m < own.end; ++m) {
          const int size = problem.size_of(m);
          problem.info(m) =
              size == bad_size ? bad_size : rotate<false>(problem, m, size, rotations);
          if (problem.info(m) == 0) rotate<true>(problem, m, size, rotations);
        }
      });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, rotate_rows)

}  // namespace karyon::detail::cholesky_kernels
