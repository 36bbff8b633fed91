// cuBLAS's matinvBatched, which takes AOS only, and does not work in place.
#include <cublas_v2.h>

#include "check/workloads/cholesky.hpp"
#include "cuda_peer.hpp"

namespace karyon::perf {
namespace {

/// A View of double* would be one of rank 2.
struct Pointer {
  double* address;
};

check::Buffer<Pointer> pointers_into(const check::Buffer<double>& matrices, Index batch) {
  auto pointers = check::make_buffer<Pointer>(batch);
  const auto host = Kokkos::create_mirror_view(pointers);
  for (Index b = 0; b < batch; ++b)
    host(b).address = matrices.data() + b * (std::ssize(matrices) / batch);
  Kokkos::deep_copy(pointers, host);
  return pointers;
}

Contender prepare_cublas(check::Workload& base) {
  auto& work = dynamic_cast<check::CholeskyWorkload&>(base);
  const auto cublas = owned(cublasCreate, cublasDestroy);
  succeed(cublasSetStream(cublas.get(), timed_stream()));
  const auto inverses = check::make_buffer<double>(std::ssize(work.matrices));
  const auto from = pointers_into(work.matrices, work.batch);
  const auto to = pointers_into(inverses, work.batch);
  const auto run = [=, &work] {
    succeed(cublasDmatinvBatched(cublas.get(), work.n, &from.data()->address, work.n,
                                 &to.data()->address, work.n, work.info.data(),
                                 static_cast<int>(work.batch)));
  };
  return {run, [=, &work] { return check::largest_error(inverses, work.answers); }, 1e-12};
}

const bool cublas_added = add_peer({"cholesky", "cublas", prepare_cublas, {"soa"}});

}  // namespace
}  // namespace karyon::perf
