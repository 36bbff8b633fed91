#include "conv2d/direct_plan.hpp"

#include "backend/has_device.hpp"
#include "conv2d/across.hpp"
#include "conv2d/channel_parts.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

/// A tile is as wide as a group's filters, and one output high at least.
Index blas_workspace_size(const FilterShape& shape, const OutputHint& hint) {
  const Index width = larger<Index>(shape.filters + shape.terms(), 1);
  const auto& most = hint.most;
  const Index positions =
      most ? (*most)[0] * (*most)[2] * (*most)[3] * (*most)[4] : max_blas_workspace;
  return width * std::clamp<Index>(max_blas_workspace / width, 1, positions);
}

Index part_sums_size(const Packing& packing, const Machine& machine, const OutputHint& hint) {
  const FilterShape& shape = packing.shape;
  if (!machine.gpu || packing.method == Conv2dMethod::blas_gemm || shape.groups > 1 ||
      shape.channels < 2 || shape.terms() < min_terms_for_parts)
    return 0;
  if (!hint.most) return max_part_sums;
  const double outputs = volume_of(*hint.most);
  if (2 * outputs > max_part_sums) return 0;
  return static_cast<Index>(smaller(outputs * static_cast<double>(shape.channels), max_part_sums));
}

template <class T>
void run_kernel(Executor exec, Choice choice, const Convolution<T>& problem,
                std::span<T> workspace) {
  const Kernel kernel = choice.kernel;
  if (kernel == Kernel::plain) return convolve_directly(exec, problem);
  if (kernel == Kernel::host_vectors) return convolve_in_vectors(exec, problem, workspace);
  if (kernel == Kernel::host_across_fields)
    return convolve_across_fields(exec, problem, Written::output, workspace);
  if constexpr (has_blas) {
    if (kernel == Kernel::blas)
      return multiply_by_blas(exec, problem, workspace.data(), std::ssize(workspace));
  }
  if constexpr (has_device) {
    if (kernel == Kernel::device_scratch)
      return convolve_in_scratch(exec, for_strips(problem), choice.strip);
    if (kernel == Kernel::device_lines) return convolve_in_lines(exec, for_strips(problem));
    if (kernel == Kernel::device_registers) return convolve_in_registers(exec, for_strips(problem));
    if (kernel == Kernel::device_stencil) return sweep_stencil(exec, for_strips(problem));
    if (kernel == Kernel::device_product) return multiply_implicitly(exec, problem);
    if (kernel == Kernel::device_matrix) return convolve_as_matrix(exec, problem, Written::output);
  }
}

}  // namespace

template <class T>
Index host_workspace_size(const Machine& machine, Index terms, const OutputHint& hint) {
  if (machine.gpu) return 0;
  const double threads = machine.threads;
  const double useful =
      hint.most ? volume_of(*hint.most) * static_cast<double>(terms) / min_terms_per_worker
                : threads;
  return static_cast<Index>(std::clamp(useful, 1.0, threads)) * vector_workspace_size<T>();
}

template <class T>
void sum_terms(Executor exec, const Convolution<T>& problem, Conv2dMethod method,
               std::span<T> workspace) {
  run_kernel(exec, choose_kernel(problem, method, machine_of(exec)), problem, workspace);
}

template <class T>
DirectPlan<T>::DirectPlan(PlanSetup& setup, const Machine& machine, const Packing& chosen,
                          const OutputHint& hint)
    : packing(chosen),
      weights(setup.reserve<T>(packing.size())),
      bias(setup.reserve<T>(packing.shape.groups * packing.shape.filters)),
      workspace(
          setup.reserve<T>(packing.method == Conv2dMethod::blas_gemm
                               ? blas_workspace_size(packing.shape, hint)
                               : host_workspace_size<T>(machine, packing.shape.terms(), hint))),
      part_sums(setup.reserve<T>(part_sums_size(packing, machine, hint))) {}

template <class T>
void DirectPlan<T>::set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const {
  pack_filter<T>(exec, filter, packing.weights(weights.in(memory)),
                 {bias.in(memory), {bias.count}, {1}});
}

template <class T>
void DirectPlan<T>::run(Executor exec, std::byte* memory, const Images<T>& images) const {
  const Convolution<T> problem{images,
                               packing.weights<const T>(weights.in(memory)),
                               {bias.in(memory), {bias.count}, {1}},
                               packing.shape.filters};
  const Index length =
      choose_part_length(problem, packing.method, machine_of(exec), part_sums.count);
  if (length == 0) return sum_terms(exec, problem, packing.method, workspace.span_in(memory));
  const ChannelParts<T> parts(problem, length, part_sums.in(memory));
  sum_terms<T>(exec, parts.whole_parts, packing.method, {});
  if (parts.rest) sum_terms<T>(exec, *parts.rest, packing.method, {});
  add_channel_parts(exec, problem, parts.sums);
}

template <class T>
bool DirectPlan<T>::run_unpacked(Executor exec, const Filter<T>& filter,
                                 const Images<T>& images) const {
  const Machine machine = machine_of(exec);
  Convolution<T> problem{images, packing.weights<const T>(nullptr), filter.bias,
                         packing.shape.filters};
  const Choice choice = choose_kernel(problem, packing.method, machine);
  using enum Kernel;
  if (choice.kernel != device_scratch && choice.kernel != device_lines &&
      choice.kernel != device_stencil && choice.kernel != device_matrix)
    return false;
  if (choose_part_length(problem, packing.method, machine, part_sums.count) > 0) return false;
  problem.weights = packing.weights_in_place(filter.taps);
  run_kernel<T>(exec, choice, problem, {});
  return true;
}

template <class T>
double DirectPlan<T>::cycles(const Images<T>& images, int threads) const {
  return host_cycles<T>({images, packing.weights<const T>(nullptr), {}, packing.shape.filters},
                        threads);
}

KARYON_INSTANTIATE(KARYON_REALS, host_workspace_size)
KARYON_INSTANTIATE(KARYON_REALS, sum_terms)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS, DirectPlan)

}  // namespace karyon::detail::conv2d_kernels
