// The host histograms of rows so short that one chunk of samples takes several.
#include "histogram/host/chunks.hpp"
#include "histogram/kernels.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail::histogram_kernels {

void count_short_rows(Executor exec, const Problem& problem) {
  static_assert(max_short_row <= chunk_size);
  constexpr Index most_rows = Points::max_size / max_short_row;
  const int size = problem.points.size;
  const int rows_in_chunk = chunk_size / size;
  Samples lines = problem.points;
  lines.by_rows = false;
  const int workers = worker_count(exec, problem.points.rows, min_items_per_worker / size);
  for_each_worker(
      exec, "karyon::histogram::count_short_rows", problem.points.rows, workers,
      [&](WorkerRange own) {
        const Totals totals = problem.totals;  // which no count can be taken to overwrite
        for (Index first = own.begin; first < own.end; first += most_rows) {
          const Index rows = smaller(most_rows, own.end - first);
          const Points part = part_of(lines, {0, 0, first, 0}, {1, 1, rows, size});
          for (Index row = 0; row < rows; row += rows_in_chunk) {
            const auto count = static_cast<int>(smaller<Index>(rows_in_chunk, rows - row));
            alignas(64) Cell cells[chunk_size];
            find_cells(part, 0, row * size, count * size, cells);
            for (int k = 0; k < count; ++k) {
              for (Cell cell = 0; problem.overwrites && cell < totals.kept; ++cell)
                totals.count(first + row + k, cell) = 0;
              for (int i = k * size; i < (k + 1) * size; ++i) {
                if (cells[i] < totals.kept) ++totals.count(first + row + k, cells[i]);
              }
            }
          }
        }
      });
}

}  // namespace karyon::detail::histogram_kernels
