#pragma once

#include <karyon/conv2d/options.hpp>

#include <algorithm>
#include <cmath>

#include "common/catalogue.hpp"

namespace karyon::check {

enum class ConvCall { forward, adjoint, filter_gradient };

/// A line or an image is a volume whose last axes have one cell and one tap.
struct Conv2dShape {
  /// What is read repeats after so many cells along each axis, and so does the inside of the
  /// result.
  static constexpr int period = 11;

  int axes;
  Index images;
  int channels;
  std::array<int, 3> sides;
  int filters;
  std::array<int, 3> taps;
  Conv3dOptions options = {};  ///< with padding in place of `same`
  Layout layout = Layout::right;
  bool planned = false;
  bool separable = false;  ///< there are then as many filters as channels, in one group
  ConvCall call = ConvCall::forward;

  [[nodiscard]] int reach(int axis) const { return options.dilation[axis] * (taps[axis] - 1) + 1; }
  [[nodiscard]] int outputs(int axis) const {
    const int slack = sides[axis] + options.padding[axis] + options.padding[3 + axis] - reach(axis);
    return slack < 0 ? 0 : slack / options.stride[axis] + 1;
  }
  [[nodiscard]] int group_channels() const { return separable ? 1 : channels / options.groups; }
  [[nodiscard]] double terms() const {
    if (separable) return taps[0] + taps[1] + taps[2] + axes - 3;
    return 1.0 * group_channels() * taps[0] * taps[1] * taps[2];
  }
  [[nodiscard]] double input_size() const {
    return static_cast<double>(images) * channels * sides[0] * sides[1] * sides[2];
  }
  [[nodiscard]] double output_size() const {
    return static_cast<double>(images) * filters * outputs(0) * outputs(1) * outputs(2);
  }

  /// Of an output. A transform takes three for each point and level, each way, for two outputs.
  [[nodiscard]] double multiply_adds() const {
    if (options.method != Conv2dMethod::fft) return terms();
    const double levels = std::log2(1.0 * reach(0) * reach(1) * reach(2)) + axes;
    return 1.5 * levels * (1 + 1.0 * channels / filters) + 2 * group_channels();
  }

  /// Pads so that there are as many windows as cells.
  void pad_to_same() {
    for (int axis = 0; axis < 3; ++axis) {
      options.padding[axis] = (reach(axis) - 1) / 2;
      options.padding[3 + axis] = reach(axis) / 2;
    }
  }

  template <int Axes>
  [[nodiscard]] detail::ConvOptions<Axes> own_options() const {
    detail::ConvOptions<Axes> own{.groups = options.groups,
                                  .boundary = options.boundary,
                                  .fill = options.fill,
                                  .flip = options.flip,
                                  .alpha = options.alpha,
                                  .beta = options.beta,
                                  .method = options.method};
    for (int axis = 0; axis < Axes; ++axis) {
      own.stride[axis] = options.stride[axis];
      own.dilation[axis] = options.dilation[axis];
      own.padding[axis] = options.padding[axis];
      own.padding[Axes + axis] = options.padding[3 + axis];
    }
    return own;
  }

  /// A one-shot cross-correlation in NCHW, with zeros alike on both sides, as the peers take it.
  [[nodiscard]] bool is_plain() const {
    return axes == 2 && call == ConvCall::forward && !separable && layout == Layout::right &&
           !planned && options.method == Conv2dMethod::automatic &&
           options.boundary == Boundary::constant && !options.flip &&
           options.padding[0] == options.padding[3] && options.padding[1] == options.padding[4];
  }

  /// The cells at each end of an axis of the result that do not repeat, with less padding than
  /// reach.
  [[nodiscard]] int edge(int axis) const {
    if (call == ConvCall::adjoint) return reach(axis) + options.stride[axis];
    return std::max(options.padding[axis], options.padding[3 + axis]);
  }

  /// The same with few images and few periods, for the reference loops.
  [[nodiscard]] Conv2dShape shrunk() const {
    Conv2dShape few = *this;
    few.images = std::min<Index>(images, 3);
    for (int axis = 0; axis < 3; ++axis) {
      const int spare_periods = (outputs(axis) - 2 * edge(axis)) / period - 1;
      few.sides[axis] -= std::max(spare_periods, 0) * period * options.stride[axis];
    }
    return few;
  }
};

std::string name_of(const Conv2dShape& shape, bool in_float);

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry conv2d_entry(Size size, const Conv2dShape& shape);

}  // namespace karyon::check
