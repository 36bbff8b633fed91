// The public calls: each checks its arguments, and then packs the filter, applies it, or both.
#include "conv2d/algorithms.hpp"
#include "conv2d/checks.hpp"
#include "conv2d/packing.hpp"
#include "support/first_launch.hpp"
#include "support/workspace.hpp"

namespace karyon::detail {
namespace {

using conv2d_kernels::check_images;
using conv2d_kernels::check_setup;
using conv2d_kernels::check_weights;

/// A tile of BLAS is as wide as a group's filters, and one output high at least.
Index blas_workspace_size(const Conv2dSetup& setup, Index positions) {
  if (setup.options.method != Conv2dMethod::blas_gemm) return 0;
  const auto [k, c, r, s] = setup.filter;
  const Index width = larger<Index>(k / setup.options.groups + c * r * s, 1);
  return width * std::clamp<Index>(conv2d_kernels::max_blas_workspace / width, 1, positions);
}

template <class T>
Index plan_workspace_size(Executor exec, const Conv2dSetup& setup) {
  if (setup.options.method == Conv2dMethod::blas_gemm || on_device(exec))
    return blas_workspace_size(setup, conv2d_kernels::max_blas_workspace);
  return concurrency(exec) * conv2d_kernels::vector_workspace_size<T>();
}

const Conv2dSetup& setup_of_plan(const Conv2dSetup* setup) {
  if (setup == nullptr) {
    Checks("karyon::Conv2dPlan")
        .fail("this plan was moved from; expected one that holds its filter");
  }
  return *setup;
}

}  // namespace

Conv2dExtents conv2d_extents(const Conv2dExtents& input, const Conv2dSetup& setup) {
  const Checks check("karyon::conv2d_extents");
  check_setup(check, setup);
  return conv2d_kernels::output_extents(check, input, setup);
}

template <class T>
void conv2d(Executor exec, const Conv2dImages<T>& images, const Conv2dWeights<T>& weights,
            const Conv2dOptions& options) {
  const Checks check("karyon::conv2d");
  const Conv2dSetup setup{std::to_array(weights.filter.extent), options};
  check_setup(check, setup);
  check_weights(check, weights);
  check_images(check, images, setup);
  check.disjoint("output", images.output, "filter", weights.filter);
  if (weights.bias) check.disjoint("output", images.output, "bias", *weights.bias);
  if (images.output.size() == 0) return;

  const Region region("karyon::conv2d::convolve");
  if (conv2d_kernels::convolve_unpacked(exec, setup, images, weights)) return;
  const conv2d_kernels::Packing packing(exec, setup);
  const Index size = packing.workspace_offset() +
                     blas_workspace_size(setup, images.output.size() / setup.filter[0]);
  const Workspace<T> memory(exec, "karyon::conv2d::packed_filter", size);
  pack_filter(exec, packing, weights, options.flip, memory.data());
  conv2d_kernels::convolve(exec, setup, images, std::span(memory.data(), size));
}

template <class T>
Index Conv2dPlanSteps<T>::size(Executor exec, const Conv2dWeights<T>& weights,
                               const Conv2dOptions& options) {
  const Checks check("karyon::Conv2dPlan");
  const Conv2dSetup setup{std::to_array(weights.filter.extent), options};
  check_setup(check, setup);
  check_weights(check, weights);
  FirstLaunch::make_all(exec);
  return conv2d_kernels::Packing(exec, setup).workspace_offset() +
         plan_workspace_size<T>(exec, setup);
}

template <class T>
void Conv2dPlanSteps<T>::set(Executor exec, const Conv2dSetup* setup,
                             const Conv2dWeights<T>& weights, T* memory) {
  const Checks check("karyon::Conv2dPlan::set_filter");
  const auto [k, c, r, s] = setup_of_plan(setup).filter;
  check.input("filter", weights.filter, {k, c, r, s});
  check_weights(check, weights);
  const Region region("karyon::conv2d::set_filter");
  pack_filter(exec, conv2d_kernels::Packing(exec, *setup), weights, setup->options.flip, memory);
}

template <class T>
void Conv2dPlanSteps<T>::apply(Executor exec, const Conv2dSetup* setup,
                               const Conv2dImages<T>& images, std::span<T> memory) {
  check_images(Checks("karyon::Conv2dPlan::apply"), images, setup_of_plan(setup));
  if (images.output.size() == 0) return;
  const Region region("karyon::conv2d::apply");
  conv2d_kernels::convolve(exec, *setup, images, memory);
}

template void conv2d(Executor, const Conv2dImages<float>&, const Conv2dWeights<float>&,
                     const Conv2dOptions&);
template void conv2d(Executor, const Conv2dImages<double>&, const Conv2dWeights<double>&,
                     const Conv2dOptions&);
template struct Conv2dPlanSteps<float>;
template struct Conv2dPlanSteps<double>;

}  // namespace karyon::detail
