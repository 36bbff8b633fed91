// cuSOLVER's potrfBatched, which takes AOS and works in place. It is timed on either triangle.
#include <cusolverDn.h>

#include "cholesky_peer.hpp"
#include "cuda_peer.hpp"

namespace karyon::perf {
namespace {

/// To cuSOLVER the matrices are in Fortran order, so that its upper factor is our lower one.
template <class T>
double factor_error(const check::CholeskyWorkload<T>& work, cublasFillMode_t triangle) {
  const Index n = work.n;
  const auto factors = work.results;
  const auto lower = check::make_buffer<T>(std::ssize(factors));
  Kokkos::parallel_for(
      lower.size(), KOKKOS_LAMBDA(Index k) {
        const Index i = k / n % n;
        const Index j = k % n;
        lower(k) =
            j > i ? 0 : factors(triangle == CUBLAS_FILL_MODE_UPPER ? k : k + (j - i) * (n - 1));
      });
  return work.error_of(lower);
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
          [&work] { Kokkos::deep_copy(work.results, work.matrices); }};
}

bool add_cusolver(const char* name, cublasFillMode_t triangle) {
  Peer peer = cholesky_peer<float, double>(
      name, [=](auto& work) { return prepare_cusolver(work, triangle); }, {"soa"});
  peer.needs = "factor";
  return add_peer(peer);
}

const bool cusolver_added = add_cusolver("cusolver_lower", CUBLAS_FILL_MODE_LOWER) &&
                            add_cusolver("cusolver_upper", CUBLAS_FILL_MODE_UPPER);

}  // namespace
}  // namespace karyon::perf
