// The general inverse: any order and strides on any back end, with no workspace.
#include "cholesky/algorithms.hpp"
#include "cholesky/invert.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

template <class T>
struct InvertInOutput {
  Inversion<T> problem;

  KOKKOS_FUNCTION void operator()(Index b) const {
    const int n = problem.order();
    const auto& inverse = problem.inverse;
    if (n == 0) {
      problem.info(b) = 0;
      return;
    }
    const Strided<T, 2> matrix{&inverse(b, 0, 0), {n, n}, {inverse.stride[1], inverse.stride[2]}};
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) matrix(i, j) = problem.a(b, i, j);
    }
    problem.info(b) = static_cast<int>(invert_lower<T>(matrix, n));
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) matrix(j, i) = matrix(i, j);
    }
  }
};

}  // namespace

template <class T>
void invert_in_output(Executor exec, const Inversion<T>& problem) {
  for_each_index(exec, "karyon::cholesky::invert_in_output", problem.batch(),
                 InvertInOutput<T>{problem});
}

template void invert_in_output(Executor, const Inversion<float>&);
template void invert_in_output(Executor, const Inversion<double>&);

}  // namespace karyon::detail::cholesky_kernels
