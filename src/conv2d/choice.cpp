// The choice of method for a filter, and of kernel for the images of one call.
#include <optional>
#include <utility>

#include "conv2d/algorithms.hpp"
#include "conv2d/checks.hpp"
#include "conv2d/packing.hpp"
#include "support/has_device.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T, int Rank>
void swap_axes(Strided<T, Rank>& view, int first) {
  std::swap(view.extent[first], view.extent[first + 1]);
  std::swap(view.stride[first], view.stride[first + 1]);
}

template <class T>
Convolution<T> problem_of(const Conv2dSetup& setup, const Conv2dImages<T>& images,
                          const Strided<const T, 6>& weights, const Strided<const T, 1>& bias) {
  const Conv2dOptions& options = setup.options;
  const Conv2dExtents extents = std::to_array(images.input.extent);
  return {images.input,
          weights,
          bias,
          images.output,
          image_axis(extents, setup, 0),
          image_axis(extents, setup, 1),
          setup.filter[0] / options.groups,
          static_cast<T>(options.fill),
          static_cast<T>(options.alpha),
          static_cast<T>(options.beta)};
}

/// For kernels that run along rows, the problem is transposed where its columns lie closer.
template <class T>
Convolution<T> along_memory(Convolution<T> problem) {
  const auto& output = problem.output;
  if (output.extent[2] > 1 && (output.extent[3] == 1 || output.stride[2] < output.stride[3])) {
    swap_axes(problem.input, 2);
    swap_axes(problem.weights, 3);
    swap_axes(problem.output, 2);
    std::swap(problem.rows, problem.columns);
  }
  return problem;
}

/// Nothing, where the kernel in registers suits better.
template <class T>
std::optional<Strip> strip_in_scratch(const Convolution<T>& problem) {
  const auto skips = [](const ImageAxis& axis) { return axis.stride > 1 || axis.dilation > 1; };
  if (skips(problem.rows) || skips(problem.columns)) return std::nullopt;
  const bool many_channels = problem.group_channels() > 4;
  if (channels_last(problem.input) || channels_last(problem.output)) {
    // A stage takes one number from each sector, and the cache must keep the rest for the next
    // channels. It can do so under the shortest strips.
    if (problem.groups() == 1 && many_channels) return Strip::two_packs;
    return std::nullopt;
  }
  if (problem.pack_size() > 1)
    return many_channels && problem.packs() % 2 == 0 ? Strip::two_packs : Strip::one_pack;
  // One large filter is bound by its reads of scratch, of which tall strips make fewer.
  const bool tall = problem.rows.taps * problem.columns.taps * Index{sizeof(T)} >= 200 &&
                    problem.output.extent[2] >= 128 && !images_interleaved(problem.output);
  return tall ? Strip::one_filter_tall : Strip::one_filter;
}

template <class T>
bool convolve_in_scratch_if_suited(Executor exec, const Convolution<T>& by_rows) {
  const std::optional<Strip> strip = strip_in_scratch(by_rows);
  return strip && convolve_in_scratch(exec, by_rows, *strip);
}

template <class T>
bool convolve_in_tiles(Executor exec, Conv2dMethod method, const Convolution<T>& problem,
                       std::span<T> workspace) {
  if constexpr (has_device) {
    if (on_device(exec)) {
      if (method != Conv2dMethod::direct) return multiply_implicitly(exec, problem);
      const Convolution<T> by_rows = along_memory(problem);
      return convolve_in_scratch_if_suited(exec, by_rows) || convolve_in_registers(exec, by_rows);
    }
  }
  return convolve_in_vectors(exec, along_memory(problem), workspace);
}

}  // namespace

Packing::Packing(Executor exec, const Conv2dSetup& setup)
    : filter_(setup.filter), groups_(setup.options.groups), method_(setup.options.method) {
  const Index filters = filter_[0] / groups_;
  if (method_ == Conv2dMethod::automatic) {
    // With fewer, too much of the product's pack would be zeros.
    const int dense = on_device(exec) ? product_pack / 2 + 1 : 2 * register_pack;
    method_ = filters >= dense ? Conv2dMethod::implicit_gemm : Conv2dMethod::direct;
  }
  const bool direct = method_ == Conv2dMethod::direct;
  if (method_ == Conv2dMethod::blas_gemm) {
    pack_ = larger<Index>(filters, 1);
  } else if (!on_device(exec)) {
    pack_ = vector_pack(direct ? smaller<Index>(filters, register_pack) : filters);
  } else if (direct) {
    pack_ = filters > 1 ? register_pack : 1;
  } else {
    pack_ = product_pack;
    channels_innermost_ = true;
  }
}

template <class T>
void convolve(Executor exec, const Conv2dSetup& setup, const Conv2dImages<T>& images,
              std::span<T> memory) {
  const Packing packing(exec, setup);
  const Convolution<T> problem =
      problem_of<T>(setup, images, packing.weights<const T>(memory.data()),
                    {memory.data() + packing.bias_offset(), {setup.filter[0]}, {1}});
  if (images.input.size() > 0) {
    const std::span<T> workspace = memory.subspan(packing.workspace_offset());
    if constexpr (has_blas) {
      if (packing.method() == Conv2dMethod::blas_gemm)
        return multiply_by_blas(exec, problem, workspace.data(), std::ssize(workspace));
    }
    if (convolve_in_tiles(exec, packing.method(), problem, workspace)) return;
  }
  convolve_directly(exec, problem);
}

template <class T>
bool convolve_unpacked(Executor exec, const Conv2dSetup& setup, const Conv2dImages<T>& images,
                       const Conv2dWeights<T>& given) {
  if constexpr (has_device) {
    const Packing packing(exec, setup);
    if (on_device(exec) && packing.method() == Conv2dMethod::direct && images.input.size() > 0) {
      const auto filter = setup.options.flip ? flipped(given.filter) : given.filter;
      return convolve_in_scratch_if_suited(
          exec, along_memory(problem_of(setup, images, packing.weights_in_place(filter),
                                        given.bias.value_or(Strided<const T, 1>{}))));
    }
  }
  return false;
}

template bool convolve_unpacked(Executor, const Conv2dSetup&, const Conv2dImages<float>&,
                                const Conv2dWeights<float>&);
template bool convolve_unpacked(Executor, const Conv2dSetup&, const Conv2dImages<double>&,
                                const Conv2dWeights<double>&);
template void convolve(Executor, const Conv2dSetup&, const Conv2dImages<float>&, std::span<float>);
template void convolve(Executor, const Conv2dSetup&, const Conv2dImages<double>&,
                       std::span<double>);

}  // namespace karyon::detail::conv2d_kernels
