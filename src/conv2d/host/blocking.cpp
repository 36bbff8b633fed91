#include "conv2d/host/blocking.hpp"

#include "conv2d/boxes.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// A block's outputs along each axis, and then its taps.
using Sides = std::array<Index, 6>;

/// Estimates, in cycles, what blocks of some sides cost.
template <class T>
class BlockRater {
 public:
  BlockRater(const Images<T>& problem, const BlockedLayer& layer, bool in_phases)
      : problem_(problem), layer_(layer) {
    for (int along = 0; along < 3; ++along) {
      const Index outputs = problem.output.extent[2 + along];
      const Index step = problem.axis(along).output_step();
      steps_[along] = in_phases && along < 2 && step < outputs ? step : 1;
      whole_[along] = ceil_div(outputs, steps_[along]);
      whole_[3 + along] = problem.axis(along).taps;
    }
  }

  [[nodiscard]] PatchShape best_shape() const {
    Sides most = whole_;
    most[2] = equal_part(whole_[2], 2048);
    most[1] = equal_part(whole_[1], larger<Index>(32, 2048 / most[2]));
    most[0] = equal_part(whole_[0], larger<Index>(8, 4096 / (most[1] * most[2])));
    for (int axis = 3; axis < 6; ++axis) most[axis] = equal_part(whole_[axis], block_terms);
    return shape_of(
        cheapest_box(whole_, most, [&](const Sides& box) { return rate(shape_of(box)); }));
  }

  [[nodiscard]] bool suits_columns(const PatchShape& shape) const {
    return layer_.may_slide && shape.rows.slides() && shape.rows.outputs >= 4 &&
           2 * shape.columns.outputs > lanes<T>;
  }

  /// Vectors run through a block's rows as if they were one, where that takes fewer.
  [[nodiscard]] Index vectors(const PatchShape& shape) const {
    const Index planes = shape.planes.outputs;
    if (layer_.filters_in_lanes)
      return ceil_div(planes * shape.rows.outputs * shape.columns.outputs, lanes<T>);
    const Index apart = planes * shape.rows.outputs * ceil_div(shape.columns.outputs, lanes<T>);
    if (suits_columns(shape)) return apart;
    const Index plane = (shape.rows.outputs - 1) * shape.pitch() + shape.columns.outputs;
    return std::min({apart, planes * ceil_div(plane, lanes<T>),
                     ceil_div((planes - 1) * shape.plane_size() + plane, lanes<T>)});
  }

  /// With these, a tile's cells and a pack's weights stay in the first-level cache.
  [[nodiscard]] Index channels(const PatchShape& shape) const {
    constexpr Index cached_terms = 160;
    constexpr Index cached_channels = 32;
    if (layer_.channels == 1) return 1;
    const Index terms =
        channels_share_lines(problem_.input, layer_.channels) ? block_terms : cached_terms;
    return equal_part(layer_.channels, std::min({buffer_size<T> / shape.channel_size(),
                                                 terms / shape.taps(), cached_channels}));
  }

  [[nodiscard]] BoxRating rate(const PatchShape& shape) const {
    double blocks = real(problem_.output.extent[0] * layer_.groups *
                         ceil_div(layer_.filters, layer_.block_filters));
    double tap_blocks = 1;
    double cells = 1;
    for (int along = 0; along < 3; ++along) {
      const PatchAxis& axis = shape.axis(along);
      blocks *= real(steps_[along] * ceil_div(whole_[along], axis.outputs));
      tap_blocks *= real(ceil_div(whole_[3 + along], axis.taps));
      cells *= real(axis.phases * axis.length);
    }
    const double filters = real(layer_.block_filters);
    const double rows = real(shape.planes.outputs * shape.rows.outputs);
    const double sums = filters * real(vectors(shape));
    const double turning = layer_.filters_in_lanes ? 5 * sums : 0;
    const double terms = real(shape.taps());
    const auto over = [](double size, Index room) { return larger(size / real(room) - 1, 0); };
    const double excess = over(cells, buffer_size<T>) + over(terms, block_terms) +
                          over((sums + filters) * lanes<T>, buffer_size<T>) +
                          over(rows, max_block_rows);

    const double each_term = suits_columns(shape)
                                 ? 0.5 + 1 / real(smaller<Index>(shape.rows.taps, 7))
                                 : 0.5 + 1 / filters;
    const Index together = excess > 0 ? 1 : channels(shape);
    const double copy = channels_share_lines(problem_.input, layer_.channels)
                            ? cells * (1 + 30 / real(together))
                            : cost_of_rows(cells, shape.pitch(),
                                           problem_.input.stride[4] * problem_.columns.stride);
    // Rows that fill no strip go one by one, and wait for their own sums.
    const double single_rows =
        suits_columns(shape) ? real(shape.rows.outputs % 4) / real(shape.rows.outputs) : 0;
    const double channel = copy + terms * larger((each_term + 3 * single_rows) * sums, 4);
    const double stages = real(ceil_div(layer_.channels, together));
    const double write = filters * cost_of_rows(rows * real(shape.columns.outputs),
                                                shape.columns.outputs, problem_.output.stride[4]);
    const double block =
        tap_blocks * (real(layer_.channels) * channel + stages * (400 + 2 * sums)) + turning +
        write;
    return {(blocks + layer_.threads - 1) * block, excess};
  }

