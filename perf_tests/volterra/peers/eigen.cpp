// The matrix-product form in Eigen: the kernel as a d^2 x d matrix times a block of windows, which
// is then contracted with each window twice.
#include <Eigen/Core>

#include "volterra/peers/volterra_peer.hpp"

namespace karyon::perf {
namespace {

void filter_with_eigen(const ThirdOrder& work) {
  constexpr Index block = 48;
  const Index d = work.d;
  const Eigen::Map<const Eigen::MatrixXd> kernel(work.kernels[3]->data(), d * d, d);
  split_between_threads(work.outputs, [&](int /*thread*/, Index begin, Index end) {
    Eigen::MatrixXd windows = Eigen::MatrixXd::Zero(d, block);
    Eigen::MatrixXd planes(d * d, block);
    Eigen::VectorXd line(d);
    for (Index first = begin; first < end; first += block) {
      const Index count = std::min(block, end - first);
      for (Index n = 0; n < count; ++n)
        windows.col(n) = Eigen::Map<const Eigen::VectorXd>(work.x.data() + first + n, d).reverse();
      planes.noalias() = kernel * windows;
      for (Index n = 0; n < count; ++n) {
        line.noalias() = Eigen::Map<const Eigen::MatrixXd>(&planes(0, n), d, d) * windows.col(n);
        work.y.data()[first + n] = line.dot(windows.col(n));
      }
    }
  });
}

const bool eigen_products_added = add_third_order_peer("eigen", filter_with_eigen);

}  // namespace
}  // namespace karyon::perf
