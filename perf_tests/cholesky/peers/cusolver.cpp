// cuSOLVER's potrfBatched, or its potrf for one matrix. They take AOS and work in place, and are
// timed on either triangle.
#include <cusolverDn.h>

#include "cholesky/peers/cholesky_peer.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

/// To cuSOLVER the matrices are in Fortran order, so that its upper factor is our lower one.
template <class T>
Contender prepare_cusolver(check::CholeskyWorkload<T>& work, cublasFillMode_t triangle) {
  const auto cusolver = owned(cusolverDnCreate, cusolverDnDestroy);
  succeed(cusolverDnSetStream(cusolver.get(), timed_stream()));
  const MatrixPointers factors(work.results, work.batch);
  int room = 0;
  succeed(for_scalar<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize)(
      cusolver.get(), triangle, work.n, work.results.data(), work.n, &room));
  const auto workspace = check::make_buffer<T>(room);
  const auto run = [=, &work] {
    succeed(work.batch == 1 ? for_scalar<T>(cusolverDnSpotrf, cusolverDnDpotrf)(
                                  cusolver.get(), triangle, work.n, work.results.data(), work.n,
                                  workspace.data(), room, work.info.data())
                            : for_scalar<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched)(
                                  cusolver.get(), triangle, work.n, factors.data(), work.n,
                                  work.info.data(), static_cast<int>(work.batch)));
  };
  return {run, [=, &work] { return triangle_error(work, triangle == CUBLAS_FILL_MODE_UPPER); },
          work.tolerance, [&work] { copy_matrices_to_results(work); }};
}

bool add_cusolver(const char* name, cublasFillMode_t triangle) {
  return add_real_cholesky_peer(name, factors_aos,
                                [=](auto& work) { return prepare_cusolver(work, triangle); });
}

const bool cusolver_added = add_cusolver("cusolver_lower", CUBLAS_FILL_MODE_LOWER) &&
                            add_cusolver("cusolver_upper", CUBLAS_FILL_MODE_UPPER);

}  // namespace
}  // namespace karyon::perf
