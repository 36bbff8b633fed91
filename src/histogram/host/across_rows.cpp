// The host histograms of many rows that lie side by side in memory.
#include <utility>

#include "histogram/host/chunks.hpp"
#include "histogram/kernels.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail::histogram_kernels {

void count_across_rows(Executor exec, const Problem& problem) {
  const Index rows = problem.points.rows;
  const Index size = problem.points.size;
  Samples across = problem.points;
  std::swap(across.column[0].extent[2], across.column[0].extent[3]);
  std::swap(across.column[0].stride[2], across.column[0].stride[3]);
  const int workers = worker_count(exec, rows, larger<Index>(min_items_per_worker / size, 16));
  // So few rows at a time that their counts stay in the cache.
  const Index block = std::clamp<Index>((1 << 16) / problem.totals.kept, 32, chunk_size);
  for_each_worker(exec, "karyon::histogram::count_across_rows", rows, workers,
                  [&](WorkerRange own) {
                    const Totals totals = problem.totals;
                    for (Index first = own.begin; first < own.end; first += block) {
                      const auto count = static_cast<int>(smaller(block, own.end - first));
                      const Points columns = part_of(across, {0, 0, 0, first}, {1, 1, size, count});
                      for (Index sample = 0; sample < size; ++sample) {
                        alignas(64) Cell cells[chunk_size];
                        if (sample + 8 < size) prefetch(columns, sample + 8, 0, count);
                        find_cells(columns, sample, 0, count, cells);
                        for (int i = 0; i < count; ++i) {
                          if (cells[i] < totals.kept) ++totals.count(first + i, cells[i]);
                        }
                      }
                    }
                  });
}

}  // namespace karyon::detail::histogram_kernels
