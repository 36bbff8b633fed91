// The host histograms of many rows that lie side by side in memory.
#include <utility>

#include "histogram/host/cells.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

void count_across_rows(Executor exec, const Problem<Counting>& problem) {
  Points columns = problem.points;
  std::swap(columns.column[0].rows, columns.column[0].size);
  std::swap(columns.column[0].row_stride, columns.column[0].stride);
  const Index rows = problem.points.rows;
  const int workers =
      worker_count(exec, rows, larger<Index>(min_items_per_worker / columns.size, 16));
  // So few rows at a time that their counts stay in the cache.
  const Index block = std::clamp<Index>((1 << 16) / problem.totals.cells, 32, chunk_size);
  for_each_worker(exec, "karyon::histogram::count_across_rows", rows, workers,
                  [&](WorkerRange own) {
                    const Totals<Counting> totals = problem.totals;
                    for (Index first = own.begin; first < own.end; first += block) {
                      const auto count = static_cast<int>(smaller(block, own.end - first));
                      for (Index sample = 0; sample < columns.size; ++sample) {
                        Cell cells[chunk_size];
                        if (sample + 8 < columns.size)
                          prefetch(columns.column[0], sample + 8, first, count);
                        find_cells(columns, sample, first, count, cells);
                        for (int i = 0; i < count; ++i) {
                          if (cells[i] < totals.cells) ++totals(0, first + i, cells[i]);
                        }
                      }
                    }
                  });
}

}  // namespace karyon::detail::histogram_kernels
