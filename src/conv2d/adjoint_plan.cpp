#include "conv2d/adjoint.hpp"

#include "backend/has_device.hpp"
#include "conv2d/across.hpp"
#include "conv2d/axis_matrices.hpp"
#include "conv2d/boxes.hpp"
#include "conv2d/plan.hpp"
#include "core/arrays.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

using Corner = std::array<Index, 3>;

/// Some taps of one phase, and the cells that they reach, which lie a stride apart.
struct TapRun {
  Index last_tap;
  Index first_cell;
  Index cells;     ///< may be none
  ImageAxis axis;  ///< of the convolution that gives those from the outputs
};

/// The runs that reach `cells` positions of a padded axis, from `first` on.
class AdjointAxis {
 public:
  AdjointAxis(const ImageAxis& axis, Index outputs, Index first, Index cells)
      : axis_(axis),
        outputs_(outputs),
        begin_(first + axis.padding_before),
        cells_(cells),
        block_(axis.phase_taps()) {
    // Under a filter that is far larger than the output, most taps would meet only zeros.
    if (cells / axis.stride > 4 * outputs + 64)
      block_ = equal_part(block_, (outputs + 32) / axis.output_step());
  }

  [[nodiscard]] Index runs() const { return axis_.tap_blocks(block_); }
  [[nodiscard]] bool runs_overlap() const { return block_ < axis_.phase_taps(); }
  [[nodiscard]] bool reaches_each_cell_once() const {
    return !runs_overlap() && axis_.phases() == axis_.stride;
  }

  TapRun operator[](Index run) const {
    const Index step = axis_.tap_step();
    Index first_tap = pop_digit(run, axis_.phases());
    first_tap += run * block_ * step;
    const Index taps = smaller(ceil_div(axis_.taps - first_tap, step), block_);
    if (taps <= 0) return {};
    // Output v gives its first tap to this cell, and v strides.
    const Index origin = first_tap * axis_.dilation - begin_;
    const auto outputs_before = [&](Index cell) {
      return cell > origin ? ceil_div(cell - origin, axis_.stride) : (cell - origin) / axis_.stride;
    };
    const Index behind = (taps - 1) * axis_.output_step();
    Index first = outputs_before(0);
    Index end = outputs_before(cells_);
    if (runs_overlap()) {
      first = larger<Index>(first, 0);
      end = smaller(end, outputs_ + behind);
    }
    return {first_tap + (taps - 1) * step,
            origin + first * axis_.stride,
            end - first,
            {outputs_, taps, behind - first, 1, axis_.output_step(),
             axis_.wraps_whole(outputs_) ? Boundary::periodic : Boundary::constant}};
  }

 private:
  ImageAxis axis_;
  Index outputs_;
  Index begin_;
  Index cells_;
  Index block_;
};

template <class T>
class Adjoint {
 public:
  Adjoint(Executor exec, const Images<T>& forward, const Filter<T>& filter, Conv2dMethod method,
          const Strided<T, 5>& input)
      : exec_(exec),
        machine_(machine_of(exec)),
        forward_(forward),
        filter_(filter),
        method_(method),
        input_(input) {
    swap_axes(filter_.taps, 1, 2);
  }

  /// It goes through the steps twice, so that nothing is written before all memory is there.
  void apply() {
    if constexpr (has_device) {
      if (machine_.gpu && method_ != Conv2dMethod::blas_gemm) {
        if (filter_.factors && suits_axis_matrices(separable(), *machine_.gpu))
          return apply_axis_matrices();
        if (filter_.factors && suits_a_matrix(separable(), Written::input, *machine_.gpu))
          return pass_as_matrix(exec_, separable(), Written::input);
        if (!filter_.factors && suits_a_matrix(dense(), Written::input, *machine_.gpu))
          return convolve_as_matrix(exec_, dense(), Written::input);
      }
    }
    if (!machine_.gpu && method_ != Conv2dMethod::fft && method_ != Conv2dMethod::blas_gemm) {
      across_cycles_ =
          filter_.factors
              ? cost_of_passes_across_fields(separable(), Written::input, machine_.threads)
              : cost_across_fields(dense(), Written::input, machine_.threads);
    }
    take_steps();
    if (across_cycles_ <= cycles_) return apply_across_fields();
    PlanSetup setup;
    const auto method_memory = setup.reserve<std::byte>(method_bytes_);
    const auto padding = setup.reserve<T>(padding_cells_);
    const Workspace<std::byte> memory(exec_, "karyon::conv2d::workspace", setup.bytes);
    method_memory_ = method_memory.in(memory.data());
    padding_ = padding.in(memory.data());
    only_measures_ = false;
    take_steps();
  }

 private:
  /// The whole call, as the kernels for small fields take it. They need no padding.
  [[nodiscard]] Images<T> reversed() const {
    Images<T> images = forward_;
    images.input = read_only(forward_.output);
    images.output = input_;
    images.fill = 0;
    return images;
  }

  [[nodiscard]] SeparableConvolution<T> separable() const {
    const auto& factors = *filter_.factors;
    return {reversed(), {factors[0], factors[1], factors[2]}};
  }

