#include "core/overlap.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>

#include "backend/scalar.hpp"

namespace karyon::detail {
namespace {

constexpr int max_rank = Footprint::max_rank;

/// A footprint in bytes. Axes that it does not have are of extent 1.
struct ByteBox {
  std::uintptr_t address;
  Index element_bytes;
  std::array<Index, max_rank> extent{};
  std::array<Index, max_rank> stride_bytes{};

  explicit ByteBox(const Footprint& view)
      : address(reinterpret_cast<std::uintptr_t>(view.data)), element_bytes(view.element_bytes) {
    for (int axis = 0; axis < max_rank; ++axis) {
      extent[axis] = axis < view.rank ? view.extent[axis] : 1;
      if (extent[axis] > 1) stride_bytes[axis] = view.stride[axis] * element_bytes;
    }
  }

  bool operator==(const ByteBox&) const = default;
};

/// For each stride, largest first, the most steps of it that may be taken.
using Steps = std::map<Index, Index, std::greater<>>;

bool is_empty(const ByteBox& view) {
  return std::find(view.extent.begin(), view.extent.end(), 0) != view.extent.end();
}

/// The offset of the last element, in bytes.
Index reach(const ByteBox& view) {
  Index bytes = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    bytes += (view.extent[axis] - 1) * view.stride_bytes[axis];
  }
  return bytes;
}

/// Folds each stride into a smaller one that divides it and whose steps fill the gaps between its
/// own.
void merge_multiples(Steps& steps) {
  for (auto large = steps.begin(); large != steps.end();) {
    const auto small = std::find_if(std::next(large), steps.end(), [&](const auto& step) {
      return large->first % step.first == 0 && step.second + 1 >= large->first / step.first;
    });
    if (small == steps.end()) {
      ++large;
    } else {
      small->second += large->first / small->first * large->second;
      large = steps.erase(large);
    }
  }
}

/// Whether some choice of steps adds up to a value in [lo, hi]. Subviews of one array leave a few
/// choices for each stride; a search that outlasts its budget answers yes, which is the safe side.
bool can_reach(Steps::const_iterator first, Steps::const_iterator last, Index lo, Index hi,
               Index& budget) {
  if (hi < 0) return false;
  if (lo <= 0) return true;
  Index divisor = 0;
  Index total = 0;
  for (auto step = first; step != last; ++step) {
    divisor = std::gcd(divisor, step->first);
    total += step->first * step->second;
  }
  if (divisor == 0 || total < lo || hi / divisor * divisor < lo) return false;

  const auto [stride, most] = *first;
  const Index fewest = ceil_div(std::max<Index>(lo - (total - stride * most), 0), stride);
  for (Index taken = fewest; taken <= std::min(most, hi / stride); ++taken) {
    if (--budget < 0 ||
        can_reach(std::next(first), last, lo - taken * stride, hi - taken * stride, budget)) {
      return true;
    }
  }
  return false;
}

bool boxes_overlap(const ByteBox& a, const ByteBox& b) {
  if (is_empty(a) || is_empty(b)) return false;
  // Walk up from the first element of a and down from the last element of b, until the two meet.
  const auto distance = static_cast<Index>(b.address - a.address) + reach(b);
  const Index lo = distance - (a.element_bytes - 1);
  const Index hi = distance + (b.element_bytes - 1);
  if (hi < 0 || lo > reach(a) + reach(b)) return false;

  Steps steps;
  for (const ByteBox* view : {&a, &b}) {
    for (int axis = 0; axis < max_rank; ++axis) {
      if (view->stride_bytes[axis] > 0) steps[view->stride_bytes[axis]] += view->extent[axis] - 1;
    }
  }
  merge_multiples(steps);
  Index budget = 1 << 22;
  return can_reach(steps.begin(), steps.end(), lo, hi, budget);
}

// The next two settle ordinary Views in less time than it takes to make a box.

bool ends_before(const Footprint& a, const Footprint& b) {
  std::uintptr_t last = 0;
  for (int axis = 0; axis < a.rank; ++axis) {
    if (a.extent[axis] == 0) return true;
    last += static_cast<std::uintptr_t>(a.extent[axis] - 1) * a.stride[axis];
  }
  return reinterpret_cast<std::uintptr_t>(a.data) + (last + 1) * a.element_bytes <=
         reinterpret_cast<std::uintptr_t>(b.data);
}

/// Whether each axis steps past all that the axes of no larger stride reach.
bool is_nested(const Footprint& view) {
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.extent[axis] == 0) return true;
  }
  for (int axis = 0; axis < view.rank; ++axis) {
    Index inner = 0;
    for (int other = 0; other < view.rank; ++other) {
      if (other != axis && view.stride[other] <= view.stride[axis])
        inner += (view.extent[other] - 1) * view.stride[other];
    }
    if (view.extent[axis] > 1 && view.stride[axis] <= inner) return false;
  }
  return true;
}

}  // namespace

Footprint Footprint::axes(int first, int count) const {
  Footprint some = *this;
  some.rank = count;
  std::copy_n(extent.begin() + first, count, some.extent.begin());
  std::copy_n(stride.begin() + first, count, some.stride.begin());
  return some;
}

bool same_elements(const Footprint& a, const Footprint& b) { return ByteBox(a) == ByteBox(b); }

bool overlap(const Footprint& a, const Footprint& b) {
  return !ends_before(a, b) && !ends_before(b, a) && boxes_overlap(ByteBox(a), ByteBox(b));
}

bool overlaps_itself(const Footprint& footprint) {
  if (is_nested(footprint)) return false;
  const ByteBox view(footprint);
  // Two elements differ first on some axis; shift them until the lower one has index 0 there.
  // Taking the largest stride first keeps the search short.
  std::array<int, max_rank> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  std::sort(axes.begin(), axes.end(),
            [&](int a, int b) { return view.stride_bytes[a] > view.stride_bytes[b]; });
  ByteBox first_slice = view;
  for (const int axis : axes) {
    ByteBox other_slices = first_slice;
    other_slices.address += static_cast<std::uintptr_t>(view.stride_bytes[axis]);
    other_slices.extent[axis] -= 1;
    first_slice.extent[axis] = 1;
    if (boxes_overlap(first_slice, other_slices)) return true;
  }
  return false;
}

}  // namespace karyon::detail
