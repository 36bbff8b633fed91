#include "conv2d/separable_plan.hpp"

#include "backend/has_device.hpp"
#include "conv2d/across.hpp"
#include "conv2d/boxes.hpp"
#include "conv2d/direct_plan.hpp"
#include "core/copy.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

template <class T>
Index intermediate_cells(const Machine& machine, const FilterShape& shape, const OutputHint& hint) {
  if (shape.factors == 1) return 0;
  const Index bytes =
      machine.gpu ? Index{64} << 20 : machine.threads * (Index{shape.factors == 3 ? 4 : 1} << 20);
  double cells = static_cast<double>(bytes) / sizeof(T);
  if (hint.most) {
    ConvExtents spans = *hint.most;
    for (int along = 0; along < 3; ++along)
      spans[2 + along] = shape.axes[along].span(spans[2 + along]);
    cells = smaller(cells, (shape.factors - 1) * volume_of(spans));
  }
  return static_cast<Index>(larger(cells, (shape.factors - 1) * least_intermediate(shape)));
}

/// What the pass along an axis makes of a box: the later axes still have all their padded cells.
template <class T>
ConvExtents extents_after(const Images<T>& problem, int along, ConvExtents box) {
  for (int later = along + 1; later < 3; ++later)
    box[2 + later] = problem.axis(later).span(box[2 + later]);
  return box;
}

template <class T>
ConvExtents choose_box(const SeparableConvolution<T>& problem, Index capacity) {
  const ConvExtents whole = std::to_array(problem.output.extent);
  const auto& output = problem.output;
  const int fastest = std::ranges::min({4, 3, 2, 1, 0}, {}, [&](int axis) {
    return std::pair(whole[axis] == 1, output.stride[axis]);
  });
  ConvExtents best = cheapest_box(whole, whole, [&](const ConvExtents& box) {
    double cells = 0;
    for (int along = 0; along < 2; ++along) {
      if (problem.factors[along].extent[0] > 0)
        cells += volume_of(extents_after(problem, along, box));
    }
    // Short runs of memory cost more for each cell, and every box costs its launches.
    const double reads = cells + volume_of(extents_after(problem, -1, box));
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

/// The first pass settles every boundary. The later ones find all their cells inside.
template <class T, class Visit>
void for_each_pass(const SeparableConvolution<T>& box, T* intermediates, const Visit& visit) {
  const ConvExtents outputs = std::to_array(box.output.extent);
  Images<T> left = box;
  for (int along = 0; along < 3; ++along) {
    const Strided<const T, 1>& factor = box.factors[along];
    if (factor.extent[0] == 0) continue;
    Convolution<T> pass{left, {factor.data, {outputs[1], 1, 1, 1, 1, 1, 1}, {}}, {}, 1};
    pass.weights.extent[3 + along] = factor.extent[0];
    pass.weights.stride[3 + along] = factor.stride[0];
    if (along < 2) {
      pass.output = laid_out_like(intermediates, extents_after(box, along, outputs), box.output);
      if (intermediates != nullptr) intermediates += pass.output.size();
      pass.alpha = 1;
      pass.beta = 0;
      left.input = read_only(pass.output);
      left.axis(along) = {.size = outputs[2 + along]};
      for (int later = along + 1; later < 3; ++later) {
        ImageAxis& copied = pass.axis(later);
        copied.taps = copied.stride = copied.dilation = 1;
        left.axis(later).size = pass.output.extent[2 + later];
        left.axis(later).padding_before = 0;
      }
    }
    visit(pass);
  }
}

template <class T>
SeparableConvolution<T> box_of(const SeparableConvolution<T>& problem, const ConvExtents& corner,
                               const ConvExtents& extents) {
  SeparableConvolution<T> box = restricted(problem, corner, extents);
  box.input = sliced(box.input, 1, corner[1], extents[1]);
  box.output = sliced(box.output, 1, corner[1], extents[1]);
  return box;
}

template <class T>
double cycles_in_boxes(const SeparableConvolution<T>& given, Index capacity, int threads) {
  const SeparableConvolution<T> problem = along_memory(given);
  const ConvExtents box = choose_box(problem, capacity);
  double each = 0;
  for_each_pass<T>(box_of(problem, {}, box), nullptr,
                   [&](const Convolution<T>& pass) { each += host_cycles(pass, threads); });
  return each * volume_of(std::to_array(problem.output.extent)) / volume_of(box);
}

template <class T>
bool run_in_one_sweep([[maybe_unused]] Executor exec,
                      [[maybe_unused]] const SeparableConvolution<T>& problem) {
  if constexpr (has_device) {
    if (const auto sweep = as_one_sweep(problem, machine_of(exec))) {
      sweep_separably(exec, *sweep);
      return true;
    }
  }
  return false;
}

}  // namespace

template <class T>
SeparablePlan<T>::SeparablePlan(PlanSetup& setup, const Machine& machine, const FilterShape& shape,
                                const OutputHint& hint)
    : intermediates(setup.reserve<T>(intermediate_cells<T>(machine, shape, hint))) {
  Index terms = 0;
  for (int along = 3 - shape.factors; along < 3; ++along) {
    factors[along] = setup.reserve<T>(shape.axes[along].taps);
    terms += shape.axes[along].taps;
  }
  workspace = setup.reserve<T>(host_workspace_size<T>(machine, terms, hint));
}

template <class T>
void SeparablePlan<T>::set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const {
  for (int along = 0; along < 3; ++along) {
    if (factors[along].count == 0) continue;
    const Strided<const T, 1>& given = (*filter.factors)[along];
    copy_elements(exec, "karyon::conv2d::copy_factor", given,
                  contiguous_like(factors[along].in(memory), given));
  }
}

template <class T>
void SeparablePlan<T>::run(Executor exec, std::byte* memory, const Images<T>& images) const {
  SeparableConvolution<T> problem{images, {}};
  for (int along = 0; along < 3; ++along)
    problem.factors[along] = {factors[along].in(memory), {factors[along].count}, {1}};
  if (run_in_one_sweep(exec, problem)) return;
  if (const Machine machine = machine_of(exec); !machine.gpu) {
    const double across = cost_of_passes_across_fields(problem, Written::output, machine.threads);
    if (across < unfit && across < cycles_in_boxes(problem, intermediates.count, machine.threads))
      return pass_across_fields(exec, problem, Written::output, workspace.span_in(memory));
  }
  problem = along_memory(problem);
  const auto run_pass = [&](const Convolution<T>& pass) {
    sum_terms(exec, pass, Conv2dMethod::direct, workspace.span_in(memory));
  };
  for_each_box(std::to_array(problem.output.extent), choose_box(problem, intermediates.count),
               [&](const ConvExtents& corner, const ConvExtents& extents) {
                 for_each_pass(box_of(problem, corner, extents), intermediates.in(memory),
                               run_pass);
               });
}

template <class T>
double SeparablePlan<T>::cycles(const Images<T>& images, int threads) const {
  SeparableConvolution<T> problem{images, {}};
  for (int along = 0; along < 3; ++along)
    problem.factors[along] = {nullptr, {factors[along].count}, {1}};
  return smaller(cost_of_passes_across_fields(problem, Written::output, threads),
                 cycles_in_boxes(problem, intermediates.count, threads));
}

template <class T>
bool SeparablePlan<T>::run_unpacked(Executor exec, const Filter<T>& filter,
                                    const Images<T>& images) {
  const auto& given = *filter.factors;
  return run_in_one_sweep<T>(exec, {images, {given[0], given[1], given[2]}});
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS, SeparablePlan)

}  // namespace karyon::detail::conv2d_kernels
