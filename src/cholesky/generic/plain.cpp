// The general kernel: any order and strides on any back end.
#include "backend/spaces.hpp"
#include "cholesky/kernels.hpp"
#include "cholesky/results.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

template <class T>
struct InWorkspace {
  using Factor = Factorization<T, Index>;

  Problem<T> problem;
  T* workspace;
  Index first;

  /// A column, and then the factor.
  KOKKOS_FUNCTION static Index slot_size(int n) { return n + Factor::storage_size(n); }

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const int n = problem.order();
    const Index m = first + slot;
    T* const column = workspace + slot * slot_size(n);
    const Factor l(column + n, n);
    l.read(matrix_at(problem.a, m));
    l.factor(problem.factored, problem.least_shares);
    if (problem.gives_matrices())
      return write_matrix(problem, m, l,
                          [&](const auto& use) { use(matrix_at(problem.result, m)); });
    write_columns(problem, m, l, column);
  }
};

}  // namespace

template <class T>
void run_in_workspace(Executor exec, const Problem<T>& problem) {
  const Index slot_size = InWorkspace<T>::slot_size(problem.order());
  constexpr Index budget = (Index{128} << 20) / sizeof(T);
  const Index slots = smaller(problem.batch(), larger(budget / larger(slot_size, 1), 1));
  const Workspace<T> workspace(exec, "karyon::cholesky::factors", slots * slot_size);
  for (Index first = 0; first < problem.batch(); first += slots) {
    for_each_index(exec, "karyon::cholesky::in_workspace", smaller(slots, problem.batch() - first),
                   InWorkspace<T>{problem, workspace.data(), first});
  }
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_workspace)

}  // namespace karyon::detail::cholesky_kernels
