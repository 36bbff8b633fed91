#include "conv2d/fourier_plan.hpp"

#include "backend/has_device.hpp"
#include "conv2d/boxes.hpp"
#include "conv2d/packing.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

/// A call's axes in their own order, and which of the filter's each is.
template <class T>
struct OrderedCall : Images<T> {
  std::array<int, 3> filter_axis{0, 1, 2};

  void swap(int a, int b) {
    Images<T>::swap(a, b);
    std::swap(filter_axis[a], filter_axis[b]);
  }
};

/// The passes of a tile's transforms, from the highest bits down.
template <class T>
class Passes {
 public:
  /// `transformed` has the bits of a point's index that are.
  Passes(Executor exec, const FourierMachine& machine, const FourierPass<T>& common,
         unsigned transformed, std::span<T> buffers)
      : exec_(exec),
        machine_(machine),
        common_(common),
        transformed_(transformed),
        buffers_(buffers) {}

  [[nodiscard]] int outer() const { return machine_.outer_passes(common_.tile_bits); }

  /// Pass `outer()` is the innermost.
  [[nodiscard]] FourierPass<T> at(int number, T* points, Index arrays) const {
    const int block_bits = machine_.block_bits;
    FourierPass<T> pass = common_;
    pass.points = points;
    pass.arrays = static_cast<int>(arrays);
    const int top = top_of(number);
    const int width = number < outer() ? top - top_of(number + 1) : top;
    pass.bits = {block_bits, 0, 0};
    if (number < outer()) pass.bits = {block_bits, block_bits - width, top - block_bits};
    pass.levels = (transformed_ & ((1U << top) - 1)) >> (top - width) << pass.bits.low;
    return pass;
  }

  /// All but the innermost.
  void forward(T* points, Index arrays, bool gathers) const {
    for (int number = 0; number < outer(); ++number) {
      FourierPass<T> pass = at(number, points, arrays);
      pass.gathers = gathers && number == 0;
      pass.forward = true;
      run(pass);
    }
  }

  void inverse(T* points, Index arrays) const {
    for (int number = outer() - 1; number >= 0; --number) {
      FourierPass<T> pass = at(number, points, arrays);
      pass.inverse = true;
      pass.scatters = number == 0;
      run(pass);
    }
  }

  void run(const FourierPass<T>& pass) const {
    if constexpr (has_device) {
      if (buffers_.empty()) return transform_in_teams(exec_, pass);
    }
    transform_in_vectors(exec_, pass, buffers_);
  }

 private:
  /// Above the bits of a pass. An outer one has those of a GPU thread at least.
  [[nodiscard]] int top_of(int number) const {
    if (number == 0) return common_.tile_bits;
    const int outer_bits = common_.tile_bits - machine_.block_bits;
    return common_.tile_bits - larger(outer_bits * number / outer(), thread_point_bits * number);
  }

  Executor exec_;
  const FourierMachine& machine_;
  const FourierPass<T>& common_;
  unsigned transformed_;
  std::span<T> buffers_;
};

unsigned top_bit(int shift, int bits) { return bits > 0 ? 1U << (shift + bits - 1) : 0; }

/// For a batch that has so many images, and pairs along each axis, from `corner` on.
template <class T>
TiledFields<T> tiled(const Images<T>& images, const Tiling& tiling, const FilterShape& shape,
                     const ConvExtents& corner, const ConvExtents& batch) {
  // The outputs from the first tile of each phase on.
  ConvExtents before = corner;
  ConvExtents left = batch;
  const auto cover = [&](int along) {
    const FourierTile& tile = tiling.tile;
    const ImageAxis& axis = images.axis(along);
    const bool is_paired = along == tiling.paired_axis;
    const Index outputs = tile.outputs(along, axis, images.output.extent[2 + along]);
    const Index step = axis.output_step();
    const Index phases = phases_of(axis, larger<Index>(images.output.extent[2 + along], 1));
    Index tiles_before = corner[2 + along] * (is_paired ? 2 : 1);
    const Index first_phase = pop_digit(tiles_before, phases);
    before[2 + along] = tiles_before * outputs * step;
    left[2 + along] = images.output.extent[2 + along] - before[2 + along];
    return TileAxis{tile.shift(along),
                    tile.bits[along],
                    static_cast<int>(outputs),
                    is_paired,
                    digit_of(batch[2 + along]),
                    Divisor(axis.tap_step()),
                    axis.taps > 1 ? axis.dilation : axis.stride,
                    static_cast<int>(step),
                    digit_of(phases),
                    static_cast<unsigned>(first_phase),
                    left[2 + along] / step,
                    static_cast<unsigned>(left[2 + along] % step)};
  };
  const std::array axes{cover(0), cover(1), cover(2)};
  return {restricted(images, before, left),
          {axes[0], axes[1], axes[2]},
          images_interleaved(images.input),
          digit_of(batch[0]),
          digit_of(shape.channels),
          digit_of(shape.filters),
          nullptr,
          1};
}

