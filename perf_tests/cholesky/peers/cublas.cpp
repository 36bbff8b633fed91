// cuBLAS's matinvBatched, which takes AOS up to n = 32, and does not work in place.
#include <cublas_v2.h>

#include "cholesky/peers/cholesky_peer.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
Contender prepare_cublas(check::CholeskyWorkload<T>& work) {
  const auto cublas = owned(cublasCreate, cublasDestroy);
  succeed(cublasSetStream(cublas.get(), timed_stream()));
  const check::Array<T> inverses({work.batch, work.n, work.n});
  const MatrixPointers from(work.matrices, work.batch);
  const MatrixPointers to(inverses, work.batch);
  const auto matinv = for_scalar<T>(cublasSmatinvBatched, cublasDmatinvBatched);
  const auto run = [=, &work] {
    succeed(matinv(cublas.get(), work.n, from.data(), work.n, to.data(), work.n, work.info.data(),
                   static_cast<int>(work.batch)));
  };
  return {run, [=, &work] { return inverses.error(work.patterns.answers); }, 100 * work.tolerance};
}

const bool cublas_added = add_real_cholesky_peer(
    "cublas",
    [](const check::CholeskyShape& shape) {
      return inverts_in_place(shape) && shape.layout == Layout::right && shape.n <= 32;
    },
    [](auto& work) { return prepare_cublas(work); });

}  // namespace
}  // namespace karyon::perf