 private:
  static double real(Index count) { return static_cast<double>(count); }

  /// Where an axis is cut, it is into whole strips and vectors.
  [[nodiscard]] PatchShape shape_of(Sides box) const {
    if (layer_.may_slide && box[1] < whole_[1] && box[1] > max_strip_height)
      box[1] -= box[1] % max_strip_height;
    if (box[2] > lanes<T>) box[2] = smaller(round_up(box[2], lanes<T>), whole_[2]);
    const auto axis = [&](int along) {
      return PatchAxis(problem_.axis(along), box[along], steps_[along], box[3 + along]);
    };
    return {axis(0), axis(1), axis(2)};
  }

  /// The lines of cells that lie far apart serve the next channel or image too, while they stay in
  /// the second-level cache.
  static double cost_of_rows(double cells, Index length, Index stride) {
    constexpr double cached_bytes = 512 << 10;
    const double each_cell = stride == 1                                        ? 2.0 / lanes<T>
                             : cells * real(stride) * sizeof(T) <= cached_bytes ? 1.5
                                                                                : 8;
    return cells * (each_cell + 24 / real(length));
  }

  const Images<T>& problem_;
  const BlockedLayer& layer_;
  Triple steps_{};
  Sides whole_{};
};

}  // namespace

template <class T>
Blocking::Blocking(const Images<T>& problem, const BlockedLayer& given, bool in_phases)
    : layer(given),
      shape(BlockRater<T>(problem, given, in_phases).best_shape()),
      outputs_{problem.output.extent[2], problem.output.extent[3], problem.output.extent[4]},
      taps_{problem.planes.taps, problem.rows.taps, problem.columns.taps} {
  const BlockRater<T> rater(problem, given, in_phases);
  channels = rater.channels(shape);
  down_columns = rater.suits_columns(shape);
  vectors = rater.vectors(shape) | 1;  // so that the filters use different sets of the cache
  cost = rater.rate(shape).cost;
  for (int along = 0; along < 3; ++along) {
    const PatchAxis& axis = shape.axis(along);
    bases_[along] = axis.output_step * ceil_div(outputs_[along], axis.outputs * axis.output_step);
    stage_bases_[along] = ceil_div(taps_[along], axis.taps);
  }
  stage_bases_[3] = ceil_div(layer.channels, channels);
  bases_[image] = problem.output.extent[0];
  bases_[group] = layer.groups;
  bases_[filters] = ceil_div(layer.filters, layer.block_filters);

  // Blocks that share lines of memory follow each other.
  const auto& stride = problem.input.stride;
  order_ = {filters, 2, 1, 0, group, image};
  if (stride[1] < stride[4]) order_ = {filters, group, 2, 1, 0, image};
  if (stride[0] < stride[4]) std::rotate(order_.begin() + 1, order_.end() - 1, order_.end());
}

Index Blocking::blocks() const {
  return std::accumulate(bases_.begin(), bases_.end(), Index{1}, std::multiplies());
}

Block Blocking::block(Index number) const {
  std::array<Index, 6> digits{};
  for (const int digit : order_) digits[digit] = next_digit(number, bases_[digit]);
  return block_at(digits);
}

Block Blocking::block_of(Index in_group, Index first_filter, Index number) const {
  std::array<Index, 6> digits{0, 0, 0, 0, in_group, first_filter / layer.block_filters};
  for (const int digit : order_) {
    if (digit < group) digits[digit] = next_digit(number, bases_[digit]);
  }
  return block_at(digits);
}

Block Blocking::block_at(std::array<Index, 6> digits) const {
  Block own{digits[image], digits[group], digits[filters] * layer.block_filters, {}, {}};
  for (int along = 0; along < 3; ++along) {
    const PatchAxis& axis = shape.axis(along);
    const Index phase = next_digit(digits[along], axis.output_step);
    own.first[along] = digits[along] * axis.outputs * axis.output_step + phase;
    Index left = outputs_[along] - own.first[along] + axis.output_step - 1;
    next_digit(left, axis.output_step);
    own.count[along] = smaller(left, axis.outputs);
  }
  return own;
}

Index Blocking::stages() const {
  return std::accumulate(stage_bases_.begin(), stage_bases_.end(), Index{1}, std::multiplies());
}

Stage Blocking::stage(Index number) const {
  Stage own{};
  own.first_channel = next_digit(number, stage_bases_[3]) * channels;
  own.channels = smaller(channels, layer.channels - own.first_channel);
  for (int along = 2; along >= 0; --along) {
    const Index taps = shape.axis(along).taps;
    own.first_tap[along] = next_digit(number, stage_bases_[along]) * taps;
    own.taps[along] = smaller(taps, taps_[along] - own.first_tap[along]);
  }
  return own;
}

template Blocking::Blocking(const Images<float>&, const BlockedLayer&, bool);
template Blocking::Blocking(const Images<double>&, const BlockedLayer&, bool);

}  // namespace karyon::detail::conv2d_kernels
