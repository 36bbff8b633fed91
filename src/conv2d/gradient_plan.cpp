#include "backend/has_device.hpp"
#include "conv2d/across.hpp"
#include "conv2d/direct_plan.hpp"
#include "conv2d/gradient.hpp"
#include "core/arrays.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

/// They do not follow the threads, so neither do a host's results.
Index parts_for(Index places, Index weights, Index most) {
  constexpr Index max_sums = 1 << 21;
  constexpr Index min_places = 1 << 12;
  return std::clamp<Index>(smaller(places / min_places, max_sums / weights), 1, most);
}

/// What a thread's strip of outputs runs through.
enum class StripAxis { rows, columns, planes };

template <class T>
Gradient<T> with_strips(const Gradient<T>& problem, StripAxis axis) {
  if (axis == StripAxis::rows) return for_strips(with_images_inside(problem));
  Gradient<T> turned = along_memory(problem);
  turned.swap(1, axis == StripAxis::columns ? 2 : 0);
  return turned;
}

enum class GradientKernel {
  plain,
  host_vectors,
  host_across_fields,
  device_strips,
  device_product
};

struct GradientChoice {
  GradientKernel kernel;
  Index parts;
  StripAxis axis = StripAxis::rows;  ///< for device_strips
};

template <class T>
GradientChoice choose_gradient_kernel(const Gradient<T>& problem, const Machine& machine) {
  using enum GradientKernel;
  const Index places = problem.output.size() / problem.output.extent[1];
  GradientChoice best{plain, parts_for(places, problem.sums.size(), machine.gpu ? 1 << 16 : 128)};
  if (problem.input.size() == 0 || places == 0) return best;
  if (!machine.gpu) {
    const double across = cost_of_gradient_across_fields(problem);
    const bool is_cheaper = across < unfit && across < cost_of_gradient_in_vectors(problem);
    return {is_cheaper ? host_across_fields : host_vectors, best.parts};
  }
  if constexpr (has_device) {
    GradientEffort least;
    const auto consider = [&](GradientKernel kernel, const GradientEffort& effort, StripAxis axis) {
      if (effort.instructions >= least.instructions) return;
      least = effort;
      best = {kernel, effort.parts, axis};
    };
    for (const StripAxis axis : {StripAxis::rows, StripAxis::columns, StripAxis::planes})
      consider(device_strips, effort_in_registers(with_strips(problem, axis), *machine.gpu), axis);
    consider(device_product, effort_by_product(problem, *machine.gpu), {});
  }
  return best;
}

}  // namespace

template <class T>
void find_filter_gradient(Executor exec, const Images<T>& forward, const Strided<T, 6>& filter) {
  Gradient<T> problem{forward, {nullptr, {1}, {}}};
  std::copy_n(filter.extent, 6, problem.sums.extent + 1);
  const Machine machine = machine_of(exec);
  const GradientChoice choice = choose_gradient_kernel(problem, machine);
  problem.sums.extent[0] = choice.parts;

  PlanSetup setup;
  const auto sums = setup.reserve<double>(problem.sums.size());
  const Index terms = filter.size() / forward.output.extent[1];
  const auto buffers =
      setup.reserve<T>(host_workspace_size<T>(machine, terms, hint_of(forward.output)));
  const Workspace<std::byte> memory(exec, "karyon::conv2d::workspace", setup.bytes);
  problem.sums = contiguous_like(sums.in(memory.data()), problem.sums);

  using enum GradientKernel;
  if (choice.kernel == plain) correlate_directly(exec, problem);
  if (choice.kernel == host_vectors)
    correlate_in_vectors(exec, problem, buffers.span_in(memory.data()));
  if (choice.kernel == host_across_fields)
    correlate_across_fields(exec, problem, buffers.span_in(memory.data()));
  if constexpr (has_device) {
    if (choice.kernel == device_strips)
      correlate_in_registers(exec, with_strips(problem, choice.axis));
    if (choice.kernel == device_product) correlate_by_product(exec, problem);
  }
  add_parts(exec, problem, filter);
}

KARYON_INSTANTIATE(KARYON_REALS, find_filter_gradient)

}  // namespace karyon::detail::conv2d_kernels
