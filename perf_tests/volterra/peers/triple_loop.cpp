// The Volterra sum as a user would first write it: d^3 terms for each output.
#include "volterra/peers/volterra_peer.hpp"

namespace karyon::perf {
namespace {

void filter_in_three_loops(const ThirdOrder& work) {
  const int d = work.d;
  const double* const kernel = work.kernels[3]->data();
  split_between_threads(work.outputs, [&](int /*thread*/, Index begin, Index end) {
    for (Index n = begin; n < end; ++n) {
      const double* const x = work.x.data() + n + d - 1;
      double sum = 0;
      for (int i = 0; i < d; ++i) {
        for (int j = 0; j < d; ++j) {
          for (int l = 0; l < d; ++l) sum += kernel[(i * d + j) * d + l] * x[-i] * x[-j] * x[-l];
        }
      }
      work.y.data()[n] = sum;
    }
  });
}

const bool triple_loop_added = add_third_order_peer("loops", filter_in_three_loops);

}  // namespace
}  // namespace karyon::perf
