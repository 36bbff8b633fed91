#include "conv2d/separable_plan.hpp"

#include "backend/has_device.hpp"
#include "conv2d/across.hpp"
#include "conv2d/direct_plan.hpp"
#include "conv2d/separable_passes.hpp"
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

template <class T>
double cycles_in_boxes(const SeparableConvolution<T>& given, Index capacity, int threads) {
  const AxisPasses<T> problem = passes_of(given, true);
  const ConvExtents box = choose_box(problem, capacity);
  double each = 0;
  for_each_pass<T>(box_of(problem, {}, box), nullptr, [&](const Convolution<T>& pass, int along) {
    each += smaller(host_cycles(pass, threads), cost_of_pass_in_runs(pass, along, threads));
  });
  return each * volume_of(std::to_array(problem.output.extent)) / volume_of(box);
}

template <class T>
bool run_in_one_kernel([[maybe_unused]] Executor exec,
                       [[maybe_unused]] const SeparableConvolution<T>& problem) {
  if constexpr (has_device) {
    const Machine machine = machine_of(exec);
    if (machine.gpu && suits_a_matrix(problem, Written::output, *machine.gpu)) {
      pass_as_matrix(exec, problem, Written::output);
      return true;
    }
    if (const auto sweep = as_one_sweep(problem, machine)) {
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
  if (run_in_one_kernel(exec, problem)) return;
  const Machine machine = machine_of(exec);
  if (!machine.gpu) {
    const double across = cost_of_passes_across_fields(problem, Written::output, machine.threads);
    if (across < unfit && across < cycles_in_boxes(problem, intermediates.count, machine.threads))
      return pass_across_fields(exec, problem, Written::output, workspace.span_in(memory));
  }
  const AxisPasses<T> passes = passes_of(problem, !machine.gpu);
  const auto run_pass = [&](const Convolution<T>& pass, int along) {
    if (!machine.gpu &&
        cost_of_pass_in_runs(pass, along, machine.threads) < host_cycles(pass, machine.threads))
      return pass_in_runs(exec, pass, along, workspace.span_in(memory));
    sum_terms(exec, pass, Conv2dMethod::direct, workspace.span_in(memory));
  };
  for_each_box(std::to_array(passes.output.extent), choose_box(passes, intermediates.count),
               [&](const ConvExtents& corner, const ConvExtents& extents) {
                 for_each_pass(box_of(passes, corner, extents), intermediates.in(memory), run_pass);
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
  return run_in_one_kernel<T>(exec, {images, {given[0], given[1], given[2]}});
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS, SeparablePlan)

}  // namespace karyon::detail::conv2d_kernels
