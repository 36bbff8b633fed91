#pragma once

#include <karyon/conv2d/options.hpp>

#include <algorithm>

#include "common/catalogue.hpp"

namespace karyon::check {

struct Conv2dShape {
  /// The input repeats after so many cells along each axis, and so does the inside of the output.
  static constexpr int period = 11;

  Index images;
  int channels;
  std::array<int, 2> sides;
  int filters;
  std::array<int, 2> taps;
  Conv2dOptions options = {};  ///< with padding that is less than the filter's reach
  Layout layout = Layout::right;
  bool planned = false;

  [[nodiscard]] int reach(int axis) const { return options.dilation[axis] * (taps[axis] - 1) + 1; }
  [[nodiscard]] int outputs(int axis) const {
    const int slack = sides[axis] + options.padding[axis] + options.padding[2 + axis] - reach(axis);
    return slack < 0 ? 0 : slack / options.stride[axis] + 1;
  }
  /// The outputs at each end of an axis that may see padding.
  [[nodiscard]] int edge(int axis) const {
    return std::max(options.padding[axis], options.padding[2 + axis]);
  }
  [[nodiscard]] double terms() const { return 1.0 * channels / options.groups * taps[0] * taps[1]; }
  [[nodiscard]] double output_size() const {
    return static_cast<double>(images) * filters * outputs(0) * outputs(1);
  }

  /// A one-shot cross-correlation in NCHW, with zeros alike on both sides, as the peers take it.
  [[nodiscard]] bool is_plain() const {
    return layout == Layout::right && !planned && options.method == Conv2dMethod::automatic &&
           options.boundary == Boundary::constant && !options.flip &&
           options.padding[0] == options.padding[2] && options.padding[1] == options.padding[3];
  }

  /// The same with few images and few periods, for the reference loops.
  [[nodiscard]] Conv2dShape shrunk() const {
    Conv2dShape few = *this;
    few.images = std::min<Index>(images, 3);
    for (const int axis : {0, 1}) {
      while (few.outputs(axis) >= 2 * (edge(axis) + period))
        few.sides[axis] -= period * options.stride[axis];
    }
    return few;
  }
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry conv2d_entry(Size size, const Conv2dShape& shape);

}  // namespace karyon::check
