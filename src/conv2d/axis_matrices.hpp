// A separable adjoint as a field's matrix for each axis in turn, which needs no padded copy.
#pragma once

#include "conv2d/field_matrix.hpp"
#include "core/arrays.hpp"

namespace karyon::detail::conv2d_kernels {

/// Takes an adjoint's problem, some images at a time.
template <class T>
class AxisMatrices {
 public:
  explicit AxisMatrices(const SeparableConvolution<T>& problem) : problem_(problem) {
    const FieldShape shape(problem);
    for (int along = 0; along < 3; ++along) {
      mixes_[along] = shape.cells[2 + along] * shape.results[2 + along] > 1;
      if (mixes_[along]) last_ = along;
    }
    ConvExtents extents = std::to_array(problem.input.extent);
    extents[0] = 1;
    for (int along = 0; along < last_; ++along) {
      extents[2 + along] = problem.output.extent[2 + along];
      if (mixes_[along]) image_cells_ += volume_of(extents);
    }
    if (fits())
      batch_ = equal_part(problem.input.extent[0], static_cast<Index>(room / image_cells_));
  }

  [[nodiscard]] bool fits() const { return image_cells_ > 0 && image_cells_ <= room; }
  [[nodiscard]] Index intermediate_cells() const {
    return batch_ * static_cast<Index>(image_cells_);
  }
  [[nodiscard]] Index batches() const { return ceil_div(problem_.input.extent[0], batch_); }

  /// To estimate their cost, the intermediates may be null.
  template <class Visit>
  void for_each_pass(Index batch, T* intermediates, const Visit& visit) const {
    SeparableConvolution<T> left = problem_;
    const Index images = smaller(batch_, left.input.extent[0] - batch * batch_);
    left.input = sliced(left.input, 0, batch * batch_, images);
    left.output = sliced(left.output, 0, batch * batch_, images);
    for (int along = 0; along < last_; ++along) {
      if (!mixes_[along]) continue;
      ConvExtents extents = std::to_array(left.input.extent);
      extents[2 + along] = left.output.extent[2 + along];
      SeparableConvolution<T> pass{
          {left.input, laid_out_like(intermediates, extents, left.output), {}, {}, {}}, {}};
      if (intermediates != nullptr) intermediates += pass.output.size();
      for (int other = 0; other < 3; ++other) pass.axis(other).size = extents[2 + other];
      std::swap(pass.axis(along), left.axis(along));
      std::swap(pass.factors[along], left.factors[along]);
      left.input = read_only(pass.output);
      visit(pass);
    }
    visit(left);
  }

 private:
  static constexpr double room = double{64 << 20} / sizeof(T);

  SeparableConvolution<T> problem_;
  std::array<bool, 3> mixes_{};
  int last_ = 0;            ///< its pass also takes the axes that mix no cells
  double image_cells_ = 0;  ///< of the intermediates
  Index batch_ = 1;
};

}  // namespace karyon::detail::conv2d_kernels
