// A checked convolution, as the kernels see it.
#pragma once

#include <karyon/conv2d/detail/calls.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include "conv2d/image_axis.hpp"

namespace karyon::detail::conv2d_kernels {

/// The GPU kernels count cells, outputs and weights in ints, with room for tiles that overshoot.
inline constexpr Index max_32_bit_extent = Index{1} << 30;

/// The cost of a kernel that cannot take a problem.
inline constexpr double unfit = std::numeric_limits<double>::infinity();

inline Divisor digit_of(Index base) { return Divisor(static_cast<int>(base)); }

/// As in a batch in LayoutLeft.
template <class T>
bool images_interleaved(const Strided<T, 5>& images) {
  return images.extent[0] > 1 && images.stride[0] < images.stride[4];
}

template <class T>
bool channels_last(const Strided<T, 5>& images) {
  const auto lies_inside = [&](int axis) {
    return images.extent[axis] == 1 || images.stride[1] < images.stride[axis];
  };
  return images.extent[1] > 1 && lies_inside(0) && lies_inside(4);
}

/// `count` elements along one axis, from `first` on and `step` apart.
template <class T, int Rank>
Strided<T, Rank> sliced(Strided<T, Rank> array, int axis, Index first, Index count,
                        Index step = 1) {
  if (array.data != nullptr) array.data += first * array.stride[axis];
  array.extent[axis] = count;
  array.stride[axis] *= step;
  return array;
}

template <class T, int Rank>
void swap_axes(Strided<T, Rank>& array, int a, int b) {
  std::swap(array.extent[a], array.extent[b]);
  std::swap(array.stride[a], array.stride[b]);
}

/// Of the forward call's arrays. An adjoint writes the input: its problem has the forward call's
/// axes, with the two arrays swapped, and the filters with the channels.
enum class Written { output, input, filter };

/// A place in the output, for all of its filters.
struct Position {
  Index n;
  Index z;
  Index p;
  Index q;
};

/// All of a call but its filter.
template <class T>
struct Images {
  Strided<const T, 5> input;  // (n, c, d, h, w)
  Strided<T, 5> output;       // (n, k, z, p, q)
  ImageAxis planes;
  ImageAxis rows;
  ImageAxis columns;
  T fill = 0;
  T alpha = 1;
  T beta = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const ImageAxis& axis(int along) const {
    return along == 0 ? planes : along == 1 ? rows : columns;
  }
  [[nodiscard]] ImageAxis& axis(int along) {
    return along == 0 ? planes : along == 1 ? rows : columns;
  }

  [[nodiscard]] KOKKOS_FUNCTION Index taps() const {
    return planes.taps * rows.taps * columns.taps;
  }

  /// Whether an axis has one cell, which is its one output's only term.
  [[nodiscard]] bool is_idle(int along) const {
    const ImageAxis& own = axis(along);
    return own.size == 1 && own.taps == 1 && own.padding_before == 0 &&
           output.extent[2 + along] == 1;
  }

  void swap(int a, int b) {
    swap_axes(input, 2 + a, 2 + b);
    swap_axes(output, 2 + a, 2 + b);
    std::swap(axis(a), axis(b));
  }

  [[nodiscard]] bool fits_32_bits() const {
    constexpr int overshoot = 64;
    const auto fits = [&](int along) {
      const ImageAxis& own = axis(along);
      const Index outputs = output.extent[2 + along];
      return std::max({own.size, std::abs(own.padding_before), outputs}) < max_32_bit_extent &&
             own.span(outputs + overshoot) < max_32_bit_extent;
    };
    return fits(0) && fits(1) && fits(2);
  }

  /// What tap (t, r, s) of an output meets in channel c, or null for the fill value.
  template <class Int = Index>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* cell_under(const Position& at, Index c,
                                                                Index t, Index r, Index s) const {
    const auto source = [](const ImageAxis& own, Index place, Index tap) {
      return own.source(own.position(static_cast<Int>(place), static_cast<Int>(tap)));
    };
    const Int d = source(planes, at.z, t);
    const Int h = source(rows, at.p, r);
    const Int w = source(columns, at.q, s);
    if (smaller(smaller(d, h), w) == ImageAxis::constant_cell) return nullptr;
    return &input(at.n, c, d, h, w);
  }

  /// One multiply-add, since a filter's outputs share the second product.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T scaled(T sum, T filter_bias) const {
    return alpha * sum + alpha * filter_bias;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(T sum, T filter_bias, T& cell) const {
    const T result = scaled(sum, filter_bias);
    cell = beta == 0 ? result : result + beta * cell;
  }

