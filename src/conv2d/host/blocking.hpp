// Cutting a convolution into blocks whose patch and sums fit in a thread's buffers.
#pragma once

#include "conv2d/host/patch.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {

template <class T>
inline constexpr Index buffer_size = (96 << 10) / sizeof(T);
inline constexpr Index max_block_filters = 64;

template <class T>
struct BlockBuffers {
  alignas(cache_line_bytes) T patch[buffer_size<T> + lanes<T>];
  alignas(cache_line_bytes) T sums[buffer_size<T>];
  std::int32_t offsets[max_listed_terms];
};

/// How many outputs, channels and filters are taken at once.
struct Blocking {
  PatchShape shape;
  Index channels;
  Index filters;
  Index sums_pitch;  ///< from one filter to the next
};

template <class T>
Blocking choose_blocking(const Convolution<T>& problem) {
  constexpr Index max_columns = 512;
  constexpr Index max_rows = 32;
  // With these, a tile's cells and a pack's weights stay in the first-level cache.
  constexpr Index cached_terms = 160;
  constexpr Index cached_channels = 32;
  const Index filters = std::min(problem.packs() * problem.pack_size(), max_block_filters);
  const Index places = buffer_size<T> / filters / lanes<T> * lanes<T>;
  Index columns = equal_part(problem.output.extent[3], max_columns);
  Index rows = max_rows;
  for (;;) {
    const PatchAxis across(problem.columns, columns);
    rows = equal_part(problem.output.extent[2], std::min(rows, places / across.length));
    const PatchShape shape{{problem.rows, rows}, across};
    const Index length = (rows - 1) * shape.pitch() + columns;
    if (length <= places && shape.channel_size() <= buffer_size<T>) {
      const Index taps = problem.rows.taps * problem.columns.taps;
      const Index channels =
          std::min({buffer_size<T> / shape.channel_size(), cached_terms / taps, cached_channels});
      return {shape, equal_part(problem.group_channels(), channels), filters,
              round_up(length, lanes<T>)};
    }
    if (rows > 1 && rows * 8 >= columns) {
      rows /= 2;
    } else {
      columns = equal_part(problem.output.extent[3], columns / 2);
    }
  }
}

}  // namespace karyon::detail::conv2d_kernels
