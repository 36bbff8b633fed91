// Matrices of order 0, whose determinant is 1.
#include "backend/spaces.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct OnEmptyMatrices {
  Problem<T> problem;

  KOKKOS_FUNCTION void operator()(Index m) const {
    const int size = problem.size_of(m);
    problem.info(m) = size;
    for (Index c = 0; size == 0 && c < problem.numbers.extent[1]; ++c) problem.numbers(m, c) = 0;
  }
};

}  // namespace

template <class T>
void run_on_empty_matrices(Executor exec, const Problem<T>& problem) {
  if (problem.operation != Operation::multiply)
    for_each_index(exec, "karyon::cholesky::empty", problem.batch(), OnEmptyMatrices<T>{problem});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_on_empty_matrices)

}  // namespace karyon::detail::cholesky_kernels
