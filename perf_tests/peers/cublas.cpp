// cuBLAS's matinvBatched, which takes AOS up to n = 32, and does not work in place.
#include <cublas_v2.h>

#include "cholesky_peer.hpp"
#include "cuda_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
Contender prepare_cublas(check::CholeskyWorkload<T>& work) {
  const auto cublas = owned(cublasCreate, cublasDestroy);
  succeed(cublasSetStream(cublas.get(), timed_stream()));
  const auto inverses = check::make_buffer<T>(std::ssize(work.matrices));
  const MatrixPointers from(work.matrices, work.batch);
  const MatrixPointers to(inverses, work.batch);
  const auto matinv = for_scalar<T>(cublasSmatinvBatched, cublasDmatinvBatched);
  const auto run = [=, &work] {
    succeed(matinv(cublas.get(), work.n, from.data(), work.n, to.data(), work.n, work.info.data(),
                   static_cast<int>(work.batch)));
  };
  return {run, [=, &work] { return work.error_of(inverses); }, 100 * work.tolerance};
}

const bool cublas_added =
    add_peer(cholesky_peer<float, double>("cublas", [](auto& work) { return prepare_cublas(work); },
                                          {"soa", "factor", "n=33,", "n=64,", "n=128,"}));

}  // namespace
}  // namespace karyon::perf
