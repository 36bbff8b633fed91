// The entries above the diagonal of a factor or an inverse in SOA, in a pass of their own.
#include "backend/spaces.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// A thread takes a piece of a row of the lower triangle, and its neighbours the same piece of the
/// next matrices.
template <class T>
struct FillUpperTriangles {
  static constexpr int piece_size = 8;  // loads in flight

  Problem<T> problem;
  Divisor pieces;  // in the longest row

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index m = pop_digit(index, problem.batch());
    auto row = static_cast<int>(index);
    const int first = pieces.pop_digit(row) * piece_size;
    if (first >= row) return;
    const MatrixAt<T> result = matrix_at(problem.result, m);
    const T zero =
        in_each_part<T>(Factorization<T>::taint(static_cast<RealOf<T>>(problem.info(m))));
    T piece[piece_size];
    KARYON_UNROLL
    for (int k = 0; k < piece_size; ++k)
      piece[k] = problem.inverts() && first + k < row ? conjugate(result(row, first + k)) : zero;
    KARYON_UNROLL
    for (int k = 0; k < piece_size; ++k) {
      if (first + k < row) result(first + k, row) = piece[k];
    }
  }
};

}  // namespace

template <class T>
void fill_upper_triangles(Executor exec, const Problem<T>& problem) {
  using Functor = FillUpperTriangles<T>;
  const int pieces = ceil_div(problem.order() - 1, Functor::piece_size);
  for_each_device_index(exec, "karyon::cholesky::upper_triangles",
                        problem.batch() * pieces * problem.order(),
                        Functor{problem, Divisor(pieces)});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, fill_upper_triangles)

}  // namespace karyon::detail::cholesky_kernels
