#include "conv2d/plan.hpp"

#include "backend/has_device.hpp"
#include "conv2d/checks.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

template <class T>
Convolution<T> problem_of(const Conv2dLayer& layer, const Conv2dImages<T>& images,
                          const Strided<const T, 6>& weights, const Strided<const T, 1>& bias) {
  const Conv2dOptions& options = layer.options;
  const Conv2dExtents extents = std::to_array(images.input.extent);
  return {images.input,
          weights,
          bias,
          images.output,
          image_axis(extents, layer, 0),
          image_axis(extents, layer, 1),
          layer.filter[0] / options.groups,
          static_cast<T>(options.fill),
          static_cast<T>(options.alpha),
          static_cast<T>(options.beta)};
}

template <class T>
Index workspace_size(const Machine& machine, const Conv2dLayer& layer,
                     std::optional<Index> positions) {
  if (layer.options.method == Conv2dMethod::blas_gemm) {
    // A tile is as wide as a group's filters, and one output high at least.
    const auto [k, c, r, s] = layer.filter;
    const Index width = larger<Index>(k / layer.options.groups + c * r * s, 1);
    return width *
           std::clamp<Index>(max_blas_workspace / width, 1, positions.value_or(max_blas_workspace));
  }
  // In one call, the host kernel allocates for as many threads as it uses.
  return machine.gpu || positions ? 0 : machine.threads * vector_workspace_size<T>();
}

template <class T>
void run_kernel(Executor exec, Choice choice, const Convolution<T>& problem,
                std::span<T> workspace) {
  const Kernel kernel = choice.kernel;
  if (kernel == Kernel::plain) return convolve_directly(exec, problem);
  if (kernel == Kernel::host_vectors)
    return convolve_in_vectors(exec, along_memory(problem), workspace);
  if constexpr (has_blas) {
    if (kernel == Kernel::blas)
      return multiply_by_blas(exec, problem, workspace.data(), std::ssize(workspace));
  }
  if constexpr (has_device) {
    if (kernel == Kernel::device_scratch)
      return convolve_in_scratch(exec, along_memory(problem), choice.strip);
    if (kernel == Kernel::device_registers)
      return convolve_in_registers(exec, along_memory(problem));
    if (kernel == Kernel::device_product) return multiply_implicitly(exec, problem);
  }
}

}  // namespace

template <class T>
Setup<T>::Setup(const Machine& machine, const Conv2dLayer& checked, std::optional<Index> positions)
    : layer(checked),
      packing(choose_packing(layer, machine)),
      filter(reserve<T>(packing.size())),
      workspace(reserve<T>(workspace_size<T>(machine, layer, positions))) {}

template <class T>
void Setup<T>::set_filter(Executor exec, std::byte* memory, const Conv2dWeights<T>& given) const {
  pack_filter(exec, packing, given, layer.options.flip, filter.in(memory));
}

template <class T>
void Setup<T>::run(Executor exec, std::byte* memory, const Conv2dImages<T>& images) const {
  const T* const packed = filter.in(memory);
  const Convolution<T> problem =
      problem_of<T>(layer, images, packing.weights(packed),
                    {packed + packing.bias_offset(), {layer.filter[0]}, {1}});
  run_kernel(exec, choose_kernel(problem, packing.method, machine_of(exec)), problem,
             workspace.span_in(memory));
}

template <class T>
bool Setup<T>::run_unpacked(Executor exec, const Conv2dWeights<T>& given,
                            const Conv2dImages<T>& images) const {
  const auto taps = layer.options.flip ? flipped(given.filter) : given.filter;
  const Convolution<T> problem = problem_of(layer, images, packing.weights_in_place(taps),
                                            given.bias.value_or(Strided<const T, 1>{}));
  const Choice choice = choose_kernel(problem, packing.method, machine_of(exec));
  if (choice.kernel != Kernel::device_scratch) return false;
  run_kernel<T>(exec, choice, problem, {});
  return true;
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS, Setup)

}  // namespace karyon::detail::conv2d_kernels
