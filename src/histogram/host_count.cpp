// The host histogram: vectors find the bins, and each thread counts in its own copy.
#include <cstring>

#include "histogram/binning.hpp"
#include "histogram/host_samples.hpp"
#include "support/vector.hpp"
#include "support/workspace.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

/// NearestEdge::bin on vectors. What the axis does not hold goes to a spare bin past the last.
template <class T>
void find_bins(const T* chunk, NearestEdge axis, std::int32_t* bins) {
  using Doubles = Vector<double>;
  constexpr int width = lanes<double>;
  const Doubles last_bin = broadcast<double>(axis.last_bin);
  for (int i = 0; i < chunk_size; i += width) {
    const Doubles x = to_doubles(chunk + i);
    const Doubles nearest = ((x - axis.lo) * axis.bins_per_unit + rounder) - rounder;
    const Doubles edge = unfused(nearest * axis.step) + axis.lo;
    Doubles bin = nearest - (x < edge ? broadcast(1.0) : Doubles{});
    bin = bin < last_bin ? bin : last_bin;
    bin = (x >= axis.lo) & (x <= axis.hi) ? bin : last_bin + 1.0;
    const auto numbers = convert<Vector<std::int32_t, width>>(bin);
    std::memcpy(bins + i, &numbers, sizeof numbers);
  }
}

}  // namespace

template <class T>
void count_in_copies(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts) {
  constexpr Index min_items_per_worker = 1 << 14;
  constexpr Index cache_line = 16;  // in counters; no two threads write to one line
  const Index bins = axis.bins();
  const int workers = worker_count(exec, samples.size(), larger(min_items_per_worker, 2 * bins));
  const Index copy_size = ceil_div(bins + 1, cache_line) * cache_line;
  const Workspace<std::uint64_t> copies(exec, "karyon::histogram::copies", workers * copy_size);

  const NearestEdge nearest(axis);
  for_each_share(exec, "karyon::histogram::count_in_copies", samples.size(), workers,
                 [&](Share share) {
                   std::uint64_t* counters = copies.data() + share.worker * copy_size;
                   std::fill_n(counters, copy_size, 0);
                   for_each_chunk(samples, share, [&](const T* chunk) {
                     std::int32_t found[chunk_size];
                     find_bins(chunk, nearest, found);
                     KARYON_UNROLL_BY(8)
                     for (int i = 0; i < chunk_size; ++i) ++counters[found[i]];
                   });
                 });

  const int mergers = worker_count(exec, bins * workers, min_items_per_worker);
  for_each_share(exec, "karyon::histogram::merge_copies", bins, mergers, [&](Share share) {
    for (Index bin = share.begin; bin < share.end; ++bin) {
      std::uint64_t sum = 0;
      for (int worker = 0; worker < workers; ++worker)
        sum += copies.data()[worker * copy_size + bin];
      counts(bin) = sum;
    }
  });
}

template void count_in_copies(Executor, Samples<float>, const UniformAxis&, Counts);
template void count_in_copies(Executor, Samples<double>, const UniformAxis&, Counts);

}  // namespace karyon::detail::histogram_kernels
