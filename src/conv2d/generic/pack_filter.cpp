// Repacking the filter in the order in which a method reads it.
#include "backend/spaces.hpp"
#include "conv2d/packing.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// A thread takes one row of taps, or one filter's bias.
template <class T>
struct PackFilter {
  Strided<const T, 4> filter;
  Strided<const T, 1> bias;
  Strided<T, 6> weights;
  T* packed_bias;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (thread < filter.extent[0]) {
      packed_bias[thread] = bias.extent[0] > 0 ? bias(thread) : 0;
      return;
    }
    thread -= filter.extent[0];
    const Index in_pack = pop_digit(thread, weights.extent[5]);
    const Index r = pop_digit(thread, weights.extent[3]);
    const Index c = pop_digit(thread, weights.extent[2]);
    const Index pack = pop_digit(thread, weights.extent[1]);
    const Index group = thread;
    const Index group_filters = filter.extent[0] / weights.extent[0];
    const Index k = pack * weights.extent[5] + in_pack;
    for (Index s = 0; s < weights.extent[4]; ++s) {
      weights(group, pack, c, r, s, in_pack) =
          k < group_filters ? filter(group * group_filters + k, c, r, s) : 0;
    }
  }
};

}  // namespace

template <class T>
void pack_filter(Executor exec, const Packing& packing, const Conv2dWeights<T>& given, bool flip,
                 T* memory) {
  const PackFilter<T> kernel{flip ? flipped(given.filter) : given.filter,
                             given.bias.value_or(Strided<const T, 1>{}), packing.weights(memory),
                             memory + packing.bias_offset()};
  for_each_index(exec, "karyon::conv2d::pack_filter",
                 given.filter.extent[0] + kernel.weights.size() / given.filter.extent[3], kernel);
}

KARYON_INSTANTIATE(KARYON_REALS, pack_filter)

}  // namespace karyon::detail::conv2d_kernels
