// L z on a GPU, with a thread for each entry.
#include "backend/spaces.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct MultiplyByEntries {
  Problem<T> problem;
  bool matrix_fastest;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index m = matrix_fastest ? pop_digit(index, problem.batch()) : 0;
    const Index c = pop_digit(index, problem.columns());
    const auto i = static_cast<int>(pop_digit(index, Index{problem.order()}));
    m += index;
    if (i >= problem.size_of(m)) return;
    const MatrixAt<const T> row = matrix_at(problem.a, m).from(i, 0);
    const T* z = &problem.b(m, 0, c);
    T sum{};
    KARYON_UNROLL_BY(4)
    for (int k = 0; k < i; ++k, z += problem.b.stride[1])
      sum = add_product(sum, problem.oriented(row(0, k)), *z);
    problem.result(m, i, c) = sum + *z * real_part(row(0, i));
  }
};

}  // namespace

template <class T>
void multiply_by_entries(Executor exec, const Problem<T>& problem) {
  const bool matrix_fastest =
      problem.order() == 1 ? problem.b.stride[0] < problem.b.stride[2] : interleaved(problem.a);
  for_each_device_index(exec, "karyon::cholesky::multiply_by_entries", problem.b.size(),
                        MultiplyByEntries<T>{problem, matrix_fastest});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, multiply_by_entries)

}  // namespace karyon::detail::cholesky_kernels
