// A separable convolution as a plain one for each axis, box by box.
#pragma once

#include <cmath>
#include <span>

#include "backend/execution.hpp"
#include "conv2d/boxes.hpp"
#include "core/arrays.hpp"

namespace karyon::detail::conv2d_kernels {

/// Each pass leaves the cells that the later ones need.
template <class T>
struct AxisPasses : SeparableConvolution<T> {
  bool on_host;

  /// Whether the passes before an axis's own take all its cells as they are, and leave its
  /// padding to that one. They change any constant but 0, and only a host can work out how.
  [[nodiscard]] bool pads_late(int along, Index outputs) const {
    const ImageAxis& own = this->axis(along);
    return own.size > 0 && own.span(outputs) >= own.size &&
           (on_host || own.boundary != Boundary::constant || this->fill == 0);
  }

  [[nodiscard]] bool has_pass(int along) const { return this->factors[along].extent[0] > 0; }
  [[nodiscard]] int last_pass() const { return has_pass(2) ? 2 : has_pass(1) ? 1 : 0; }

  [[nodiscard]] ConvExtents extents_after(int along, ConvExtents box) const {
    for (int later = along + 1; later < 3; ++later) {
      const ImageAxis& own = this->axis(later);
      Index& side = box[2 + later];
      if (has_pass(later)) side = pads_late(later, side) ? own.size : own.span(side);
    }
    return box;
  }
};

template <class T>
ConvExtents choose_box(const AxisPasses<T>& problem, Index capacity) {
  const ConvExtents whole = std::to_array(problem.output.extent);
  const auto& output = problem.output;
  const int fastest = std::ranges::min({4, 3, 2, 1, 0}, {}, [&](int axis) {
    return std::pair(whole[axis] == 1, output.stride[axis]);
  });
  ConvExtents best = cheapest_box(whole, whole, [&](const ConvExtents& box) {
    double cells = 0;
    for (int along = 0; along < problem.last_pass(); ++along) {
      if (problem.has_pass(along)) cells += volume_of(problem.extents_after(along, box));
    }
    // Short runs of memory cost more for each cell, and every box costs its launches.
    const double reads = cells + volume_of(problem.extents_after(-1, box));
    const double each = (reads + volume_of(box)) * (1 + 64.0 / static_cast<double>(box[fastest]));
    const auto room = static_cast<double>(capacity);
    return BoxRating{box_count(whole, box) * (each + room / 8 + 1), cells - room};
  });
  // The kernels take strips and vectors, which odd sides would leave half empty.
  for (int axis = 2; axis < 5; ++axis) {
    const Index unit = best[axis] > 32 ? 16 : 8;
    if (best[axis] < whole[axis] && best[axis] > unit) best[axis] -= best[axis] % unit;
  }
  return best;
}

/// To estimate their cost, the intermediates and the factors may be null.
template <class T, class Visit>
void for_each_pass(const AxisPasses<T>& box, T* intermediates, const Visit& visit) {
  const ConvExtents outputs = std::to_array(box.output.extent);
  Images<T> left = box;
  for (int along = 0; along < 3; ++along) {
    if (!box.has_pass(along)) continue;
    const Strided<const T, 1>& factor = box.factors[along];
    Convolution<T> pass{left, {factor.data, {outputs[1], 1, 1, 1, 1, 1, 1}, {}}, {}, 1};
    pass.weights.extent[3 + along] = factor.extent[0];
    pass.weights.stride[3 + along] = factor.stride[0];
    if (along == box.last_pass()) return visit(pass, along);
    pass.output = laid_out_like(intermediates, box.extents_after(along, outputs), box.output);
    if (intermediates != nullptr) intermediates += pass.output.size();
    pass.alpha = 1;
    pass.beta = 0;
    left.input = read_only(pass.output);
    if (box.on_host && factor.data != nullptr) left.fill = filtered_constant(factor, left.fill);
    for (int other = 0; other < 3; ++other) {
      ImageAxis& taken = pass.axis(other);
      ImageAxis& next = left.axis(other);
      if (other <= along || !box.has_pass(other)) {
        next = {.size = outputs[2 + other]};
      } else if (box.pads_late(other, outputs[2 + other])) {
        taken = {.size = taken.size};
      } else {
        taken.taps = taken.stride = taken.dilation = 1;
        next.size = pass.output.extent[2 + other];
        next.padding_before = 0;
      }
    }
    visit(pass, along);
  }
}

/// A factor of one tap needs no pass where a host can put it in alpha, as long as one pass is left.
template <class T>
AxisPasses<T> passes_of(const SeparableConvolution<T>& given, bool on_host) {
  AxisPasses<T> problem{along_memory(given), on_host};
  for (int along = 0; along < 3 && on_host; ++along) {
    Strided<const T, 1>& factor = problem.factors[along];
    const bool has_others = problem.has_pass((along + 1) % 3) || problem.has_pass((along + 2) % 3);
    if (factor.extent[0] != 1 || !has_others) continue;
    const T alpha = factor.data == nullptr ? 1 : problem.alpha * factor(0);
    if (!std::isnormal(alpha)) continue;
    problem.alpha = alpha;
    factor = {};
  }
  return problem;
}

template <class T>
AxisPasses<T> box_of(const AxisPasses<T>& problem, const ConvExtents& corner,
                     const ConvExtents& extents) {
  AxisPasses<T> box = restricted(problem, corner, extents);
  box.input = sliced(box.input, 1, corner[1], extents[1]);
  box.output = sliced(box.output, 1, corner[1], extents[1]);
  return box;
}

/// A host kernel for one pass, with its cost and workspace as in across.hpp.
template <class T>
double cost_of_pass_in_runs(const Convolution<T>& pass, int along, int threads);
template <class T>
void pass_in_runs(Executor exec, const Convolution<T>& pass, int along, std::span<T> workspace);

}  // namespace karyon::detail::conv2d_kernels
