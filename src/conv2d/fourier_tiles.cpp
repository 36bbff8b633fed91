#include "conv2d/fourier_tiles.hpp"

#include <bit>
#include <limits>

#include "conv2d/boxes.hpp"
#include "conv2d/fourier_pass.hpp"

namespace karyon::detail::conv2d_kernels {

namespace {

int bits_for(Index cells) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cells - 1)));
}

/// A transform is cyclic, so a window that runs past a tile's end meets its first cells. Whether
/// those show the same as the padding there, for the last `excess` cells of all the windows.
bool wraps_onto_the_same(const ImageAxis& axis, Index outputs, Index side, Index excess) {
  const Index length = side * axis.dilation;
  if (axis.boundary == Boundary::periodic) return length % axis.size == 0;
  return axis.boundary == Boundary::constant && length - axis.padding_before >= axis.size &&
         axis.position(phases_of(axis, outputs) - 1, excess - 1) < 0;
}

/// Of one point, in multiply-adds. A pass costs more than its butterflies.
double transform_cost(const FourierMachine& machine, const TileJob& job, const FourierTile& tile) {
  int levels = 0;
  for (int along = 0; along < 3; ++along) levels += job.transformed[along] ? tile.bits[along] : 0;
  const double each_pass = tile.all() > machine.cached_bits ? 140 : 110;
  return each_pass * (1 + machine.outer_passes(tile.all())) + 6 * levels;
}

/// The cells of a tile's side that is the fastest in memory.
double row_length(const TileJob& job, const FourierTile& tile) {
  int bits = 0;
  for (int along = 0; along < 3; ++along) {
    if (tile.bits[along] > 0 && (bits == 0 || !job.reversed)) bits = tile.bits[along];
  }
  return std::ldexp(1, bits);
}

Tiling tiling_of(const FourierMachine& machine, const TileJob& job, const FourierTile& tile) {
  Tiling tiling{tile, -1, {}, 0};
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = job.axes[along];
    const Index tiles = phases_of(axis, job.outputs[along]) *
                        ceil_div(job.outputs[along], tile.outputs(along, axis, job.outputs[along]) *
                                                         axis.output_step());
    tiling.pairs[along] = tiles;
    const auto waste = [](Index count) { return static_cast<double>(count % 2) / count; };
    if (job.transformed[along] &&
        (tiling.paired_axis < 0 || waste(tiles) < waste(tiling.pairs[tiling.paired_axis])))
      tiling.paired_axis = along;
  }
  tiling.pairs[tiling.paired_axis] = ceil_div(tiling.pairs[tiling.paired_axis], 2);
  const auto channels = static_cast<double>(job.channels);
  const auto filters = static_cast<double>(job.filters);
  const double each_array =
      transform_cost(machine, job, tile) + machine.row_cost / row_length(job, tile);
  const double each_point =
      (channels + filters) * each_array + (job.is_one_to_one() ? -110 : 60 * channels * filters);
  // Without the axis that is fastest in memory, each cell would have a line to itself.
  const bool is_scattered = tile.bits[2] == 0 && job.outputs[2] > 1;
  tiling.cost = std::ldexp(each_point * (is_scattered ? 4 : 1), tile.all());
  for (const Index pairs : tiling.pairs) tiling.cost *= static_cast<double>(pairs);
  return tiling;
}

/// `more_cost(tile)` is added to each.
template <class MoreCost>
Tiling cheapest_tiling(const FourierMachine& machine, const TileJob& job, FourierTile most,
                       int most_in_all, const MoreCost& more_cost) {
  FourierTile least{};
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = job.axes[along];
    const Index cells = (job.outputs[along] - 1) / axis.output_step() * axis.tap_step() + axis.taps;
    const int whole = larger(bits_for(cells), min_side_bits);
    if (job.transformed[along]) least.bits[along] = larger(bits_for(axis.taps), min_side_bits);
    // A tile may have to be larger than its field, to fill a block.
    const int useful = job.transformed[along] ? larger(whole, machine.block_bits) : whole;
    most.bits[along] = std::min({most.bits[along], useful, most_in_all});
  }
  const auto next = [](int bits) { return larger(bits + 1, min_side_bits); };
  Tiling best{{}, 0, {}, std::numeric_limits<double>::infinity()};
  FourierTile tile{};
  auto& [planes, rows, columns] = tile.bits;
  for (planes = least.bits[0]; planes <= most.bits[0]; planes = next(planes)) {
    for (rows = least.bits[1]; rows <= most.bits[1]; rows = next(rows)) {
      for (columns = least.bits[2]; columns <= most.bits[2]; columns = next(columns)) {
        if (tile.all() < machine.block_bits || tile.all() > most_in_all) continue;
        Tiling tiling = tiling_of(machine, job, tile);
        tiling.cost += more_cost(tile);
        if (tiling.cost <= best.cost) best = tiling;
      }
    }
  }
  return best;
}

