#pragma once

#include <karyon/detail/strided.hpp>

#include <bit>

namespace karyon::detail {

template <class T, int Rank>
Strided<const T, Rank> read_only(const Strided<T, Rank>& array) {
  return std::bit_cast<Strided<const T, Rank>>(array);
}

/// An array at `data` with the extents of `shape`, in C order.
template <class T, class Other, int Rank>
Strided<T, Rank> contiguous_like(T* data, const Strided<Other, Rank>& shape) {
  Strided<T, Rank> array{data, {}, {}};
  Index stride = 1;
  for (int axis = Rank - 1; axis >= 0; --axis) {
    array.extent[axis] = shape.extent[axis];
    array.stride[axis] = stride;
    stride *= shape.extent[axis];
  }
  return array;
}

}  // namespace karyon::detail
