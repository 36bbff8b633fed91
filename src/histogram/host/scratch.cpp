// The host histogram for few bins: each thread keeps its tallies on its stack.
#include "histogram/host/parts.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <class Kind>
void count_part_on_stack(const Problem<Kind>& problem, Index row, WorkerRange part, Merge how) {
  constexpr Cell capacity = host_scratch_cells<Kind>;
  const Points& points = problem.points;
  const Cell all_cells = points.grid.cells();
  const bool spreads = ways * all_cells <= capacity / 2 && part.end - part.begin >= 16 * all_cells;
  const Cell spread = spreads ? all_cells : 0;
  Tally<Kind> tallies[capacity + 1];
  for (Cell first_cell = 0; first_cell < problem.totals.cells; first_cell += capacity) {
    const Cell window = smaller(capacity, all_cells - first_cell);
    std::fill_n(tallies, (ways - 1) * spread + window + 1, Tally<Kind>{});
    for_each_chunk(points, row, part.begin, part.end, [&](Index first, int count, Cell* cells) {
      if (window < all_cells) {  // a spare tally takes the other windows' samples
        for (int i = 0; i < count; ++i) cells[i] = smaller(cells[i] - first_cell, window);
      }
      add_chunk(points, first, count, cells, tallies, spread);
    });
    for (Cell i = spread; i < ways * spread; ++i) tallies[i % spread] += tallies[i];
    for (Cell i = 0; i < smaller(window, problem.totals.cells - first_cell); ++i) {
      merge(how, tallies[i], problem.totals, row, first_cell + i);
    }
  }
}

}  // namespace

template <class Kind>
void count_in_host_scratch(Executor exec, const Problem<Kind>& problem) {
  const Points& points = problem.points;
  // A part must repay the atomics that merge it.
  const Index repaid =
      points.size / (16 * smaller<Index>(problem.totals.cells, host_scratch_cells<Kind>));
  const auto parts = static_cast<int>(
      std::clamp<Index>(repaid, 1, host_parts(concurrency(exec), points.rows, points.size)));
  const Merge how = start_merging(exec, problem, parts > 1);
  for_each_part(exec, "karyon::histogram::count_in_scratch", points, parts, problem.totals.cells,
                [&](Index row, WorkerRange part) { count_part_on_stack(problem, row, part, how); });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_in_host_scratch)

}  // namespace karyon::detail::histogram_kernels