  [[nodiscard]] Convolution<T> dense() const {
    const FilterShape shape = shape_of(filter_, {forward_.planes, forward_.rows, forward_.columns});
    const Packing one_pack{.shape = shape, .pack = shape.filters};
    return {reversed(), one_pack.weights_in_place(filter_.taps), {}, shape.filters};
  }

  void apply_axis_matrices() const {
    const AxisMatrices<T> matrices(separable());
    const Workspace<T> memory(exec_, "karyon::conv2d::workspace", matrices.intermediate_cells());
    for (Index batch = 0; batch < matrices.batches(); ++batch) {
      matrices.for_each_pass(batch, memory.data(), [&](const SeparableConvolution<T>& pass) {
        pass_as_matrix(exec_, pass, Written::input);
      });
    }
  }

  void apply_across_fields() const {
    const Index size = host_workspace_size<T>(machine_, dense().terms(), hint_of(input_));
    const Workspace<T> memory(exec_, "karyon::conv2d::workspace", size);
    const std::span workspace(memory.data(), size);
    if (filter_.factors) return pass_across_fields(exec_, separable(), Written::input, workspace);
    convolve_across_fields(exec_, dense(), Written::input, workspace);
  }

  [[nodiscard]] bool folds(int along) const {
    return forward_.axis(along).folds(forward_.output.extent[2 + along]);
  }

  void take_steps() {
    if ((machine_.gpu || method_ == Conv2dMethod::fft) && pads_whole_images()) return;
    find_box(forward_, {}, input_, forward_.beta, method_);
    for_each_slab([&](int along, const Corner& first, const ConvExtents& extents) {
      fold_slab(along, first, extents);
    });
  }

  /// The padding of an axis, beside the inside of the earlier axes and all of the later ones.
  template <class Visit>
  void for_each_slab(const Visit& visit) const {
    for (int along = 0; along < 3; ++along) {
      const ImageAxis& axis = forward_.axis(along);
      if (!folds(along)) continue;
      Corner first{};
      ConvExtents extents = std::to_array(input_.extent);
      for (int later = along; later < 3; ++later) {
        if (!folds(later)) continue;
        first[later] = -forward_.axis(later).padding_before;
        extents[2 + later] = forward_.axis(later).span(forward_.output.extent[2 + later]);
      }
      const Index end = first[along] + extents[2 + along];
      extents[2 + along] = smaller<Index>(end, 0) - first[along];
      if (volume_of(extents) > 0) visit(along, first, extents);
      first[along] = axis.size;
      extents[2 + along] = larger<Index>(end - axis.size, 0);
      if (volume_of(extents) > 0) visit(along, first, extents);
    }
  }

  /// Where the padding is no thin shell, its slabs would take longer than one more pass.
  bool pads_whole_images() {
    constexpr double room = double{64 << 20} / sizeof(T);
    const ConvExtents inside = std::to_array(input_.extent);
    ConvExtents padded = inside;
    Corner first{};
    for (int along = 0; along < 3; ++along) {
      if (!folds(along)) continue;
      const ImageAxis& axis = forward_.axis(along);
      first[along] = -axis.padding_before;
      padded[2 + along] =
          larger(axis.span(forward_.output.extent[2 + along]), axis.padding_before + axis.size);
    }
    const double image = volume_of(padded) / static_cast<double>(inside[0]);
    if (image > room || volume_of(padded) < 1.1 * volume_of(inside)) return false;
    const double cached = machine_.gpu ? room : smaller(room, machine_.threads * room / 32);
    const Index batch = equal_part(inside[0], static_cast<Index>(larger(cached / image, 1)));
    for (Index n = 0; n < inside[0]; n += batch) {
      padded[0] = smaller(batch, inside[0] - n);
      const Strided<T, 5> cells = laid_out_like(padding_, padded, input_);
      padding_cells_ = larger(padding_cells_, cells.size());
      Images<T> images = forward_;
      images.output = sliced(images.output, 0, n, padded[0]);
      find_box(images, first, cells, 0, method_);
      if (!only_measures_) fold_whole(images, cells, first, sliced(input_, 0, n, padded[0]));
    }
    return true;
  }

  void fold_whole(const Images<T>& images, const Strided<T, 5>& padded, const Corner& first,
                  const Strided<T, 5>& input) const {
    if constexpr (has_device) {
      if (machine_.gpu) return gather_padding(exec_, images, padded, first, input);
    }
    const auto box_at = [&](const Corner& at, const ConvExtents& extents) {
      Strided<T, 5> box = padded;
      for (int along = 0; along < 3; ++along)
        box = sliced(box, 2 + along, at[along] - first[along], extents[2 + along]);
      return box;
    };
    scale_cells(exec_, input, images.beta, read_only(box_at({}, std::to_array(input.extent))));
    for_each_slab([&](int /*along*/, const Corner& at, const ConvExtents& extents) {
      fold_padding(exec_, images, box_at(at, extents), at, input);
    });
  }

