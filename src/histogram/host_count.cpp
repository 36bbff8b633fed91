// The host histograms in which each thread keeps tallies of its own: on its stack, or in a copy.
#include <algorithm>

#include "histogram/algorithms.hpp"
#include "histogram/host_cells.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

constexpr Index min_items_per_worker = 1 << 14;

/// Calls `task(row, part)` for every part of every row.
template <class Task>
void for_each_part(Executor exec, const char* label, const Points& points, int parts, Index cells,
                   const Task& task) {
  const Index tasks = points.rows * parts;
  const int workers = parts > 1
                          ? worker_count(exec, tasks)
                          : worker_count(exec, tasks, min_items_per_worker / (points.size + cells));
  for_each_share(exec, label, tasks, workers, [&](Share share) {
    for (Index i = share.begin; i < share.end; ++i) {
      task(i / parts, share_of(static_cast<int>(i % parts), parts, points.size));
    }
  });
}

/// Neighbouring samples go to tallies `spread` apart, so that equal ones do not wait for each
/// other.
constexpr int ways = 4;

template <class Value>
KARYON_INLINE void add_chunk(const Points& points, Index first, int count, const Cell* cells,
                             Tally<Value>* tallies, Index spread) {
  int i = 0;
  KARYON_UNROLL_BY(2)
  for (; i + ways <= count; i += ways) {
    KARYON_UNROLL
    for (int way = 0; way < ways; ++way) {
      (tallies + way * spread)[cells[i + way]] += tally_of<Value>(points, first + i + way);
    }
  }
  for (; i < count; ++i) tallies[cells[i]] += tally_of<Value>(points, first + i);
}

template <class Value>
void count_part_on_stack(const Problem<Value>& problem, Index row, Share part, Merge how) {
  constexpr Cell capacity = host_scratch_cells<Value>;
  const Points& points = problem.points;
  const Cell all_cells = points.grid.cells();
  const bool spreads = ways * all_cells <= capacity / 2 && part.end - part.begin >= 16 * all_cells;
  const Cell spread = spreads ? all_cells : 0;
  Tally<Value> tallies[capacity + 1];
  for (Cell first_cell = 0; first_cell < problem.totals.cells; first_cell += capacity) {
    const Cell window = smaller(capacity, all_cells - first_cell);
    std::fill_n(tallies, (ways - 1) * spread + window + 1, Tally<Value>{});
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

int host_parts(Executor exec, Index rows, Index size) {
  return static_cast<int>(
      std::clamp<Index>(size / min_items_per_worker, 1, ceil_div<Index>(concurrency(exec), rows)));
}

template <class Value>
void count_in_host_scratch(Executor exec, const Problem<Value>& problem) {
  const Points& points = problem.points;
  // A part must repay the atomics that merge it.
  const Index repaid =
      points.size / (16 * smaller<Index>(problem.totals.cells, host_scratch_cells<Value>));
  const auto parts =
      static_cast<int>(std::clamp<Index>(repaid, 1, host_parts(exec, points.rows, points.size)));
  const Merge how = start_merging(exec, problem, parts > 1);
  for_each_part(exec, "karyon::histogram::count_in_scratch", points, parts, problem.totals.cells,
                [&](Index row, Share part) { count_part_on_stack(problem, row, part, how); });
}

template <class Value>
void count_in_copies(Executor exec, const Problem<Value>& problem, int parts,
                     Tally<Value>* copies) {
  const Points& points = problem.points;
  const Totals<Value>& totals = problem.totals;
  const Index copy_size = points.grid.cells();
  const auto count_part = [&](Index row, Share part) {
    Tally<Value>* copy = parts == 1 ? nullptr : copies + (row * parts + part.worker) * copy_size;
    if (copy != nullptr) std::fill_n(copy, copy_size, Tally<Value>{});
    for_each_chunk(points, row, part.begin, part.end, [&](Index first, int count, Cell* cells) {
      if (copy != nullptr) return add_chunk(points, first, count, cells, copy, 0);
      const Totals<Value> local = totals;  // which no count can be taken to overwrite
      for (int i = 0; i < count; ++i) {
        if (cells[i] < local.cells) tally_of<Value>(points, first + i).add_to(local, row, cells[i]);
      }
    });
  };
  for_each_part(exec, "karyon::histogram::count_in_copies", points, parts, 0, count_part);
  if (parts == 1) return;

  const int mergers = worker_count(exec, points.rows * parts * copy_size, min_items_per_worker);
  for_each_share(exec, "karyon::histogram::merge_copies", totals.cells, mergers, [&](Share share) {
    for (Index row = 0; row < points.rows; ++row) {
      for (Index cell = share.begin; cell < share.end; ++cell) {
        Tally<Value> sum{};
        for (int part = 0; part < parts; ++part)
          sum += copies[(row * parts + part) * copy_size + cell];
        sum.add_to(totals, row, static_cast<Cell>(cell));
      }
    }
  });
}

void count_across_rows(Executor exec, const Problem<std::uint64_t>& problem) {
  Points columns = problem.points;
  std::swap(columns.column[0].rows, columns.column[0].size);
  std::swap(columns.column[0].row_stride, columns.column[0].stride);
  const Index rows = problem.points.rows;
  const int workers =
      worker_count(exec, rows, larger<Index>(min_items_per_worker / columns.size, 16));
  // So few rows at a time that their counts stay in the cache.
  const Index block = std::clamp<Index>((1 << 16) / problem.totals.cells, 32, chunk_size);
  for_each_share(exec, "karyon::histogram::count_across_rows", rows, workers, [&](Share share) {
    const Totals<std::uint64_t> totals = problem.totals;
    for (Index first = share.begin; first < share.end; first += block) {
      const auto count = static_cast<int>(smaller(block, share.end - first));
      for (Index sample = 0; sample < columns.size; ++sample) {
        Cell cells[chunk_size];
        if (sample + 8 < columns.size) prefetch(columns.column[0], sample + 8, first, count);
        find_cells(columns, sample, first, count, cells);
        for (int i = 0; i < count; ++i) {
          if (cells[i] < totals.cells) ++totals(0, first + i, cells[i]);
        }
      }
    }
  });
}

template void count_in_host_scratch(Executor, const Problem<std::uint64_t>&);
template void count_in_host_scratch(Executor, const Problem<double>&);
template void count_in_copies(Executor, const Problem<std::uint64_t>&, int, Tally<std::uint64_t>*);
template void count_in_copies(Executor, const Problem<double>&, int, Tally<double>*);

}  // namespace karyon::detail::histogram_kernels
