// oneDNN in the formats that it prefers, with its reorders from and to NCHW timed. It has no
// double.
#include <dnnl.hpp>

#include "conv2d/workload.hpp"
#include "perf/peer.hpp"

namespace karyon::perf {
namespace {

Contender prepare_onednn(check::Conv2dWorkload<float>& work) {
  using dnnl::memory;

  const check::Conv2dShape shape = work.shape;
  const memory::dims x_extents{shape.images, shape.channels, shape.sides[0], shape.sides[1]};
  const memory::dims w_extents{shape.filters, shape.channels, shape.taps[0], shape.taps[1]};
  const memory::dims strides{shape.options.stride[0], shape.options.stride[1]};
  const memory::dims padding{shape.options.padding[0], shape.options.padding[1]};
  const memory::dims y_extents{shape.images, shape.filters, shape.outputs(0), shape.outputs(1)};

  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const auto any = [](const memory::dims& extents) {
    return memory::desc(extents, memory::data_type::f32, memory::format_tag::any);
  };
  const auto plain = [&](const memory::dims& extents, float* data) {
    return memory({extents, memory::data_type::f32, memory::format_tag::abcd}, engine, data);
  };
  constexpr auto inference = dnnl::prop_kind::forward_inference;
  constexpr auto best = dnnl::algorithm::convolution_auto;
#if DNNL_VERSION_MAJOR >= 3
  const dnnl::convolution_forward::primitive_desc plan(engine, inference, best, any(x_extents),
                                                       any(w_extents), any(y_extents), strides,
                                                       padding, padding);
#else
  const dnnl::convolution_forward::primitive_desc plan(
      {inference, best, any(x_extents), any(w_extents), any(y_extents), strides, padding, padding},
      engine);
#endif

  memory x = plain(x_extents, work.input.data());
  memory w = plain(w_extents, work.filter.data());
  memory y = plain(y_extents, work.output.data());
  const auto preferred = [&](const memory& given, const memory::desc& wanted) {
    return given.get_desc() == wanted ? given : memory(wanted, engine);
  };
  memory own_x = preferred(x, plan.src_desc());
  memory own_w(plan.weights_desc(), engine);
  memory own_y = preferred(y, plan.dst_desc());
  dnnl::reorder(w, own_w).execute(stream, w, own_w);

  const auto run = [=, convolution = dnnl::convolution_forward(plan),
                    reorder_in = dnnl::reorder(x, own_x),
                    reorder_out = dnnl::reorder(own_y, y)]() mutable {
    if (own_x != x) reorder_in.execute(stream, x, own_x);
    convolution.execute(stream,
                        {{DNNL_ARG_SRC, own_x}, {DNNL_ARG_WEIGHTS, own_w}, {DNNL_ARG_DST, own_y}});
    if (own_y != y) reorder_out.execute(stream, own_y, y);
    stream.wait();
  };
  // The stream and the primitives need their engine for as long as they live.
  return {run, [&work, engine] { return work.error(); }, 32 * work.tolerance};
}

const bool onednn_added = add_peer<check::Conv2dWorkload<float>>(
    "onednn",
    [](const check::Conv2dShape& shape) {
      return shape.is_plain() && shape.options.groups == 1 &&
             shape.options.dilation == std::array{1, 1, 1};
    },
    prepare_onednn);

}  // namespace
}  // namespace karyon::perf
