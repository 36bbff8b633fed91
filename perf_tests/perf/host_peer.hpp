// What the host peers share: each gets the same threads as Karyon.
#pragma once

#include <Kokkos_Core.hpp>

#include <functional>

#include "perf/peer.hpp"

namespace karyon::perf {

inline int host_threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

/// Calls `body(thread, begin, end)` on each thread, with its even share of `items`.
inline void split_between_threads(Index items, const std::function<void(int, Index, Index)>& body) {
  const int threads = host_threads();
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads).set_chunk_size(1),
      [&](int thread) { body(thread, items * thread / threads, items * (thread + 1) / threads); });
}

}  // namespace karyon::perf
