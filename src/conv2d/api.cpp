// The convolutions and their plans: check, plan, run.
#include "conv2d/adjoint.hpp"
#include "conv2d/checks.hpp"
#include "conv2d/gradient.hpp"
#include "conv2d/plan.hpp"
#include "core/arrays.hpp"
#include "core/workspace.hpp"

namespace karyon::detail {

namespace conv2d_kernels {

template <class T>
struct Setup : Convolver<T> {
  ConvLayer layer;
};

namespace {

#define KARYON_IN_EACH_DIMENSION(front, back) \
  std::array { "karyon::" front "1d" back, "karyon::" front "2d" back, "karyon::" front "3d" back }

Checks checks_of_plan(int axes, const char* member = nullptr) {
  return Checks(KARYON_IN_EACH_DIMENSION("Conv", "Plan").at(axes - 1), member);
}

/// The forward call on these arrays, of which the caller knows which may be written.
template <class T>
Images<T> images_of(const Strided<const T, 5>& input, const Strided<const T, 5>& output,
                    const ConvLayer& layer) {
  const ConvExtents extents = std::to_array(input.extent);
  return {input,
          std::bit_cast<Strided<T, 5>>(output),
          image_axis(extents, layer, 0),
          image_axis(extents, layer, 1),
          image_axis(extents, layer, 2),
          static_cast<T>(layer.options.fill),
          static_cast<T>(layer.options.alpha),
          static_cast<T>(layer.options.beta)};
}

template <class T>
Images<T> checked(const Checks& check, const ConvImages<const T, T>& given, const ConvLayer& layer,
                  const ConvWeights<T>& weights = {}) {
  check_images(check, given.input, given.output, given.are_fields, layer);
  check.disjoint("output", given.output, "input", given.input);
  check_written(check, "output", given.output, weights);
  return images_of(given.input, read_only(given.output), layer);
}

}  // namespace
}  // namespace conv2d_kernels

ConvExtents conv_extents(const ConvExtents& input, const ConvLayer& layer) {
  const Checks check(KARYON_IN_EACH_DIMENSION("conv", "_extents").at(layer.axes - 1));
  conv2d_kernels::check_layer(check, layer);
  return conv2d_kernels::output_extents(check, input, layer);
}

template <class T>
void conv_once(Executor exec, const ConvImages<const T, T>& images, const ConvWeights<T>& weights,
               const ConvLayer& layer) {
  using namespace conv2d_kernels;
  const Checks check(KARYON_IN_EACH_DIMENSION("conv", "").at(layer.axes - 1));
  check_layer(check, layer);
  check_weights(check, weights, layer);
  const Images<T> call = checked(check, images, layer, weights);
  if (call.output.size() == 0) return;

  const Region region("karyon::conv2d::convolve");
  const Filter<T> filter = filter_of(weights, layer.options);
  const Convolver<T> convolver(machine_of(exec),
                               shape_of(filter, {call.planes, call.rows, call.columns}),
                               layer.options.method, hint_of(call.output));
  if (convolver.run_unpacked(exec, filter, call)) return;
  const Workspace<std::byte> memory(exec, "karyon::conv2d::workspace", convolver.bytes);
  convolver.set_filter(exec, memory.data(), filter);
  convolver.run(exec, memory.data(), call);
}

template <class T>
void conv_adjoint(Executor exec, const ConvImages<T, const T>& images,
                  const ConvWeights<T>& weights, const ConvLayer& layer) {
  using namespace conv2d_kernels;
  const Checks check(KARYON_IN_EACH_DIMENSION("conv", "_adjoint").at(layer.axes - 1));
  check_layer(check, layer);
  check_weights(check, weights, layer);
  check_images(check, images.input, images.output, images.are_fields, layer);
  check.disjoint("input", images.input, "output", images.output);
  check_written(check, "input", images.input, weights);
  if (images.input.size() == 0) return;
  const Images<T> forward = images_of(read_only(images.input), images.output, layer);
  check_folding(check, forward);

  const Region region("karyon::conv2d::adjoint");
  apply_adjoint(exec, forward, filter_of(weights, layer.options), layer.options.method,
                images.input);
}

template <class T>
void conv_filter_gradient(Executor exec, const ConvImages<const T, const T>& images,
                          const Strided<T, 5>& filter, const ConvLayer& layer) {
  using namespace conv2d_kernels;
  const Checks check(KARYON_IN_EACH_DIMENSION("conv", "_filter_gradient").at(layer.axes - 1));
  ConvLayer any_method = layer;
  if (layer.options.method == Conv2dMethod::fft) any_method.options.method = Conv2dMethod::direct;
  check_layer(check, any_method);
  check_written<T>(check, "filter", own_axes(filter, layer.axes, images.are_fields));
  check_images(check, images.input, images.output, images.are_fields, layer);
  check.disjoint("filter", filter, "input", images.input);
  check.disjoint("filter", filter, "output", images.output);
  if (filter.size() == 0) return;

  const Region region("karyon::conv2d::filter_gradient");
  Images<T> forward = images_of(images.input, images.output, layer);
  forward.fill = 0;
  find_filter_gradient(exec, forward, in_groups(filter, layer.options));
}

template <class T>
auto ConvSteps<T>::set_up(Executor exec, const ConvWeights<T>& weights, const ConvLayer& layer)
    -> SizedSetup<Setup> {
  using namespace conv2d_kernels;
  const Checks check = checks_of_plan(layer.axes);
  check_layer(check, layer);
  check_weights(check, weights, layer);
  const OutputHint hint{.reversed = lies_reversed(weights.filter)};
  return sized(
      Setup{Convolver<T>(machine_of(exec), shape_of(layer), layer.options.method, hint), layer});
}

template <class T>
void ConvSteps<T>::set_filter(Executor exec, Plan plan, int axes, const ConvWeights<T>& weights) {
  const Checks check = conv2d_kernels::checks_of_plan(axes, "set_filter");
  const Setup& setup = setup_of(check, plan);
  conv2d_kernels::check_weights(check, weights, setup.layer);
  const Region region("karyon::conv2d::set_filter");
  setup.set_filter(exec, plan.memory, conv2d_kernels::filter_of(weights, setup.layer.options));
}

template <class T>
void ConvSteps<T>::apply(Executor exec, Plan plan, int axes, const ConvImages<const T, T>& images) {
  const Checks check = conv2d_kernels::checks_of_plan(axes, "apply");
  const Setup& setup = setup_of(check, plan);
  const auto call = conv2d_kernels::checked(check, images, setup.layer);
  if (call.output.size() == 0) return;
  const Region region("karyon::conv2d::apply");
  setup.run(exec, plan.memory, call);
}

KARYON_INSTANTIATE(KARYON_REALS, conv_once)
KARYON_INSTANTIATE(KARYON_REALS, conv_adjoint)
KARYON_INSTANTIATE(KARYON_REALS, conv_filter_gradient)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS, ConvSteps)

}  // namespace karyon::detail
