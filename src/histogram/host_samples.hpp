// How host threads read samples.
#pragma once

#include <algorithm>
#include <limits>

#include "histogram/algorithms.hpp"

namespace karyon::detail::histogram_kernels {

/// Small enough that a chunk and its bin numbers stay in the first-level cache.
inline constexpr int chunk_size = 256;

/// Calls `visit` with pointers to `chunk_size` contiguous samples, which cover the share once. NaN,
/// which every caller drops, fills up the last chunk.
template <class T, class Visit>
void for_each_chunk(Samples<T> samples, Share share, const Visit& visit) {
  for (Index first = share.begin; first < share.end; first += chunk_size) {
    const Index count = std::min<Index>(chunk_size, share.end - first);
    T gathered[chunk_size];
    const bool in_place = samples.stride[0] == 1 && count == chunk_size;
    if (!in_place) {
      for (Index i = 0; i < count; ++i) gathered[i] = samples(first + i);
      std::fill(gathered + count, gathered + chunk_size, std::numeric_limits<T>::quiet_NaN());
    }
    visit(in_place ? samples.data + first : gathered);
  }
}

}  // namespace karyon::detail::histogram_kernels
