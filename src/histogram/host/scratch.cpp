// The host histogram for few bins: each thread keeps its tallies on its stack.
#include "histogram/host/parts.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <class Kind>
void count_part_on_stack(const Problem& problem, Index row, WorkerRange part, Merge how) {
  using Tally = typename Kind::Tally;
  constexpr Cell capacity = host_scratch_cells<Kind>;
  const Points& points = problem.points;
  const Cell all_cells = points.nowhere() + 1;
  const bool spreads = !is_exact<Kind> && all_cells <= capacity / 2 / ways &&
                       part.end - part.begin >= 16 * all_cells;
  const Cell spread = spreads ? all_cells : 0;
  Tally tallies[capacity + 1];
  for (Cell first_cell = 0; first_cell < problem.totals.kept; first_cell += capacity) {
    const Cell window = smaller(capacity, all_cells - first_cell);
    std::fill_n(tallies, (ways - 1) * spread + window + 1, Tally{});
    for_each_chunk<Kind>(points, row, part.begin, part.end, [&](const Chunk chunk) {
      if (window < all_cells) {  // a spare tally takes the other windows' samples
        for (int i = 0; i < chunk.count; ++i)
          chunk.cells[i] = smaller(chunk.cells[i] - first_cell, window);
      }
      add_chunk<Kind>(chunk, tallies, spread);
    });
    if constexpr (!is_exact<Kind>) {
      for (Cell i = spread; i < ways * spread; ++i) tallies[i % spread] += tallies[i];
    }
    for (Cell i = 0; i < smaller(window, problem.totals.kept - first_cell); ++i)
      merge<Kind>(how, tallies[i], problem.totals, row, first_cell + i);
  }
}

}  // namespace

template <class Kind>
void count_in_host_scratch(Executor exec, const Problem& problem) {
  const Points& points = problem.points;
  // A part must repay the atomics that merge it.
  const Index repaid =
      points.size / (16 * smaller<Index>(problem.totals.kept, host_scratch_cells<Kind>));
  const auto parts = static_cast<int>(
      std::clamp<Index>(repaid, 1, host_parts(concurrency(exec), points.rows, points.size)));
  const Merge how = start_merging(exec, problem, parts > 1);
  for_each_part(
      exec, "karyon::histogram::count_in_scratch", points, parts, problem.totals.kept,
      [&](Index row, WorkerRange part) { count_part_on_stack<Kind>(problem, row, part, how); });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_in_host_scratch)

}  // namespace karyon::detail::histogram_kernels
