// conv2d and its plan: check, plan, run.
#include "conv2d/checks.hpp"
#include "conv2d/plan.hpp"
#include "core/workspace.hpp"

namespace karyon::detail {

using conv2d_kernels::check_images;
using conv2d_kernels::check_layer;
using conv2d_kernels::check_weights;

Conv2dExtents conv2d_extents(const Conv2dExtents& input, const Conv2dLayer& layer) {
  const Checks check("karyon::conv2d_extents");
  check_layer(check, layer);
  return conv2d_kernels::output_extents(check, input, layer);
}

template <class T>
void conv2d_once(Executor exec, const Conv2dImages<T>& images, const Conv2dWeights<T>& weights,
                 const Conv2dOptions& options) {
  const Checks check("karyon::conv2d");
  const Conv2dLayer layer{std::to_array(weights.filter.extent), options};
  check_layer(check, layer);
  check_weights(check, weights);
  check_images(check, images, layer);
  check.disjoint("output", images.output, "filter", weights.filter);
  if (weights.bias) check.disjoint("output", images.output, "bias", *weights.bias);
  if (images.output.size() == 0) return;

  const Region region("karyon::conv2d::convolve");
  const conv2d_kernels::Setup<T> setup(machine_of(exec), layer,
                                       images.output.size() / layer.filter[0]);
  if (setup.run_unpacked(exec, weights, images)) return;
  const Workspace<std::byte> memory(exec, "karyon::conv2d::packed_filter", setup.bytes);
  setup.set_filter(exec, memory.data(), weights);
  setup.run(exec, memory.data(), images);
}

template <class T>
auto Conv2dSteps<T>::set_up(Executor exec, const Conv2dWeights<T>& weights,
                            const Conv2dOptions& options) -> SizedSetup<Setup> {
  const Checks check("karyon::Conv2dPlan");
  const Conv2dLayer layer{std::to_array(weights.filter.extent), options};
  check_layer(check, layer);
  check_weights(check, weights);
  return sized(Setup(machine_of(exec), layer, std::nullopt));
}

template <class T>
void Conv2dSteps<T>::set_filter(Executor exec, Plan plan, const Conv2dWeights<T>& weights) {
  const Checks check("karyon::Conv2dPlan::set_filter");
  const Setup& setup = setup_of(check, plan);
  const auto [k, c, r, s] = setup.layer.filter;
  check.input("filter", weights.filter, {k, c, r, s});
  check_weights(check, weights);
  const Region region("karyon::conv2d::set_filter");
  setup.set_filter(exec, plan.memory, weights);
}

template <class T>
void Conv2dSteps<T>::apply(Executor exec, Plan plan, const Conv2dImages<T>& images) {
  const Checks check("karyon::Conv2dPlan::apply");
  const Setup& setup = setup_of(check, plan);
  check_images(check, images, setup.layer);
  if (images.output.size() == 0) return;
  const Region region("karyon::conv2d::apply");
  setup.run(exec, plan.memory, images);
}

KARYON_INSTANTIATE(KARYON_REALS, conv2d_once)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS, Conv2dSteps)

}  // namespace karyon::detail
