// Cutting a job into boxes that fit a buffer.
#pragma once

#include <array>
#include <limits>
#include <tuple>

#include "conv2d/problem.hpp"

namespace karyon::detail::conv2d_kernels {

struct BoxRating {
  double cost;    ///< of the whole job, in such boxes
  double excess;  ///< above 0, a box does not fit
};

/// Halves the side that costs least, until the box fits and no half is cheaper. A box of one cell
/// must fit.
template <std::size_t Rank, class Rate>
std::array<Index, Rank> cheapest_box(const std::array<Index, Rank>& whole,
                                     std::array<Index, Rank> box, const Rate& rate) {
  for (BoxRating own = rate(box);;) {
    auto best = box;
    BoxRating least{own.excess > 0 ? std::numeric_limits<double>::infinity() : own.cost, 0};
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (box[axis] == 1) continue;
      auto half = box;
      half[axis] = equal_part(whole[axis], ceil_div(box[axis], 2));
      const BoxRating rating = rate(half);
      const bool helps = own.excess > 0 ? rating.excess < own.excess : rating.excess <= 0;
      if (helps && rating.cost < least.cost) std::tie(best, least) = std::pair(half, rating);
    }
    if (best == box) return box;
    box = best;
    own = least;
  }
}

/// Calls `visit(corner, extents)` for the boxes that tile `whole`. The last ones are cut short.
template <std::size_t Rank, class Visit>
void for_each_box(const std::array<Index, Rank>& whole, const std::array<Index, Rank>& box,
                  const Visit& visit) {
  if (std::ranges::count(whole, 0) > 0) return;
  for (std::array<Index, Rank> corner{};;) {
    auto extents = box;
    for (std::size_t axis = 0; axis < Rank; ++axis)
      extents[axis] = smaller(box[axis], whole[axis] - corner[axis]);
    visit(corner, extents);
    auto axis = Rank - 1;
    for (; (corner[axis] += box[axis]) >= whole[axis]; corner[axis--] = 0) {
      if (axis == 0) return;
    }
  }
}

/// How many of them there are.
template <std::size_t Rank>
double box_count(const std::array<Index, Rank>& whole, const std::array<Index, Rank>& box) {
  double count = 1;
  for (std::size_t axis = 0; axis < Rank; ++axis)
    count *= static_cast<double>(ceil_div(whole[axis], box[axis]));
  return count;
}

inline double volume_of(const ConvExtents& extents) {
  double volume = 1;
  for (const Index extent : extents) volume *= static_cast<double>(extent);
  return volume;
}

/// A contiguous array whose axes lie in the order of those of `model`.
template <class T, class Other>
Strided<T, 5> laid_out_like(T* data, const ConvExtents& extents, const Strided<Other, 5>& model) {
  Strided<T, 5> array{data, {}, {}};
  for (int axis = 0; axis < 5; ++axis) {
    array.extent[axis] = extents[axis];
    array.stride[axis] = 1;
    for (int other = 0; other < 5; ++other) {
      // An axis of one cell has no order of its own.
      const auto rank = [&](int of) {
        return std::tuple(model.extent[of] == 1, model.stride[of], -of);
      };
      if (rank(other) < rank(axis)) array.stride[axis] *= extents[other];
    }
  }
  return array;
}

}  // namespace karyon::detail::conv2d_kernels
