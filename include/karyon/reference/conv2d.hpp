#pragma once

#include <karyon/conv2d/options.hpp>

#include <cstdint>
#include <optional>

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

/// The loops that define karyon::conv2d, in long double, on host Views. They check nothing.
template <class Input, class Filter, class Output>
void conv2d(const Input& input, const Filter& filter, const Output& output,
            const Conv2dOptions& options = {}) {
  using Index = std::int64_t;
  const auto extent = [](const auto& view, int axis) {
    return static_cast<Index>(view.extent(axis));
  };
  const auto source = [&](int axis, Index position, Index tap) {
    return detail::cell(
        position * options.stride[axis] + tap * options.dilation[axis] - options.padding[axis],
        extent(input, 2 + axis), options.boundary);
  };
  const auto window_sum = [&](Index n, Index k, Index p, Index q) {
    const Index first_channel = k / (extent(filter, 0) / options.groups) * extent(filter, 1);
    long double sum = 0;
    for (Index r = 0; r < extent(filter, 2); ++r) {
      for (Index s = 0; s < extent(filter, 3); ++s) {
        const auto h = source(0, p, r);
        const auto w = source(1, q, s);
        for (Index c = 0; c < extent(filter, 1); ++c) {
          const long double x = h && w ? input(n, first_channel + c, *h, *w) : 0;
          sum += x * filter(k, c, r, s);
        }
      }
    }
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

}  // namespace karyon::reference
