// The general convolution: any shape and strides on any back end, with no workspace.
#include "conv2d/algorithms.hpp"
#include "support/spaces.hpp"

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
    const Index first_channel = k / problem.group_filters() * problem.group_channels();
    T sum = 0;
    for (Index r = 0; r < problem.rows.taps; ++r) {
      const Index h = problem.rows.source(problem.rows.position(p, r));
      for (Index s = 0; s < problem.columns.taps; ++s) {
        const Index w = problem.columns.source(problem.columns.position(q, s));
        const bool constant = h == ImageAxis::constant_cell || w == ImageAxis::constant_cell;
        for (Index c = 0; c < problem.group_channels(); ++c) {
          sum += problem.filter(k, c, r, s) *
                 (constant ? 0 : problem.input(n, first_channel + c, h, w));
        }
      }
    }
    problem.output(n, k, p, q) = sum;
  }
};

}  // namespace

template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem) {
  for_each_index(exec, "karyon::conv2d::convolve_directly", problem.output.size(),
                 ConvolveDirectly<T>{problem});
}

template void convolve_directly(Executor, const Convolution<float>&);
template void convolve_directly(Executor, const Convolution<double>&);

}  // namespace karyon::detail::conv2d_kernels
