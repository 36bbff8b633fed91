#include "conv2d/channel_parts.hpp"

#include "backend/spaces.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct AddChannelParts {
  Convolution<T> problem;
  Strided<T, 5> sums;

  KOKKOS_FUNCTION void operator()(Index number) const {
    auto index = static_cast<int>(number);
    int at[5];
    KARYON_UNROLL_WHOLE
    for (int axis = 4; axis >= 0; --axis)
      at[axis] = pop_digit(index, static_cast<int>(problem.output.extent[axis]));
    const auto [n, k, z, p, q] = at;
    double sum = 0;
    KARYON_UNROLL_BY(4)
    for (Index filter = k; filter < sums.extent[1]; filter += problem.group_filters)
      sum += sums(n, filter, z, p, q);
    problem.finish(static_cast<T>(sum), problem.bias_of(k), problem.output(n, k, z, p, q));
  }
};

}  // namespace

template <class T>
void add_channel_parts(Executor exec, const Convolution<T>& problem, const Strided<T, 5>& sums) {
  for_each_index(exec, "karyon::conv2d::add_channel_parts", problem.output.size(),
                 AddChannelParts<T>{problem, sums});
}

KARYON_INSTANTIATE(KARYON_REALS, add_channel_parts)

}  // namespace karyon::detail::conv2d_kernels
