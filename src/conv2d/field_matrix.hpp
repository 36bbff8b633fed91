// On a small field, a convolution is a small matrix from its cells to its results, whatever the
// boundary and however large the filter. A batch is then one matrix product, and so is its adjoint.
#pragma once

#include "backend/device_limits.hpp"
#include "conv2d/boxes.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// The tile of a team, and the cells of one stage.
template <class T>
inline constexpr int matrix_fields = 1024 / sizeof(T);
inline constexpr int matrix_results = 32;
inline constexpr int matrix_depth = 16;
inline constexpr int matrix_team_size = 128;

/// The images are fields, and so are the places along any axis that the filter does not mix.
struct FieldShape {
  ConvExtents fields{1, 1, 1, 1, 1};
  ConvExtents cells{1, 1, 1, 1, 1};    ///< of one field and group, in the array that is read
  ConvExtents results{1, 1, 1, 1, 1};  ///< in the one that is written
  Index groups = 1;

  template <class T>
  explicit FieldShape(const Convolution<T>& problem) : groups(problem.groups()) {
    deal_axes(problem);
    cells[1] = problem.group_channels();
    results[1] = problem.group_filters;
  }

  template <class T>
  explicit FieldShape(const SeparableConvolution<T>& problem) {
    deal_axes(problem);
    fields[1] = problem.input.extent[1];
  }

  template <class T>
  [[nodiscard]] double teams() const {
    return static_cast<double>(groups) * std::ceil(volume_of(fields) / matrix_fields<T>) *
           std::ceil(volume_of(results) / matrix_results);
  }

 private:
  template <class T>
  void deal_axes(const Images<T>& images) {
    fields[0] = images.input.extent[0];
    for (int axis = 2; axis < 5; ++axis) {
      const ImageAxis& own = images.axis(axis - 2);
      const Index read = images.input.extent[axis];
      const Index written = images.output.extent[axis];
      if (own.taps == 1 && own.stride == 1 && own.padding_before == 0 && read == written) {
        fields[axis] = read;
      } else {
        cells[axis] = read;
        results[axis] = written;
      }
    }
  }
};

/// The weights may have any strides, and need no zeros.
template <class T>
void convolve_as_matrix(Executor exec, const Convolution<T>& problem, Written written);
template <class T>
void pass_as_matrix(Executor exec, const SeparableConvolution<T>& problem, Written written);

}  // namespace karyon::detail::conv2d_kernels
