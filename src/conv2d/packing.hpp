// How the library holds a filter, for the method that will apply it.
#pragma once

#include <karyon/conv2d/detail/calls.hpp>

#include "backend/execution.hpp"
#include "backend/scalar.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
Strided<const T, 4> flipped(Strided<const T, 4> filter) {
  if (filter.size() == 0) return filter;
  filter.data = &filter(0, 0, filter.extent[2] - 1, filter.extent[3] - 1);
  filter.stride[2] = -filter.stride[2];
  filter.stride[3] = -filter.stride[3];
  return filter;
}

/// A kernel applies a pack of a group's filters at once. Zeros fill a group's last pack.
struct Packing {
  Conv2dExtents extents;
  Index groups;
  Conv2dMethod method;  ///< never automatic
  Index pack = 1;
  bool channels_innermost = false;

  /// The filter in `memory`, as (group, pack, c, r, s, filter of the pack).
  template <class T>
  [[nodiscard]] Strided<T, 6> weights(T* memory) const {
    const auto [k, c, r, s] = extents;
    const Index tap = channels_innermost ? c * pack : pack;
    const Index channel = channels_innermost ? pack : r * s * pack;
    return {memory,
            {groups, packs(), c, r, s, pack},
            {packs() * terms() * pack, terms() * pack, channel, s * tap, tap, 1}};
  }

  /// The same axes on the caller's own filter, which has no zeros to fill a last pack.
  template <class T>
  [[nodiscard]] Strided<const T, 6> weights_in_place(const Strided<const T, 4>& filter) const {
    const auto [k, c, r, s] = extents;
    const auto& step = filter.stride;
    return {filter.data,
            {groups, packs(), c, r, s, pack},
            {k / groups * step[0], pack * step[0], step[1], step[2], step[3], step[0]}};
  }

  /// The bias follows the filter.
  [[nodiscard]] Index bias_offset() const { return groups * packs() * terms() * pack; }
  [[nodiscard]] Index size() const { return bias_offset() + extents[0]; }

 private:
  [[nodiscard]] Index terms() const { return extents[1] * extents[2] * extents[3]; }
  [[nodiscard]] Index packs() const { return ceil_div(extents[0] / groups, pack); }
};

template <class T>
void pack_filter(Executor exec, const Packing& packing, const Conv2dWeights<T>& given, bool flip,
                 T* memory);

}  // namespace karyon::detail::conv2d_kernels
