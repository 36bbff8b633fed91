// How host threads split rows into parts, and tally the samples of one.
#pragma once

#include <algorithm>

#include "histogram/host/chunks.hpp"
#include "histogram/host/exact_sums.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

/// Calls `task(row, part)` for every part of every row.
template <class Task>
void for_each_part(Executor exec, const char* label, const Points& points, int parts, Index cells,
                   const Task& task) {
  const Index tasks = points.rows * parts;
  const int workers = parts > 1
                          ? worker_count(exec, tasks)
                          : worker_count(exec, tasks, min_items_per_worker / (points.size + cells));
  for_each_worker(exec, label, tasks, workers, [&](WorkerRange own) {
    for (Index i = own.begin; i < own.end; ++i) {
      task(i / parts, range_of_worker(static_cast<int>(i % parts), parts, points.size));
    }
  });
}

/// Asks the cache for what a chunk will add to, in a copy of so many bytes.
template <class Tally>
KARYON_INLINE void prefetch_tallies(const Chunk chunk, const Tally* copy, Index bytes) {
  constexpr Index cached_bytes = 1 << 20;
  for (int i = 0; bytes > cached_bytes && i < chunk.count; ++i) {
    const Tally& tally = copy[chunk.cells[i]];
    if constexpr (std::is_same_v<Tally, ExactWeighing::Tally>) {
      const double weight = chunk.weights[i];
      for (const double term : {weight, weight * weight}) {
        const std::uint64_t* const limbs = tally.words + 2 * ExactSum::addend_of(term).limb;
        __builtin_prefetch(limbs, 1);
        __builtin_prefetch(limbs + 3, 1);
      }
    } else {
      __builtin_prefetch(&tally, 1);
    }
  }
}

/// Neighbouring samples go to tallies `spread` apart, so that equal ones do not wait for each
/// other.
inline constexpr int ways = 4;

/// Calls `tally_of(i, way)` for the tally of each sample.
template <class Kind, class TallyOf>
KARYON_INLINE void add_in_ways(const Chunk chunk, const TallyOf& tally_of) {
  int i = 0;
  KARYON_UNROLL_BY(2)
  for (; i + ways <= chunk.count; i += ways) {
    KARYON_UNROLL
    for (int way = 0; way < ways; ++way) tally_of(i + way, way).add(chunk.entry<Kind>(i + way));
  }
  for (; i < chunk.count; ++i) tally_of(i, 0).add(chunk.entry<Kind>(i));
}

/// The two ends settle most chunks.
inline bool has_one_cell(const Chunk chunk) {
  return chunk.count > 4 * ways && chunk.cells[0] == chunk.cells[chunk.count - 1] &&
         std::equal(chunk.cells + 1, chunk.cells + chunk.count, chunk.cells);
}

template <class Kind, class Tally>
[[gnu::noinline]] void add_to_one_tally(const Chunk chunk, Tally& tally) {
  Tally own[ways] = {};
  add_in_ways<Kind>(chunk, [&](int /*i*/, int way) -> Tally& { return own[way]; });
  for (const Tally& part : own) tally += part;
}

template <class Kind>
KARYON_INLINE void add_chunk(const Chunk chunk, typename Kind::Tally* tallies, Index spread) {
  using Tally = typename Kind::Tally;
  if constexpr (is_exact<Kind>) {
    add_exactly(chunk.weights, chunk.count,
                [=](int i, int plane) { return tallies[chunk.cells[i]].plane(plane); });
  } else if (spread == 0 && has_one_cell(chunk)) {  // as in sorted samples
    add_to_one_tally<Kind>(chunk, tallies[chunk.cells[0]]);
  } else {
    add_in_ways<Kind>(
        chunk, [&](int i, int way) -> Tally& { return (tallies + way * spread)[chunk.cells[i]]; });
  }
}

}  // namespace karyon::detail::histogram_kernels
