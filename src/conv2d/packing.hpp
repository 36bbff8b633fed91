// How the library holds a filter, for the method that will apply it.
#pragma once

#include "backend/execution.hpp"
#include "conv2d/filter.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// A kernel applies a pack of a group's filters at once. Zeros fill a group's last pack.
struct Packing {
  FilterShape shape;
  Conv2dMethod method = Conv2dMethod::direct;  ///< or a product; `automatic` packs as `direct`
  Index pack = 1;
  bool channels_innermost = false;

  /// The filter in `memory`, as (group, pack, c, t, r, s, filter of the pack).
  template <class T>
  [[nodiscard]] Strided<T, 7> weights(T* memory) const {
    const Index r = shape.axes[1].taps;
    const Index s = shape.axes[2].taps;
    const Index tap = channels_innermost ? shape.channels * pack : pack;
    const Index channel = channels_innermost ? pack : shape.taps() * pack;
    const Index whole = shape.terms() * pack;
    return {memory,
            {shape.groups, packs(), shape.channels, shape.axes[0].taps, r, s, pack},
            {packs() * whole, whole, channel, r * s * tap, s * tap, tap, 1}};
  }

  /// The same axes on the caller's own filter, which has no zeros to fill a last pack.
  template <class T>
  [[nodiscard]] Strided<const T, 7> weights_in_place(const Strided<const T, 6>& taps) const {
    Strided<const T, 7> own = weights(taps.data);
    std::copy_n(taps.stride, 6, own.stride);
    own.stride[1] *= pack;
    own.stride[6] = taps.stride[1];
    return own;
  }

  [[nodiscard]] Index size() const { return shape.groups * packs() * shape.terms() * pack; }

 private:
  [[nodiscard]] Index packs() const { return ceil_div(shape.filters, pack); }
};

/// Copies the taps to `weights`, and the bias, or zeros, to `bias`. Either may be empty.
template <class T>
void pack_filter(Executor exec, const Filter<T>& given, const Strided<T, 7>& weights,
                 const Strided<T, 1>& bias);

}  // namespace karyon::detail::conv2d_kernels
