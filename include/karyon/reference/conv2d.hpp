#pragma once

#include <karyon/conv2d/options.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace karyon::reference {
namespace detail {

/// The cell that position `at` of a padded axis shows, found by stepping back inside.
inline std::optional<std::int64_t> cell(std::int64_t at, std::int64_t size, Boundary boundary) {
  while (at < 0 || at >= size) {
    switch (boundary) {
      case Boundary::constant:
        return std::nullopt;
      case Boundary::clamp:
        return at < 0 ? 0 : size - 1;
      case Boundary::periodic:
        at += at < 0 ? size : -size;
        break;
      case Boundary::symmetric:
        at = at < 0 ? -1 - at : 2 * size - 1 - at;
        break;
      case Boundary::mirror:
        if (size == 1) return 0;
        at = at < 0 ? -at : 2 * size - 2 - at;
        break;
    }
  }
  return at;
}

}  // namespace detail

/// The loops that define karyon::conv2d, in long double, on host Views of rank 4. They check
/// nothing. `bias(k)` is anything that gives a number.
template <class Input, class Filter, class Bias, class Output,
          std::enable_if_t<Output::rank == 4, int> = 0>
void conv2d(const Input& input, const Filter& filter, const Bias& bias, const Output& output,
            const Conv2dOptions& options = {}) {
  using Index = std::int64_t;
  const auto extent = [](const auto& view, int axis) {
    return static_cast<Index>(view.extent(axis));
  };
  const auto padding_before = [&](int axis) -> Index {
    if (options.same == SamePadding::none) return options.padding[axis];
    const Index last_cell = (extent(output, 2 + axis) - 1) * options.stride[axis] +
                            (extent(filter, 2 + axis) - 1) * options.dilation[axis];
    const Index total = std::max<Index>(last_cell + 1 - extent(input, 2 + axis), 0);
    return options.same == SamePadding::odd_last ? total / 2 : total - total / 2;
  };
  const Index before[] = {padding_before(0), padding_before(1)};
  const auto source = [&](int axis, Index position, Index tap) {
    if (options.flip) tap = extent(filter, 2 + axis) - 1 - tap;
    return detail::cell(
        position * options.stride[axis] + tap * options.dilation[axis] - before[axis],
        extent(input, 2 + axis), options.boundary);
  };
  const auto fill = static_cast<typename Input::value_type>(options.fill);
  const auto window_sum = [&](Index n, Index k, Index p, Index q) {
    const Index first_channel = k / (extent(filter, 0) / options.groups) * extent(filter, 1);
    long double sum = bias(k);
    for (Index r = 0; r < extent(filter, 2); ++r) {
      for (Index s = 0; s < extent(filter, 3); ++s) {
        const auto h = source(0, p, r);
        const auto w = source(1, q, s);
        for (Index c = 0; c < extent(filter, 1); ++c) {
          const long double x = h && w ? input(n, first_channel + c, *h, *w) : fill;
          sum += x * filter(k, c, r, s);
        }
      }
    }
    sum *= options.alpha;
    if (options.beta != 0) sum += static_cast<long double>(options.beta) * output(n, k, p, q);
    return static_cast<typename Output::value_type>(sum);
  };
  for (Index n = 0; n < extent(output, 0); ++n) {
    for (Index k = 0; k < extent(output, 1); ++k) {
      for (Index p = 0; p < extent(output, 2); ++p) {
        for (Index q = 0; q < extent(output, 3); ++q) output(n, k, p, q) = window_sum(n, k, p, q);
      }
    }
  }
}

template <class Input, class Filter, class Output>
void conv2d(const Input& input, const Filter& filter, const Output& output,
            const Conv2dOptions& options = {}) {
  const auto no_bias = [](std::int64_t) { return 0; };
  reference::conv2d(input, filter, no_bias, output, options);
}

}  // namespace karyon::reference
