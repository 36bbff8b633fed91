// The host histogram in which each thread has a copy of all cells.
#include "histogram/host/parts.hpp"

namespace karyon::detail::histogram_kernels {

template <class Kind>
void count_in_copies(Executor exec, const Problem<Kind>& problem, int parts, Tally<Kind>* copies) {
  const Points& points = problem.points;
  const Totals<Kind>& totals = problem.totals;
  const Index copy_size = points.grid.cells();
  const auto count_part = [&](Index row, WorkerRange part) {
    Tally<Kind>* copy = parts == 1 ? nullptr : copies + (row * parts + part.worker) * copy_size;
    if (copy != nullptr) std::fill_n(copy, copy_size, Tally<Kind>{});
    for_each_chunk(points, row, part.begin, part.end, [&](Index first, int count, Cell* cells) {
      if (copy != nullptr) return add_chunk(points, first, count, cells, copy, 0);
      const Totals<Kind> local = totals;  // which no count can be taken to overwrite
      for (int i = 0; i < count; ++i) {
        if (cells[i] < local.cells) tally_of<Kind>(points, first + i).add_to(local, row, cells[i]);
      }
    });
  };
  for_each_part(exec, "karyon::histogram::count_in_copies", points, parts, 0, count_part);
  if (parts == 1) return;

  const int mergers = worker_count(exec, points.rows * parts * copy_size, min_items_per_worker);
  for_each_worker(exec, "karyon::histogram::merge_copies", totals.cells, mergers,
                  [&](WorkerRange own) {
                    for (Index row = 0; row < points.rows; ++row) {
                      for (Index cell = own.begin; cell < own.end; ++cell) {
                        Tally<Kind> sum{};
                        for (int part = 0; part < parts; ++part)
                          sum += copies[(row * parts + part) * copy_size + cell];
                        sum.add_to(totals, row, static_cast<Cell>(cell));
                      }
                    }
                  });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_in_copies)

}  // namespace karyon::detail::histogram_kernels