/// A plan expects one large field.
ConvExtents expected_outputs(const FilterShape& shape, const OutputHint& hint) {
  if (hint.most) return *hint.most;
  const auto transformed = transformed_axes(shape);
  const auto side = [&](int along) { return transformed[along] ? Index{1} << 30 : 1; };
  return {1, shape.groups * shape.filters, side(0), side(1), side(2)};
}

}  // namespace

Index FourierTile::outputs(int along, const ImageAxis& axis, Index all) const {
  const Index side = Index{1} << bits[along];
  const Index of_phase = ceil_div(all, axis.output_step());
  const Index last_window = (of_phase - 1) * axis.tap_step();
  const Index excess = last_window + axis.taps - side;
  if (excess > 0 && last_window < side && wraps_onto_the_same(axis, all, side, excess))
    return of_phase;
  return (side - axis.taps) / axis.tap_step() + 1;
}

template <class T>
FourierMachine fourier_machine(const Machine& machine) {
  constexpr int point_bits = std::countr_zero(2 * sizeof(T));
  if (machine.gpu) {
    constexpr int bits = team_block_bits<T>;
    return {bits, 3, 0, bits, thread_point_bits, 25 - point_bits, (Index{128} << 20) >> point_bits,
            1e9,  0};
  }
  const int lanes = host_lane_bits<T>();
  return {host_block_bits<T>,
          lanes + 1,
          lanes,
          2 * lanes,
          lanes,
          21 - point_bits,
          machine.threads * Index{1 << 20} >> point_bits,
          1e5,
          2000};
}

std::array<bool, 3> transformed_axes(const FilterShape& shape) {
  return {shape.axes[0].taps > 1, shape.axes[1].taps > 1, shape.axes[2].taps > 1};
}

FourierTile least_tile(const FilterShape& shape) {
  FourierTile tile{};
  for (int along = 0; along < 3; ++along) {
    const Index taps = shape.axes[along].taps;
    if (transformed_axes(shape)[along])
      tile.bits[along] = larger(bits_for(taps + taps / 2), min_side_bits);
  }
  return tile;
}

Tiling spectrum_tiling(const FourierMachine& machine, const FilterShape& shape,
                       const OutputHint& hint) {
  const ConvExtents outputs = expected_outputs(shape, hint);
  const TileJob job{shape.axes,
                    {outputs[2], outputs[3], outputs[4]},
                    transformed_axes(shape),
                    shape.channels,
                    shape.filters,
                    hint.reversed};
  const Index spectra = shape.groups * shape.filters * shape.channels;
  const FourierTile least = least_tile(shape);
  int most_in_all =
      std::max({least.all(), machine.block_bits, machine.cached_bits - bits_for(spectra)});
  // One spectrum may well be larger than the caches, if most of a tile would otherwise overlap.
  if (spectra == 1) most_in_all = larger(most_in_all, smaller(least.all() + 3, 24));
  FourierTile most{};
  for (int along = 0; along < 3; ++along)
    most.bits[along] = job.transformed[along] ? most_in_all : 0;
  TileJob in_tiles = job;
  for (int along = 0; along < 3; ++along) {
    if (!job.transformed[along]) in_tiles.outputs[along] = 1;
  }
  double fields = static_cast<double>(outputs[0]);
  for (int along = 0; along < 3; ++along) {
    if (!job.transformed[along]) fields *= static_cast<double>(job.outputs[along]);
  }
  Tiling tiling =
      cheapest_tiling(machine, in_tiles, most, most_in_all, [&](const FourierTile& tile) {
        const auto filters = static_cast<double>(shape.filters * shape.channels);
        return std::ldexp(filters * (transform_cost(machine, job, tile) + 50) / fields, tile.all());
      });
  tiling.cost *= fields / static_cast<double>(outputs[0]);
  return tiling;
}

Tiling call_tiling(const FourierMachine& machine, const TileJob& job, const FourierTile& most,
                   int most_in_all) {
  FourierTile sides = most;
  for (int along = 0; along < 3; ++along) {
    if (!job.transformed[along]) sides.bits[along] = job.outputs[along] > 1 ? most_in_all : 0;
  }
  return cheapest_tiling(machine, job, sides, most_in_all, [](const FourierTile&) { return 0; });
}

bool fft_is_faster(const FourierMachine& machine, const FilterShape& shape,
                   const OutputHint& hint) {
  constexpr double max_spectrum_points = 1 << 26;
  const auto spectra = static_cast<double>(shape.groups * shape.filters * shape.channels);
  if (std::ldexp(spectra, larger(least_tile(shape).all(), machine.block_bits)) >
      max_spectrum_points)
    return false;
  const ConvExtents outputs = expected_outputs(shape, hint);
  const double by_fft =
      spectrum_tiling(machine, shape, hint).cost * static_cast<double>(outputs[0] * shape.groups);
  // Direct sums reach about three quarters of the machine's multiply-adds.
  return by_fft + machine.setup_cost <
         volume_of(outputs) * static_cast<double>(shape.terms()) / 0.75;
}

KARYON_INSTANTIATE(KARYON_REALS, fourier_machine)

}  // namespace karyon::detail::conv2d_kernels
