// OpenBLAS's potrf and potri on one matrix in double, in place, timed on either triangle.
#include <f77blas.h>

#include "cholesky/peers/cholesky_peer.hpp"

namespace karyon::perf {

namespace {

bool add_openblas(const char* name, char triangle) {
  const auto takes = [](const check::CholeskyShape& shape) {
    return shape.batch == 1 && !shape.in_place() && shape.stored == check::Stored::whole &&
           (factors_aos(shape) || inverts_aos(shape));
  };
  return add_peer<check::CholeskyWorkload<double>>(
      name, takes, [=](check::CholeskyWorkload<double>& work) -> Contender {
        const auto run = [uplo = triangle, &work]() mutable {
          blasint n = work.n;
          BLASFUNC(dpotrf)(&uplo, &n, work.results.data(), &n, work.info.data());
          if (work.inverts())
            BLASFUNC(dpotri)(&uplo, &n, work.results.data(), &n, work.info.data());
        };
        return {run, [=, &work] { return triangle_error(work, triangle == 'U'); }, work.tolerance,
                [&work] { copy_matrices_to_results(work); }};
      });
}

const bool openblas_added =
    add_openblas("openblas_lower", 'L') && add_openblas("openblas_upper", 'U');

}  // namespace

}  // namespace karyon::perf
