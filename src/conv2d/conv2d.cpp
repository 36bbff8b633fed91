// conv2d: check the arguments, and choose an algorithm.
#include <algorithm>
#include <utility>

#include "conv2d/algorithms.hpp"
#include "support/checks.hpp"

namespace karyon::detail {

using namespace conv2d_kernels;

namespace {

constexpr Checks check_conv2d("karyon::conv2d");

void check_options(const Conv2dOptions& options) {
  for (int axis = 0; axis < 2; ++axis) {
    check_conv2d.require(options.stride[axis] >= 1, "stride[", axis, "] is ", options.stride[axis],
                         "; expected at least 1");
    check_conv2d.require(options.dilation[axis] >= 1, "dilation[", axis, "] is ",
                         options.dilation[axis], "; expected at least 1");
  }
  for (int side = 0; side < 4; ++side) {
    check_conv2d.require(options.padding[side] >= 0, "padding[", side, "] is ",
                         options.padding[side], "; expected at least 0");
  }
  check_conv2d.require(options.groups >= 1, "groups is ", options.groups, "; expected at least 1");
  check_conv2d.require(
      options.boundary >= Boundary::constant && options.boundary <= Boundary::mirror,
      "boundary is ", static_cast<int>(options.boundary),
      "; expected one of the values of karyon::Boundary");
}

Index output_extent(const ImageAxis& axis, int padding_after) {
  constexpr Index max_taps = Index{1} << 30;  // so that taps times dilation cannot overflow
  check_conv2d.require(axis.taps >= 1 && axis.taps <= max_taps, "filter has ", axis.taps,
                       " taps along an axis; expected 1 to ", max_taps);
  const Index slack =
      axis.size + axis.padding_before + padding_after - axis.dilation * (axis.taps - 1) - 1;
  return slack < 0 ? 0 : slack / axis.stride + 1;
}

template <class T>
void swap_last_axes(Strided<T, 4>& view) {
  std::swap(view.extent[2], view.extent[3]);
  std::swap(view.stride[2], view.stride[3]);
}

/// The kernels run along rows, so the problem is transposed where its columns lie closer together.
template <class T>
Convolution<T> along_memory(Convolution<T> problem) {
  const auto& output = problem.output;
  if (output.extent[2] > 1 && (output.extent[3] == 1 || output.stride[2] < output.stride[3])) {
    swap_last_axes(problem.input);
    swap_last_axes(problem.filter);
    swap_last_axes(problem.output);
    std::swap(problem.rows, problem.columns);
  }
  return problem;
}

}  // namespace

template <class T>
void conv2d(Executor exec, Strided<const T, 4> input, Strided<const T, 4> filter,
            Strided<T, 4> output, const Conv2dOptions& options) {
  check_options(options);
  check_conv2d.input("input", input);
  const Index channels = input.extent[1];
  const Index filters = filter.extent[0];
  check_conv2d.require(channels % options.groups == 0 && filters % options.groups == 0,
                       "groups is ", options.groups, "; expected a divisor of both the ", channels,
                       " channels of input and the ", filters, " filters");
  check_conv2d.input("filter", filter,
                     {filters, channels / options.groups, filter.extent[2], filter.extent[3]});
  const auto axis = [&](int along) {
    return ImageAxis{input.extent[2 + along], filter.extent[2 + along], options.stride[along],
                     options.padding[along],  options.dilation[along],  options.boundary};
  };
  check_conv2d.output("output", output,
                      {input.extent[0], filters, output_extent(axis(0), options.padding[2]),
                       output_extent(axis(1), options.padding[3])});
  check_conv2d.disjoint("output", output, "input", input);
  check_conv2d.disjoint("output", output, "filter", filter);
  if (output.size() == 0) return;
  check_conv2d.require(
      options.boundary == Boundary::constant || (input.extent[2] > 0 && input.extent[3] > 0),
      "input has planes of ", input.extent[2], " x ", input.extent[3],
      " cells; expected a cell for the boundary to repeat");

  const Region region("karyon::conv2d::convolve");
  const auto problem =
      along_memory(Convolution<T>{input, filter, output, axis(0), axis(1), options.groups});
  if (input.size() > 0) {
    if (!on_device(exec)) {
      if (convolve_in_vectors(exec, problem)) return;
    } else if constexpr (has_device) {
      if (convolve_in_registers(exec, problem)) return;
    }
  }
  convolve_directly(exec, problem);
}

template void conv2d(Executor, Strided<const float, 4>, Strided<const float, 4>, Strided<float, 4>,
                     const Conv2dOptions&);
template void conv2d(Executor, Strided<const double, 4>, Strided<const double, 4>,
                     Strided<double, 4>, const Conv2dOptions&);

}  // namespace karyon::detail
