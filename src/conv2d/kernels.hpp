#pragma once

#include <bit>
#include <span>

#include "backend/device_limits.hpp"
#include "backend/packets.hpp"
#include "conv2d/problem.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// Any shape on any back end: one thread for each output.
template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem);

/// The next three take packs of this many filters, or of one.
inline constexpr int register_pack = 4;

/// The outputs of a thread, down one column.
enum class Strip { one_filter, one_filter_tall, one_pack, two_packs };

struct StripShape {
  int filters;
  int height;
  int resident_teams;
};

template <class T>
constexpr StripShape shape_of(Strip strip) {
  // A thread's sums take 16 registers for one filter, and 64 for several.
  constexpr int height = 64 / sizeof(T);
  if (strip == Strip::one_filter) return {1, height, 8};
  if (strip == Strip::one_pack) return {register_pack, height, 4};
  if (strip == Strip::two_packs) return {2 * register_pack, height / 2, 4};
  return std::is_same_v<T, float> ? StripShape{1, 32, 7} : StripShape{1, 24, 5};
}

inline constexpr int strip_team_size = 128;

/// The most rows of taps in one pass.
inline constexpr int max_row_block = 8;

/// The weights may have any strides, and need no zeros.
template <class T>
void convolve_in_scratch(Executor exec, const Convolution<T>& problem, Strip strip);

inline constexpr int line_team_size = 128;
/// Those of a team. An odd number of packets for each thread keeps their banks apart.
template <class T>
inline constexpr int line_outputs = line_team_size * 3 * Packet<T>::count;
inline constexpr int max_line_taps = 256;

template <class T>
Index line_segments(const Convolution<T>& problem) {
  return ceil_div(problem.output.extent[4], Index{line_outputs<T>} * problem.columns.output_step());
}

template <class T>
Index line_teams(const Convolution<T>& problem) {
  const auto& extent = problem.output.extent;
  return extent[0] * problem.groups() * problem.packs() * extent[2] * extent[3] *
         line_segments(problem) * problem.columns.output_step();
}

/// For long rows, of any length. It takes the weights as convolve_in_scratch does.
template <class T>
void convolve_in_lines(Executor exec, const Convolution<T>& problem);

// 8 outputs by 4 filters make 96 multiply-adds for 13 loads, and leave room for 4 teams or more.
inline constexpr int tall_strip = 8;
// For problems with too few tall strips to fill the GPU.
inline constexpr int short_strip = 2;

/// Where channels are last, a thread loads whole packets of them if those are aligned.
template <class T>
bool has_channel_packets(const Convolution<T>& problem) {
  const auto& input = problem.input;
  const auto is_aligned = [&](int axis) {
    return input.extent[axis] == 1 || input.stride[axis] % Packet<T>::count == 0;
  };
  return input.stride[1] == 1 && problem.group_channels() % Packet<T>::count == 0 &&
         std::bit_cast<std::uintptr_t>(input.data) % packet_bytes == 0 &&
         std::ranges::all_of(std::array{0, 2, 3, 4}, is_aligned);
}

template <class T>
Index strip_count(const Convolution<T>& problem, int height) {
  const auto& extent = problem.output.extent;
  return extent[0] * problem.groups() * problem.packs() * extent[2] * ceil_div(extent[3], height) *
         extent[4];
}

struct RegisterStrip {
  int height;
  int lanes;  ///< neighbouring threads, which share it and deal out its channels
};

/// Lanes share strips where channels are last, and where a few long sums would not fill the GPU.
template <class T>
RegisterStrip register_strip(const Convolution<T>& problem, const DeviceLimits& limits) {
  const bool in_packets = has_channel_packets(problem);
  const Index loads = problem.group_channels() / (in_packets ? Packet<T>::count : 1);
  const auto lanes_up_to = [&](Index most) {
    return static_cast<int>(
        std::bit_floor(static_cast<unsigned>(larger<Index>(smaller(loads, most), 1))));
  };
  int lanes = 1;
  if (channels_last(problem.input) && (in_packets || loads >= 4))
    lanes = lanes_up_to(in_packets ? 8 / Packet<T>::count : sector_bytes / sizeof(T));
  if (problem.output.extent[3] > tall_strip / 2 &&
      strip_count(problem, tall_strip) * lanes >= limits.resident_threads(256))
    return {tall_strip, lanes};
  const Index to_fill = limits.resident_threads(1024) / strip_count(problem, short_strip);
  return {short_strip,
          larger(lanes, lanes_up_to(std::min<Index>({to_fill, problem.terms() / 32, 32})))};
}

template <class T>
void convolve_in_registers(Executor exec, const Convolution<T>& problem);

inline constexpr int max_stencil_taps = 7;

/// For one filter of one channel in each group, with a stride and dilation of 1, and 2 planes of
/// taps or more. It takes the weights as convolve_in_scratch does.
template <class T>
void sweep_stencil(Executor exec, const Convolution<T>& problem);

/// The filters of a team. It takes packs of so many, or of register_pack.
inline constexpr int product_pack = 64;
/// The positions of a tile, and the threads of its team.
inline constexpr int tile_positions = 128;

/// The most terms of a stage.
inline constexpr int max_product_depth = 16;

/// Between one tap's packed weights and the next, where a problem has only some of the channels.
/// No stage may then span two taps.
template <class T>
Index weight_gap(const Convolution<T>& problem) {
  const auto& stride = problem.weights.stride;
  return problem.taps() == 1 ? 0 : stride[5] - problem.group_channels() * stride[2];
}

template <class T>
Index product_teams(const Convolution<T>& problem) {
  const auto& extent = problem.output.extent;
  return ceil_div(extent[0] * extent[2] * extent[3] * extent[4], tile_positions) *
         problem.groups() * ceil_div(problem.group_filters, product_pack);
}

template <class T>
void multiply_implicitly(Executor exec, const Convolution<T>& problem);

inline constexpr Index min_terms_per_worker = 1 << 16;

/// The smallest pack for `filters`, or the largest that the host's registers can hold. Many filters
/// come in whole vectors.
int vector_pack(Index filters);

/// The numbers of workspace that each host thread takes.
template <class T>
Index vector_workspace_size();

/// In cycles, roughly.
template <class T>
double cost_in_vectors(const Convolution<T>& problem, int threads);

/// It takes as many threads as the workspace serves, at most.
template <class T>
void convolve_in_vectors(Executor exec, const Convolution<T>& problem, std::span<T> workspace);

/// The most taps along each axis, in images and in volumes.
inline constexpr int max_sweep_taps[] = {33, 17};

/// For a stride and dilation of 1. The planes have at least two taps; in an image, the rows are
/// idle.
template <class T>
void sweep_separably(Executor exec, const SeparableConvolution<T>& problem);

#ifdef KARYON_HAS_KOKKOS_KERNELS
inline constexpr bool has_blas = true;
#else
inline constexpr bool has_blas = false;
#endif

/// The most numbers that a tile of patches and its results take. Fewer serve a small problem.
inline constexpr Index max_blas_workspace = 1 << 22;

/// It takes each group as one pack.
template <class T>
void multiply_by_blas(Executor exec, const Convolution<T>& problem, T* workspace, Index size);

}  // namespace karyon::detail::conv2d_kernels
