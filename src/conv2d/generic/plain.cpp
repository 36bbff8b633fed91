// The general convolution: any shape and strides on any back end.
#include "backend/spaces.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct ConvolveDirectly {
  Convolution<T> problem;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index q = pop_digit(index, problem.output.extent[3]);
    const Index p = pop_digit(index, problem.output.extent[2]);
    const Index k = pop_digit(index, problem.output.extent[1]);
    const Index n = index;
    const Index group = k / problem.group_filters;
    Index pack = k % problem.group_filters;
    const Index in_pack = pop_digit(pack, problem.pack_size());
    T sum = 0;
    for (Index r = 0; r < problem.rows.taps && problem.group_channels() > 0; ++r) {
      for (Index s = 0; s < problem.columns.taps; ++s) {
        const T* const cell = problem.first_channel_cell(n, group, p, q, r, s);
        for (Index c = 0; c < problem.group_channels(); ++c) {
          sum += problem.weights(group, pack, c, r, s, in_pack) *
                 (cell == nullptr ? problem.fill : cell[c * problem.input.stride[1]]);
        }
      }
    }
    problem.finish(sum, problem.bias_of(k), problem.output(n, k, p, q));
  }
};

}  // namespace

template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem) {
  for_each_index(exec, "karyon::conv2d::convolve_directly", problem.output.size(),
                 ConvolveDirectly<T>{problem});
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_directly)

}  // namespace karyon::detail::conv2d_kernels
