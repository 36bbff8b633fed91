// A checked filter, in the caller's memory.
#pragma once

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
struct Filter {
  Strided<const T, 6> taps;  ///< (group, k, c, t, r, s); of a separable filter, only the extents
  /// Those of a separable filter. An axis that the caller lacks has an empty one.
  std::optional<std::array<Strided<const T, 1>, 3>> factors;
  Strided<const T, 1> bias;  ///< may be empty

  /// Keeps `count` taps along an axis, from `first` on and `step` apart.
  void keep(int along, Index first, Index count, Index step) {
    taps = sliced(taps, 3 + along, first, count, step);
    if (factors && (*factors)[along].extent[0] > 0)
      (*factors)[along] = sliced((*factors)[along], 0, first, count, step);
  }
};

/// (k, c, t, r, s) as (group, k, c, t, r, s), with the taps reversed if the options say so.
template <class T>
Strided<T, 6> in_groups(const Strided<T, 5>& filter, const Conv3dOptions& options) {
  const Index filters = filter.extent[0] / options.groups;
  Strided<T, 6> taps{filter.data, {options.groups}, {filters * filter.stride[0]}};
  std::copy_n(filter.extent, 5, taps.extent + 1);
  std::copy_n(filter.stride, 5, taps.stride + 1);
  taps.extent[1] = filters;
  for (int axis = 3; axis < 6 && options.flip && taps.size() > 0; ++axis)
    taps = sliced(taps, axis, taps.extent[axis] - 1, taps.extent[axis], -1);
  return taps;
}

template <class T>
Filter<T> filter_of(const ConvWeights<T>& given, const Conv3dOptions& options) {
  Filter<T> filter{in_groups(given.filter, options), given.factors,
                   given.bias.value_or(Strided<const T, 1>{})};
  if (!filter.factors || !options.flip) return filter;
  for (auto& factor : *filter.factors)
    factor = sliced(factor, 0, factor.extent[0] - 1, factor.extent[0], -1);
  return filter;
}

/// What a method knows of a filter before it sees the taps.
struct FilterShape {
  Index groups;
  Index filters;                  ///< of a group
  Index channels;                 ///< of a group
  std::array<ImageAxis, 3> axes;  ///< a plan knows no size of theirs
  int factors = 0;                ///< of a separable filter, which belong to the last axes

  [[nodiscard]] Index taps() const { return axes[0].taps * axes[1].taps * axes[2].taps; }
  [[nodiscard]] Index terms() const { return channels * taps(); }
};

template <class T>
FilterShape shape_of(const Filter<T>& filter, const std::array<ImageAxis, 3>& axes) {
  const auto& extent = filter.taps.extent;
  FilterShape shape{extent[0], extent[1], extent[2], axes};
  for (int along = 0; along < 3 && filter.factors; ++along)
    shape.factors += (*filter.factors)[along].extent[0] > 0 ? 1 : 0;
  return shape;
}

/// What a method knows of the outputs before it sees them.
struct OutputHint {
  std::optional<ConvExtents> most = {};  ///< a plan, which serves any number, has no bound
  bool reversed = false;                 ///< the first axis is likely fastest, as in LayoutLeft
};

template <class T>
bool lies_reversed(const Strided<T, 5>& array) {
  const int first = array.extent[2] > 1 ? 2 : 3;
  return array.extent[first] > 1 && array.stride[first] < array.stride[4];
}

template <class T>
OutputHint hint_of(const Strided<T, 5>& output) {
  return {std::to_array(output.extent), lies_reversed(output)};
}

}  // namespace karyon::detail::conv2d_kernels
