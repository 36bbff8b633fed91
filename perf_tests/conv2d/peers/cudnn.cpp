// cuDNN's forward convolution, with the fastest algorithm that its own search finds, and no TF32.
#include <cudnn.h>

#include <array>

#include "conv2d/workload.hpp"
#include "perf/cuda_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
Contender prepare_cudnn(check::Conv2dWorkload<T>& work) {
  constexpr cudnnDataType_t type = std::is_same_v<T, float> ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
  const check::Conv2dShape& shape = work.shape;
  const Conv3dOptions& options = shape.options;
  const auto cudnn = owned(cudnnCreate, cudnnDestroy);
  succeed(cudnnSetStream(cudnn.get(), timed_stream()));
  const auto tensor = [&](int channels, int height, int width) {
    auto descriptor = owned(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    succeed(cudnnSetTensor4dDescriptor(descriptor.get(), CUDNN_TENSOR_NCHW, type,
                                       static_cast<int>(shape.images), channels, height, width));
    return descriptor;
  };
  const auto x = tensor(shape.channels, shape.sides[0], shape.sides[1]);
  const auto y = tensor(shape.filters, shape.outputs(0), shape.outputs(1));
  const auto w = owned(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  succeed(cudnnSetFilter4dDescriptor(w.get(), type, CUDNN_TENSOR_NCHW, shape.filters,
                                     shape.channels / options.groups, shape.taps[0],
                                     shape.taps[1]));
  const auto conv = owned(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  succeed(cudnnSetConvolution2dDescriptor(conv.get(), options.padding[0], options.padding[1],
                                          options.stride[0], options.stride[1], options.dilation[0],
                                          options.dilation[1], CUDNN_CROSS_CORRELATION, type));
  succeed(cudnnSetConvolutionGroupCount(conv.get(), options.groups));
  succeed(cudnnSetConvolutionMathType(conv.get(), CUDNN_FMA_MATH));

  std::array<cudnnConvolutionFwdAlgoPerf_t, 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT> trials{};
  int tried = 0;
  succeed(cudnnFindConvolutionForwardAlgorithm(cudnn.get(), x.get(), w.get(), conv.get(), y.get(),
                                               static_cast<int>(trials.size()), &tried,
                                               trials.data()));
  const cudnnConvolutionFwdAlgoPerf_t fastest = trials[0];
  succeed(fastest.status);
  const auto workspace = check::make_buffer<char>(static_cast<Index>(fastest.memory));

  const auto run = [=, &work] {
    const T one = 1;
    const T zero = 0;
    succeed(cudnnConvolutionForward(cudnn.get(), &one, x.get(), work.input.data(), w.get(),
                                    work.filter.data(), conv.get(), fastest.algo, workspace.data(),
                                    workspace.size(), &zero, y.get(), work.output.data()));
  };
  // The search may pick Winograd or an FFT, which round more.
  return {run, [&work] { return work.error(); }, 32 * work.tolerance};
}

const bool cudnn_added = add_peer<check::Conv2dWorkload<float>, check::Conv2dWorkload<double>>(
    "cudnn", [](const check::Conv2dShape& shape) { return shape.is_plain(); },
    [](auto& work) { return prepare_cudnn(work); });

}  // namespace
}  // namespace karyon::perf
