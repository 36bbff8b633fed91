// A loop of Eigen's fixed-size llt().solve(Identity), in place on AOS.
#include <Eigen/Cholesky>

#include "check/workloads/cholesky.hpp"
#include "host_peer.hpp"
#include "support/scalar.hpp"

namespace karyon::perf {
namespace {

template <int N>
void invert_with_eigen(const check::CholeskyWorkload& work) {
  using Matrix = Eigen::Matrix<double, N, N>;
  split_between_threads(work.batch, [&](int /*thread*/, Index begin, Index end) {
    for (Index b = begin; b < end; ++b) {
      Eigen::Map<Matrix> a(&work.matrices(b * N * N));
      const Eigen::LLT<Matrix> factor(a);
      a = factor.solve(Matrix::Identity());
      work.info(b) = factor.info();
    }
  });
}

Contender prepare_eigen_llt(check::Workload& base) {
  auto& work = dynamic_cast<check::CholeskyWorkload&>(base);
  return {[&work] {
            detail::with_constant<2, 10>(work.n, [&](auto n) { invert_with_eigen<n>(work); });
          },
          [&work] { return work.error(); }, work.tolerance};
}

const bool eigen_llt_added = add_peer({"cholesky", "eigen", prepare_eigen_llt, {"soa"}});

}  // namespace
}  // namespace karyon::perf