  /// The same for the first `count` of a thread's sums, with no branch for each.
  template <int Most, class Sum, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void finish_all(int count, T filter_bias, const Sum& sum,
                                              const Cell& cell) const {
    if (beta == 0 && count >= Most) {
      KARYON_UNROLL
      for (int i = 0; i < Most; ++i) cell(i) = scaled(sum(i), filter_bias);
    } else {
      KARYON_UNROLL
      for (int i = 0; i < Most; ++i) {
        if (i < count) finish(sum(i), filter_bias, cell(i));
      }
    }
  }
};

template <class T>
struct Convolution : Images<T> {
  Strided<const T, 7> weights;  // (group, pack, c, t, r, s, filter of the pack)
  Strided<const T, 1> bias;     // (k), or empty
  Index group_filters;

  [[nodiscard]] KOKKOS_FUNCTION Index groups() const { return weights.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION Index packs() const { return weights.extent[1]; }
  [[nodiscard]] KOKKOS_FUNCTION Index pack_size() const { return weights.extent[6]; }
  [[nodiscard]] KOKKOS_FUNCTION Index group_channels() const { return weights.extent[2]; }
  [[nodiscard]] KOKKOS_FUNCTION Index terms() const { return group_channels() * this->taps(); }

  void swap(int a, int b) {
    Images<T>::swap(a, b);
    swap_axes(weights, 3 + a, 3 + b);
  }

  [[nodiscard]] bool fits_32_bits() const {
    return weights.size() < max_32_bit_extent && Images<T>::fits_32_bits();
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T bias_of(Index filter) const {
    return bias.extent[0] > 0 ? bias(filter) : 0;
  }
};

/// Each channel on its own, under the outer product of some factors. An axis that the caller lacks
/// has an empty one.
template <class T>
struct SeparableConvolution : Images<T> {
  Strided<const T, 1> factors[3];

  void swap(int a, int b) {
    Images<T>::swap(a, b);
    std::swap(factors[a], factors[b]);
  }
};

/// What a factor makes of the constant, which pads the later axes too. Only a host can tell.
template <class T>
T filtered_constant(const Strided<const T, 1>& factor, T constant) {
  double sum = 0;
  for (Index tap = 0; tap < factor.extent[0]; ++tap) sum += double{constant} * factor(tap);
  return static_cast<T>(sum);
}

/// The output is only read. Each part of its places has sums of its own.
template <class T>
struct Gradient : Images<T> {
  Strided<double, 7> sums;  // (part, group, k, c, t, r, s)

  [[nodiscard]] KOKKOS_FUNCTION Index parts() const { return sums.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION Index groups() const { return sums.extent[1]; }
  [[nodiscard]] KOKKOS_FUNCTION Index group_filters() const { return sums.extent[2]; }
  [[nodiscard]] KOKKOS_FUNCTION Index group_channels() const { return sums.extent[3]; }
  [[nodiscard]] KOKKOS_FUNCTION Index terms() const { return group_channels() * this->taps(); }

  void swap(int a, int b) {
    Images<T>::swap(a, b);
    swap_axes(sums, 4 + a, 4 + b);
  }
};

/// For kernels that run along rows, the axes are put in the order of the output's memory. Those of
/// one output come first.
template <class Problem>
Problem along_memory(Problem problem) {
  const auto& output = problem.output;
  for (const int a : {0, 1, 0}) {
    const bool lies_inside =
        output.extent[3 + a] == 1 || output.stride[2 + a] < output.stride[3 + a];
    if (output.extent[2 + a] > 1 && lies_inside) problem.swap(a, a + 1);
  }
  return problem;
}

/// The same problem as one image, with the images along an idle axis.
template <class Problem>
Problem with_images_along(Problem problem, int idle) {
  swap_axes(problem.input, 0, 2 + idle);
  swap_axes(problem.output, 0, 2 + idle);
  problem.axis(idle) = {.size = problem.input.extent[2 + idle]};
  return problem;
}

/// The axes in the order of memory, with the images among them if an axis is idle.
template <class Problem>
Problem with_images_inside(const Problem& problem) {
  for (int along = 0; along < 3 && problem.output.extent[0] > 1; ++along) {
    if (problem.is_idle(along)) return along_memory(with_images_along(problem, along));
  }
  return along_memory(problem);
}

/// The part of a problem that gives a box of outputs, in all channels.
template <class Problem>
Problem restricted(Problem problem, const ConvExtents& corner, const ConvExtents& extents) {
  problem.input = sliced(problem.input, 0, corner[0], extents[0]);
  for (const int axis : {0, 2, 3, 4})
    problem.output = sliced(problem.output, axis, corner[axis], extents[axis]);
  for (int along = 0; along < 3; ++along)
    problem.axis(along).padding_before -= corner[2 + along] * problem.axis(along).stride;
  return problem;
}

/// For kernels whose threads take strips down the rows: those get the taps, or else the most
/// outputs, that the columns leave.
template <class Problem>
Problem for_strips(Problem problem) {
  problem = along_memory(problem);
  if (problem.is_idle(0) && problem.is_idle(1)) return along_memory(with_images_along(problem, 1));
  if (problem.rows.taps == 1 && problem.planes.taps > 1 && problem.output.extent[2] > 1)
    problem.swap(0, 1);
  return problem;
}

}  // namespace karyon::detail::conv2d_kernels
