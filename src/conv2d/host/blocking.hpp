// Cutting a convolution into blocks of outputs, and their sums into stages, that fit in a thread's
// buffers.
#pragma once

#include "conv2d/host/joined_rows.hpp"
#include "conv2d/host/patch.hpp"
#include "conv2d/long_sums.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
inline constexpr Index buffer_size = (128 << 10) / sizeof(T);
inline constexpr Index max_block_rows = 1024;
inline constexpr Index max_block_filters = 128;

/// The sums that the vector registers hold beside their operands.
inline constexpr int max_tile_sums = vector_bytes == 64 ? 24 : 12;
inline constexpr int max_vector_pack = max_tile_sums / 3;
inline constexpr int max_strip_height = 8;

/// Most bases are 1, and a division takes longer than a small block.
inline Index next_digit(Index& number, Index base) {
  return base == 1 ? 0 : pop_digit(number, base);
}

/// A box of outputs has all of the input, and reads only what lies under its windows.
template <class T>
double cells_read(const Images<T>& problem) {
  auto cells = static_cast<double>(problem.input.extent[0] * problem.input.extent[1]);
  for (int along = 0; along < 3; ++along) {
    const ImageAxis& axis = problem.axis(along);
    cells *= static_cast<double>(smaller(axis.size, axis.span(problem.output.extent[2 + along])));
  }
  return cells;
}

/// The cycles that memory takes for it, roughly.
template <class T>
double cost_of_a_cell(const Strided<T, 5>& array) {
  Index least = array.stride[0];
  for (int axis = 1; axis < 5; ++axis) {
    if (array.extent[axis] > 1) least = smaller(least, array.stride[axis]);
  }
  return 20 * smaller(static_cast<double>(least) * sizeof(T) / cache_line_bytes, 1);
}

/// Of a group.
struct BlockedLayer {
  Index groups;
  Index filters;
  Index channels;
  Index block_filters;  ///< whole packs
  int threads;
  bool may_slide;  ///< one filter's rows of taps may share their cells
  /// A vector then has one place of many filters, and no lane falls between two rows.
  bool filters_in_lanes = false;
};

/// Outputs that lie PatchAxis::output_step apart. There may be none.
struct Block {
  Index n;
  Index group;
  Index first_filter;  ///< of the group
  Triple first;
  Triple count;
};

/// The terms of one patch.
struct Stage {
  Index first_channel;  ///< of the group
  Index channels;
  Triple first_tap;
  Triple taps;
};

class Blocking {
 public:
  template <class T>
  Blocking(const Images<T>& problem, const BlockedLayer& given, bool in_phases);

  BlockedLayer layer;
  PatchShape shape;
  Index channels = 1;         ///< of a stage
  bool down_columns = false;  ///< each row of sums then begins a vector
  Index vectors = 0;          ///< that one filter's sums have
  double cost = 0;            ///< in cycles, roughly

  [[nodiscard]] Index blocks() const;
  [[nodiscard]] Block block(Index number) const;
  /// Numbers the blocks of these filters alone.
  [[nodiscard]] Block block_of(Index in_group, Index first_filter, Index number) const;
  [[nodiscard]] Index stages() const;
  [[nodiscard]] Stage stage(Index number) const;

  template <class T>
  [[nodiscard]] PatchCorner corner(const Images<T>& problem, const Block& block,
                                   const Stage& stage) const {
    const auto position = [&](int along) {
      return problem.axis(along).position(block.first[along], stage.first_tap[along]);
    };
    return {block.n,
            block.group * layer.channels + stage.first_channel,
            stage.channels,
            {position(0), position(1), position(2)}};
  }

 private:
  /// The digits of a block's number. The first three count along the axes.
  enum Digit { image = 3, group, filters };

  [[nodiscard]] Block block_at(std::array<Index, 6> digits) const;

  Triple outputs_;
  Triple taps_;
  std::array<Index, 6> bases_{};
  std::array<int, 6> order_{};
  std::array<Index, 4> stage_bases_{};
};

/// A blocking's cost leaves out the memory, which every blocking waits for alike.
template <class T>
double whole_cost(const Images<T>& problem, const Blocking& blocking) {
  const auto each_cell = [&](const auto& array, Index channels) {
    const bool has_own_line = array.stride[4] * Index{sizeof(T)} >= cache_line_bytes &&
                              !channels_share_lines(array, channels);
    return cost_of_a_cell(array) + (has_own_line ? 4 : 0);
  };
  return 1.2 * blocking.cost + cells_read(problem) * each_cell(problem.input, blocking.channels) +
         static_cast<double>(problem.output.size()) *
             each_cell(problem.output, blocking.layer.block_filters);
}

/// The problem with its axes in the order that costs least, and its blocking.
template <class Problem>
std::pair<Problem, Blocking> choose_blocking(const Problem& given, const BlockedLayer& layer) {
  const auto blocked = [&](Problem problem) {
    if (layer.may_slide && problem.rows.taps == 1 && problem.planes.taps > 1) problem.swap(0, 1);
    std::pair best(problem, Blocking(problem, layer, true));
    if (problem.planes.output_step() > 1 || problem.rows.output_step() > 1) {
      if (const Blocking other(problem, layer, false); other.cost < best.second.cost)
        best.second = other;
    }
    return best;
  };
  auto best = blocked(with_images_inside(given));
  const auto consider = [&](const Problem& problem) {
    if (const auto other = blocked(problem); other.second.cost <= best.second.cost) best = other;
  };
  // A few interleaved images would make short rows.
  if (images_interleaved(given.output)) consider(along_memory(given));
  if (const auto joined = with_rows_joined(given)) {
    consider(with_images_inside(*joined));
    if (images_interleaved(given.output)) consider(along_memory(*joined));
  }
  return best;
}

}  // namespace karyon::detail::conv2d_kernels