/// A GPU thread takes its cells along the first axis, so that must have some.
template <class T>
void put_single_cells_last(OrderedCall<T>& call, Tiling& tiling) {
  for (const int a : {0, 1, 0}) {
    if (tiling.tile.bits[a] > 0) continue;
    call.swap(a, a + 1);
    std::swap(tiling.tile.bits[a], tiling.tile.bits[a + 1]);
    std::swap(tiling.pairs[a], tiling.pairs[a + 1]);
    if (tiling.paired_axis == a + 1) tiling.paired_axis = a;
  }
}

/// Of the images, the groups and the pairs along each axis.
ConvExtents batch_box(const ConvExtents& whole, Index pairs, bool images_first) {
  ConvExtents box{};
  for (const int axis : images_first ? std::array{0, 4, 3, 2, 1} : std::array{4, 3, 2, 0, 1}) {
    box[axis] = equal_part(whole[axis], pairs);
    pairs /= box[axis];
  }
  return box;
}

}  // namespace

template <class T>
FourierPlan<T>::FourierPlan(PlanSetup& setup, const Machine& given, const FilterShape& filter,
                            const OutputHint& hint)
    : machine(fourier_machine<T>(given)),
      shape(filter),
      tiling(spectrum_tiling(machine, shape, hint)),
      reversed(hint.reversed),
      spectra(
          setup.reserve<T>(2 * shape.groups * shape.filters * shape.channels << tiling.tile.all())),
      roots(setup.reserve<math::ComplexPoint<T>>(
          math::cyclic_root_count(std::ranges::max(tiling.tile.bits)))),
      bias(setup.reserve<T>(shape.groups * shape.filters)),
      buffers(setup.reserve<T>(given.gpu ? 0 : 2 * Index{given.threads} << machine.block_bits)) {
  const Index one_pair = TileJob{{}, {}, {}, shape.channels, shape.filters}.arrays()
                         << tiling.tile.all();
  auto points = static_cast<double>(machine.batch_points);
  if (hint.most) {
    ConvExtents pairs = *hint.most;
    pairs[1] = shape.groups;
    for (int along = 0; along < 3; ++along) {
      if (tiling.tile.bits[along] > 0) pairs[2 + along] = tiling.pairs[along];
    }
    points = smaller(points, volume_of(pairs) * static_cast<double>(one_pair));
  }
  batch = setup.reserve<T>(2 * larger(static_cast<Index>(points), one_pair));
}

template <class T>
int FourierPlan<T>::spectrum_shift(int along) const {
  const FourierTile& tile = tiling.tile;
  return reversed ? tile.all() - tile.shift(along) - tile.bits[along] : tile.shift(along);
}

template <class T>
void FourierPlan<T>::set_filter(Executor exec, std::byte* memory, const Filter<T>& filter) const {
  const FourierTile& tile = tiling.tile;
  pack_filter<T>(exec, filter, {}, {bias.in(memory), {bias.count}, {1}});
  fill_cyclic_roots(exec, roots.span_in(memory));
  FourierPass<T> common{tiled<T>({}, tiling, shape, {}, {1, 1, 1, 1, 1}),
                        {roots.in(memory), 0},
                        {},
                        tile.all(),
                        0,
                        0};
  std::array<Index, 3> steps{};
  for (int along = 0; along < 3; ++along) {
    steps[along] = Index{1} << spectrum_shift(along);
    common.roots.axis_tops |= top_bit(spectrum_shift(along), tile.bits[along]);
  }
  spread_taps(exec, filter.taps, steps, tile.all(), machine.lane_bits, spectra.span_in(memory));

  const Passes<T> passes(exec, machine, common, ~0U, buffers.span_in(memory));
  const Index arrays = shape.groups * shape.filters * shape.channels;
  passes.forward(spectra.in(memory), arrays, false);
  FourierPass<T> last = passes.at(passes.outer(), spectra.in(memory), arrays);
  last.forward = true;
  passes.run(last);
}

