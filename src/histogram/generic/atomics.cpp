// The general histogram kernels, which take one sample at a time on any back end.
#include "backend/spaces.hpp"
#include "histogram/kernels.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// Atomics on one address take turns, so a thread first sums each run of samples in one cell.
template <class Kind>
struct Run {
  typename Kind::Tally tally;
  Cell cell;

  KOKKOS_FORCEINLINE_FUNCTION void add(const Totals& totals, Index row, Cell next, Entry entry) {
    if (next != cell) flush(totals, row);
    cell = next;
    tally.add(entry);
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush(const Totals& totals, Index row) {
    merge<Kind>(Merge::atomic_add, tally, totals, row, cell);
    tally = {};
  }
};

/// A thread takes `length` samples of one row, `lanes` apart, and adds to the totals themselves.
template <class Kind>
struct Scatter {
  Points points;
  Totals totals;
  int lanes;
  int length;
  int threads_per_row;

  Scatter(Executor exec, const Problem& problem)
      : points(problem.points),
        totals(problem.totals),
        lanes(exec.kind == Executor::Kind::device ? device_limits(exec).lanes : 1),
        length(static_cast<int>(
            smaller<Index>(ceil_div(points.rows * points.size, concurrency(exec)), points.size))) {
    lanes = smaller(lanes, ceil_div(points.size, length));
    threads_per_row = static_cast<int>(ceil_div(points.size, Index{lanes} * length) * lanes);
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto thread = static_cast<int>(pop_digit(row, threads_per_row));
    const Index first = Index{thread / lanes} * lanes * length + thread % lanes;
    const Index end = smaller<Index>(first + Index{lanes} * length, points.size);
    if constexpr (is_exact<Kind>) {
      for_each_sample(row, first, end, [&](Cell cell, Entry entry) {
        add_entry<Kind, true>(totals, row, cell, entry);
      });
    } else {
      // The first cell, the last, and the strays are often crowded, and so have runs of their own.
      Run<Kind> usual{};
      Run<Kind> ends[3] = {};
      for_each_sample(row, first, end, [&](Cell cell, Entry entry) {
        if (cell != 0 && cell + 1 < totals.cell_count) return usual.add(totals, row, cell, entry);
        ends[cell == 0 ? 0 : cell < totals.cell_count ? 1 : 2].add(totals, row, cell, entry);
      });
      usual.flush(totals, row);
      KARYON_NO_UNROLL
      for (Run<Kind>& run : ends) run.flush(totals, row);
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_sample(Index row, Index first, Index end,
                                                   const Visit& visit) const {
    for (Index i = first; i < end; i += lanes) {
      const auto at = points.position_of(row, static_cast<int>(i));
      const Entry entry = points.entry_of<Kind>(at);
      if (const Cell cell = points.cell_of(at); cell < totals.kept) visit(cell, entry);
    }
  }
};

struct BinSamples {
  Points points;
  Cell* cells;

  KOKKOS_FUNCTION void operator()(Index i) const {
    cells[i] = points.cell_of(points.position_of(0, static_cast<int>(i)));
  }
};

KOKKOS_FORCEINLINE_FUNCTION double position_of_byte(const Samples& samples, int d, Index bits) {
  const Binning& axis = samples.grid.axis[d];
  return samples.column[d].type == Column::Type::i8
             ? axis.position(static_cast<std::int8_t>(bits))
             : axis.position(static_cast<std::uint8_t>(bits));
}

struct AddByteCounts {
  Problem problem;
  const std::uint64_t* counts;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Grid& grid = problem.points.grid;
    Grid::Place place;
    grid.refine_by(place, 0, position_of_byte(problem.points, 0, i));
    if (const Cell cell = grid.cell_at(place); cell < problem.totals.kept)
      Kokkos::atomic_add(&problem.totals.count(i / byte_values, cell), counts[i]);
  }
};

struct BinBytes {
  Samples samples;
  Cell* bins;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto d = static_cast<int>(i / byte_values);
    const Binning& axis = samples.grid.axis[d];
    double x = position_of_byte(samples, d, i);
    if (axis.period != 0) x = axis.wrapped(x);
    bins[i] = x < axis.lo ? -1 : x > axis.hi ? axis.bins : axis.bin(x);
  }
};

}  // namespace

template <class Kind>
void count_by_scatter(Executor exec, const Problem& problem) {
  const Scatter<Kind> kernel(exec, problem);
  for_each_index(exec, "karyon::histogram::scatter", problem.points.rows * kernel.threads_per_row,
                 kernel);
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_by_scatter)

void bin_samples(Executor exec, const Points& points, Cell* cells) {
  if (exec.kind != Executor::Kind::device) return bin_samples_on_host(exec, points, cells);
  for_each_device_index(exec, "karyon::histogram::bin_samples", points.size,
                        BinSamples{points, cells});
}

void add_byte_counts(Executor exec, const Problem& problem, const std::uint64_t* counts) {
  for_each_index(exec, "karyon::histogram::add_byte_counts", problem.points.rows * byte_values,
                 AddByteCounts{problem, counts});
}

void bin_bytes(Executor exec, const Samples& samples, Cell* bins) {
  for_each_index(exec, "karyon::histogram::bin_bytes", Index{samples.grid.rank} * byte_values,
                 BinBytes{samples, bins});
}

}  // namespace karyon::detail::histogram_kernels
