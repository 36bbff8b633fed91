// Repacking the filter in the order in which the tiled kernels read it.
#include "conv2d/algorithms.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct PackFilter {
  Strided<const T, 4> filter;
  Index group_filters;
  Index packs_per_group;
  Index pack_size;
  T* packed;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index rest = index;
    const Index in_pack = pop_digit(rest, pack_size);
    const Index r = pop_digit(rest, filter.extent[2]);
    const Index s = pop_digit(rest, filter.extent[3]);
    const Index c = pop_digit(rest, filter.extent[1]);
    const Index in_group = pop_digit(rest, packs_per_group) * pack_size + in_pack;
    const Index group = rest;
    packed[index] =
        in_group < group_filters ? filter(group * group_filters + in_group, c, r, s) : 0;
  }
};

}  // namespace

template <class T>
void pack_filter(Executor exec, const Convolution<T>& problem, T* packed) {
  for_each_index(exec, "karyon::conv2d::pack_filter", packed_filter_size(problem),
                 PackFilter<T>{problem.filter, problem.group_filters(), packs_per_group(problem),
                               pack_size(problem), packed});
}

template void pack_filter(Executor, const Convolution<float>&, float*);
template void pack_filter(Executor, const Convolution<double>&, double*);

}  // namespace karyon::detail::conv2d_kernels
