// A copy of a batch of matrices: the time that an inverse aims for.
#include "cholesky_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
double differences(const check::Buffer<T>& a, const check::Buffer<T>& b) {
  double count = 0;
  Kokkos::parallel_reduce(
      a.size(), KOKKOS_LAMBDA(Index k, double& sum) { sum += a(k) == b(k) ? 0 : 1; }, count);
  return count;
}

template <class T>
Contender prepare_batch_copy(check::CholeskyWorkload<T>& work) {
  const auto copy = check::make_buffer<T>(std::ssize(work.matrices));
  return {[=, &work] { Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), copy, work.matrices); },
          [=, &work] { return differences(copy, work.matrices); }, 0};
}

const bool batch_copy_added = add_peer(cholesky_peer<float, double>(
    "copy", [](auto& work) { return prepare_batch_copy(work); }, {"soa", "factor"}));

}  // namespace
}  // namespace karyon::perf
