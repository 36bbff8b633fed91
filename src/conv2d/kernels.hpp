#pragma once

#include <span>

#include "backend/execution.hpp"
#include "conv2d/problem.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::conv2d_kernels {

/// Any shape on any back end: one thread for each output.
template <class T>
void convolve_directly(Executor exec, const Convolution<T>& problem);

/// The next two take packs of this many filters, or of one.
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

/// For a stride and dilation of 1. The weights may have any strides, and need no zeros.
template <class T>
void convolve_in_scratch(Executor exec, const Convolution<T>& problem, Strip strip);

// 8 outputs by 4 filters make 96 multiply-adds for 13 loads, and leave room for 4 teams or more.
inline constexpr int tall_strip = 8;
// For problems with too few tall strips to fill the GPU.
inline constexpr int short_strip = 2;

template <class T>
Index strip_count(const Convolution<T>& problem, int height) {
  const auto& extent = problem.output.extent;
  return extent[0] * problem.groups() * problem.packs() * ceil_div(extent[2], height) * extent[3];
}

template <class T>
void convolve_in_registers(Executor exec, const Convolution<T>& problem);

/// It takes packs of this many filters, with the channels innermost.
inline constexpr int product_pack = 64;
/// The positions of a tile, and the threads of its team.
inline constexpr int tile_positions = 128;

template <class T>
Index product_teams(const Convolution<T>& problem) {
  const auto& extent = problem.output.extent;
  return ceil_div(extent[0] * extent[2] * extent[3], tile_positions) * problem.groups() *
         problem.packs();
}

template <class T>
void multiply_implicitly(Executor exec, const Convolution<T>& problem);

/// The most taps of a filter on host vectors.
inline constexpr Index max_listed_terms = 1 << 13;

/// The smallest pack for `filters`, or the largest that the host's registers can hold.
int vector_pack(Index filters);

/// The numbers of workspace that each host thread takes.
template <class T>
Index vector_workspace_size();

/// Given no workspace, it allocates what it needs.
template <class T>
void convolve_in_vectors(Executor exec, const Convolution<T>& problem, std::span<T> workspace);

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
