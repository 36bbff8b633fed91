// How the library holds a filter, for the method that will apply it.
#pragma once

#include <karyon/conv2d/calls.hpp>

#include "support/execution.hpp"
#include "support/scalar.hpp"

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
class Packing {
 public:
  /// Chooses the method, for a setup that is checked.
  Packing(Executor exec, const Conv2dSetup& setup);

  [[nodiscard]] Conv2dMethod method() const { return method_; }

  /// The filter in `memory`, as (group, pack, c, r, s, filter of the pack).
  template <class T>
  [[nodiscard]] Strided<T, 6> weights(T* memory) const {
    const auto [k, c, r, s] = filter_;
    const Index tap = channels_innermost_ ? c * pack_ : pack_;
    const Index channel = channels_innermost_ ? pack_ : r * s * pack_;
    return {memory,
            {groups_, packs(), c, r, s, pack_},
            {packs() * terms() * pack_, terms() * pack_, channel, s * tap, tap, 1}};
  }

  /// The same axes on the caller's own filter, which has no zeros to fill a last pack.
  template <class T>
  [[nodiscard]] Strided<const T, 6> weights_in_place(const Strided<const T, 4>& filter) const {
    const auto [k, c, r, s] = filter_;
    const auto& step = filter.stride;
    return {filter.data,
            {groups_, packs(), c, r, s, pack_},
            {k / groups_ * step[0], pack_ * step[0], step[1], step[2], step[3], step[0]}};
  }

  /// The bias follows, and then the method's workspace.
  [[nodiscard]] Index bias_offset() const { return groups_ * packs() * terms() * pack_; }
  [[nodiscard]] Index workspace_offset() const { return round_up(bias_offset() + filter_[0], 64); }

 private:
  [[nodiscard]] Index terms() const { return filter_[1] * filter_[2] * filter_[3]; }
  [[nodiscard]] Index packs() const { return ceil_div(filter_[0] / groups_, pack_); }

  Conv2dExtents filter_;
  Index groups_;
  Conv2dMethod method_;
  Index pack_ = 1;
  bool channels_innermost_ = false;
};

template <class T>
void pack_filter(Executor exec, const Packing& packing, const Conv2dWeights<T>& given, bool flip,
                 T* memory);

/// Chooses a kernel for images that are checked, and runs it. What follows the packed filter in
/// `memory` is workspace.
template <class T>
void convolve(Executor exec, const Conv2dSetup& setup, const Conv2dImages<T>& images,
              std::span<T> memory);

/// Runs a kernel that needs no packing, or returns false if none suits.
template <class T>
bool convolve_unpacked(Executor exec, const Conv2dSetup& setup, const Conv2dImages<T>& images,
                       const Conv2dWeights<T>& given);

}  // namespace karyon::detail::conv2d_kernels
