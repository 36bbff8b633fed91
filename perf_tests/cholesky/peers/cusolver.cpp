// cuSOLVER's potrfBatched, which takes AOS and works in place. It is timed on either triangle.
#include <cusolverDn.h>

#include "cholesky/peers/cholesky_peer.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

/// To cuSOLVER the matrices are in Fortran order, so that its upper factor is our lower one.
template <class T>
double factor_error(const check::CholeskyWorkload<T>& work, cublasFillMode_t triangle) {
  const Index n = work.n;
  const T* const factors = work.results.data();
  const check::Array<T> lower({work.batch, n, n});
  T* const entries = lower.data();
  Kokkos::parallel_for(
      check::each_index(lower.span()), KOKKOS_LAMBDA(Index k) {
        const Index i = k / n % n;
        const Index j = k % n;
        entries[k] =
            j > i ? 0 : factors[triangle == CUBLAS_FILL_MODE_UPPER ? k : k + (j - i) * (n - 1)];
      });
  return lower.error(work.answers);
}

template <class T>
Contender prepare_cusolver(check::CholeskyWorkload<T>& work, cublasFillMode_t triangle) {
  const auto cusolver = owned(cusolverDnCreate, cusolverDnDestroy);
  succeed(cusolverDnSetStream(cusolver.get(), timed_stream()));
  const MatrixPointers factors(work.results, work.batch);
  const auto potrf = for_scalar<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched);
  const auto run = [=, &work] {
    succeed(potrf(cusolver.get(), triangle, work.n, factors.data(), work.n, work.info.data(),
                  static_cast<int>(work.batch)));
  };
  return {run, [=, &work] { return factor_error(work, triangle); }, work.tolerance,
          [&work] {
            Kokkos::deep_copy(check::Buffer<T>(work.results.data(), work.results.span()),
                              check::Buffer<T>(work.matrices.data(), work.matrices.span()));
          }};
}

bool add_cusolver(const char* name, cublasFillMode_t triangle) {
  const auto takes = [](const check::CholeskyShape& shape) {
    return shape.task == check::CholeskyTask::factor && shape.layout == Layout::right &&
           shape.options.triangle == Triangle::lower;
  };
  return add_real_cholesky_peer(name, takes,
                                [=](auto& work) { return prepare_cusolver(work, triangle); });
}

const bool cusolver_added = add_cusolver("cusolver_lower", CUBLAS_FILL_MODE_LOWER) &&
                            add_cusolver("cusolver_upper", CUBLAS_FILL_MODE_UPPER);

}  // namespace
}  // namespace karyon::perf