  void fold_slab(int along, const Corner& first, ConvExtents whole) {
    const Index channels = std::exchange(whole[1], 1);
    const double room = larger(0x1p22 / static_cast<double>(channels), 1);
    const ConvExtents box = cheapest_box(whole, whole, [&](const ConvExtents& sides) {
      return BoxRating{box_count(whole, sides) * (volume_of(sides) + room),
                       volume_of(sides) - room};
    });
    // A host's kernels run along rows, which the thin side would make short.
    Strided<T, 5> model = input_;
    if (!machine_.gpu && box[2 + along] < 8)
      model.stride[2 + along] = std::ranges::max(model.stride) + 1;
    for_each_box(whole, box, [&](const ConvExtents& corner, ConvExtents extents) {
      extents[1] = channels;
      const Strided<T, 5> cells = laid_out_like(padding_, extents, model);
      padding_cells_ = larger(padding_cells_, cells.size());
      const Corner at{first[0] + corner[2], first[1] + corner[3], first[2] + corner[4]};
      Images<T> images = forward_;
      images.output = sliced(images.output, 0, corner[0], extents[0]);
      // The padding is thin, so most of a transform's tile would often be wasted on it.
      find_box(images, at, cells, 0,
               method_ == Conv2dMethod::fft ? Conv2dMethod::fastest : method_);
      cycles_ += 10 * volume_of(extents) / machine_.threads;
      if (!only_measures_)
        fold_padding(exec_, images, cells, at, sliced(input_, 0, corner[0], extents[0]));
    });
  }

  /// Writes the adjoint on a box of the padded input, as if no cell showed another.
  void find_box(const Images<T>& images, const Corner& first, const Strided<T, 5>& box, T beta,
                Conv2dMethod method) {
    const auto axis = [&](int along) {
      return AdjointAxis(images.axis(along), images.output.extent[2 + along], first[along],
                         box.extent[2 + along]);
    };
    const std::array axes{axis(0), axis(1), axis(2)};
    if (!std::ranges::all_of(axes, &AdjointAxis::reaches_each_cell_once)) {
      if (!only_measures_) scale_cells(exec_, box, beta);
      if (beta != 0 || std::ranges::any_of(axes, &AdjointAxis::runs_overlap)) beta = 1;
    }
    const Corner runs{axes[0].runs(), axes[1].runs(), axes[2].runs()};
    for_each_box(runs, {1, 1, 1}, [&](const Corner& number, const Corner& /*one*/) {
      Images<T> call{read_only(images.output), box, {}, {}, {}, 0, images.alpha, beta};
      Filter<T> filter = filter_;
      for (int along = 0; along < 3; ++along) {
        const TapRun run = axes[along][number[along]];
        if (run.cells <= 0) return;
        const ImageAxis& own = images.axis(along);
        filter.keep(along, run.last_tap, run.axis.taps, -own.tap_step());
        call.output = sliced(call.output, 2 + along, run.first_cell, run.cells, own.stride);
        call.axis(along) = run.axis;
      }
      convolve(call, filter, method);
    });
  }

  void convolve(const Images<T>& call, const Filter<T>& filter, Conv2dMethod method) {
    const Convolver<T> convolver(machine_, shape_of(filter, {call.planes, call.rows, call.columns}),
                                 method, hint_of(call.output));
    method_bytes_ = larger(method_bytes_, convolver.bytes);
    if (only_measures_ && across_cycles_ < unfit)
      cycles_ += convolver.cycles(call, machine_.threads);
    if (only_measures_ || convolver.run_unpacked(exec_, filter, call)) return;
    convolver.set_filter(exec_, method_memory_, filter);
    convolver.run(exec_, method_memory_, call);
  }

  Executor exec_;
  Machine machine_;
  Images<T> forward_;
  Filter<T> filter_;
  Conv2dMethod method_;
  Strided<T, 5> input_;
  bool only_measures_ = true;
  double cycles_ = 0;  ///< of the steps on a host
  double across_cycles_ = unfit;
  Index method_bytes_ = 0;
  Index padding_cells_ = 0;
  std::byte* method_memory_ = nullptr;
  T* padding_ = nullptr;
};

}  // namespace

template <class T>
void check_folding(const Checks& check, const Images<T>& forward) {
  for (int along = 0; along < 3 && forward.output.size() > 0; ++along) {
    const ImageAxis& axis = forward.axis(along);
    const Index outputs = forward.output.extent[2 + along];
    const Index most = 64 * (axis.size + outputs + axis.taps) + 1024;
    check.require(axis.boundary == Boundary::constant || axis.span(outputs) <= most,
                  "the windows span ", axis.span(outputs),
                  " cells of a padded axis; expected at most ", most,
                  ", so give a smaller stride or dilation, or a constant boundary");
  }
}

template <class T>
void apply_adjoint(Executor exec, const Images<T>& forward, const Filter<T>& filter,
                   Conv2dMethod method, const Strided<T, 5>& input) {
  if (forward.output.size() == 0) return scale_cells(exec, input, forward.beta);
  Adjoint<T>(exec, forward, filter, method, input).apply();
}

KARYON_INSTANTIATE(KARYON_REALS, check_folding)
KARYON_INSTANTIATE(KARYON_REALS, apply_adjoint)

}  // namespace karyon::detail::conv2d_kernels
