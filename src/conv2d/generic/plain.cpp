// The general convolution: any shape and strides on any back end.
#include "backend/spaces.hpp"
#include "conv2d/kernels.hpp"
#include "conv2d/long_sums.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct ConvolveDirectly {
  Convolution<T> problem;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto& extent = problem.output.extent;
    Position at{};
    at.q = pop_digit(index, extent[4]);
    at.p = pop_digit(index, extent[3]);
    at.z = pop_digit(index, extent[2]);
    const Index k = pop_digit(index, extent[1]);
    at.n = index;
    const Index group = k / problem.group_filters;
    Index pack = k % problem.group_filters;
    const Index in_pack = pop_digit(pack, problem.pack_size());
    const bool in_blocks = is_long_sum<T>(problem.terms());
    T total = 0;
    T sum = 0;
    for (Index tap = 0, terms = 0; terms < problem.terms(); ++tap) {
      Index t = tap;
      const Index s = pop_digit(t, problem.columns.taps);
      const Index r = pop_digit(t, problem.rows.taps);
      const T* const cell = problem.cell_under(at, group * problem.group_channels(), t, r, s);
      for (Index c = 0; c < problem.group_channels(); ++c) {
        sum += problem.weights(group, pack, c, t, r, s, in_pack) *
               (cell == nullptr ? problem.fill : cell[c * problem.input.stride[1]]);
        if (++terms % block_terms == 0 && in_blocks) end_block(total, sum);
      }
    }
    problem.finish(total + sum, problem.bias_of(k), problem.output(at.n, k, at.z, at.p, at.q));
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
