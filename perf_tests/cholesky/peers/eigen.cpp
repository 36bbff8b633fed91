// A loop of Eigen's fixed-size llt(), or llt().solve(Identity), on AOS.
#include <Eigen/Cholesky>

#include "cholesky/peers/cholesky_peer.hpp"
#include "perf/host_peer.hpp"

namespace karyon::perf {
namespace {

template <class T, int N>
void run_eigen(const check::CholeskyWorkload<T>& work) {
  using Matrix = Eigen::Matrix<T, N, N>;
  split_between_threads(work.batch, [&](int /*thread*/, Index begin, Index end) {
    for (Index b = begin; b < end; ++b) {
      const Eigen::LLT<Matrix> factor(Eigen::Map<const Matrix>(work.matrices.data() + b * N * N));
      Eigen::Map<Matrix> result(work.results.data() + b * N * N);
      if (work.inverts()) result = factor.solve(Matrix::Identity());
      if (!work.inverts()) result = factor.matrixU();  // Eigen goes by columns
      work.info.data()[b] = factor.info();
    }
  });
}

template <int... Orders>
bool add_eigen_llt() {
  const auto prepare = []<class T>(check::CholeskyWorkload<T>& work) -> Contender {
    return {[&work] { ((work.n == Orders ? run_eigen<T, Orders>(work) : void()), ...); },
            [&work] { return work.error(); }, work.tolerance};
  };
  const auto takes = [](const check::CholeskyShape& shape) {
    return (inverts_aos(shape) || factors_aos(shape)) && ((shape.n == Orders) || ...);
  };
  return add_real_cholesky_peer("eigen", takes, prepare);
}

const bool eigen_llt_added = add_eigen_llt<3, 5, 6, 10, 16, 32>();

}  // namespace
}  // namespace karyon::perf