template <class T>
void FourierPlan<T>::run(Executor exec, std::byte* memory, const Images<T>& images) const {
  OrderedCall<T> call = with_images_inside(OrderedCall<T>{images});
  TileJob job{{call.planes, call.rows, call.columns}, {}, {}, shape.channels, shape.filters};
  FourierTile most{};
  for (int along = 0; along < 3; ++along) {
    job.outputs[along] = call.output.extent[2 + along];
    most.bits[along] = tiling.tile.bits[call.filter_axis[along]];
    job.transformed[along] = most.bits[along] > 0;
  }
  const auto room = static_cast<std::uint64_t>(batch.count / 2 / job.arrays());
  Tiling own = call_tiling(machine, job, most,
                           smaller(static_cast<int>(std::bit_width(room)) - 1, max_tile_bits));
  put_single_cells_last(call, own);
  const FourierTile& tile = own.tile;

  FourierPass<T> common{
      tiled<T>(call, own, shape, {}, {1, 1, 1, 1, 1}), {roots.in(memory), 0}, {}, tile.all(), 0, 0};
  common.spectrum_bits = tiling.tile.all();
  unsigned transformed = 0;
  for (int along = 0; along < 3; ++along) {
    common.roots.axis_tops |= top_bit(tile.shift(along), tile.bits[along]);
    if (tiling.tile.bits[call.filter_axis[along]] == 0) continue;
    for (int bit = 0; bit < tile.bits[along]; ++bit) {
      transformed |= 1U << (tile.shift(along) + bit);
      common.spectrum_steps[machine.place_bit(tile.shift(along) + bit)] =
          1 << machine.place_bit(spectrum_shift(call.filter_axis[along]) + bit);
    }
  }
  const Passes<T> passes(exec, machine, common, transformed, buffers.span_in(memory));
  // A pair that is one block never leaves it.
  const bool in_one_pass = job.is_one_to_one() && passes.outer() == 0;
  const ConvExtents whole{call.output.extent[0], shape.groups, own.pairs[0], own.pairs[1],
                          own.pairs[2]};
  const ConvExtents box =
      batch_box(whole, in_one_pass ? Index{1} << 28 : static_cast<Index>(room >> tile.all()),
                common.fields.images_first);

  for_each_box(whole, box, [&](const ConvExtents& corner, const ConvExtents& count) {
    Images<T> part = call;
    part.input = sliced(part.input, 1, corner[1] * shape.channels, count[1] * shape.channels);
    part.output = sliced(part.output, 1, corner[1] * shape.filters, count[1] * shape.filters);
    common.fields = tiled(part, own, shape, corner, count);
    common.fields.bias = bias.in(memory) + corner[1] * shape.filters;
    common.fields.scale = std::ldexp(T{1}, -std::popcount(transformed));
    common.spectra = spectra.in(memory) +
                     (2 * corner[1] * shape.filters * shape.channels << common.spectrum_bits);

    const auto pairs = static_cast<Index>(volume_of(count));
    T* const inputs = batch.in(memory);
    T* const sums =
        job.is_one_to_one() ? inputs : inputs + (2 * pairs * shape.channels << tile.all());
    passes.forward(inputs, pairs * shape.channels, true);
    FourierPass<T> pass = passes.at(passes.outer(), inputs, pairs * shape.channels);
    pass.gathers = passes.outer() == 0;
    pass.forward = true;
    if (!job.is_one_to_one()) {
      passes.run(pass);
      pass = passes.at(passes.outer(), sums, pairs * shape.filters);
      pass.channels = inputs;
    }
    pass.multiplies = pass.inverse = true;
    pass.scatters = passes.outer() == 0;
    passes.run(pass);
    passes.inverse(sums, pairs * shape.filters);
  });
}

KARYON_INSTANTIATE_STRUCT(KARYON_REALS, FourierPlan)

}  // namespace karyon::detail::conv2d_kernels
