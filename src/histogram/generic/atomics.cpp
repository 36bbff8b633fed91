// The general histogram kernel: atomics on the totals themselves, on any back end.
#include <Kokkos_ScatterView.hpp>

#include "backend/spaces.hpp"
#include "histogram/kernels.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

/// A thread takes `length` samples of one row, `lanes` apart.
template <class Kind, class Space>
struct Scatter {
  using Bins = Kokkos::Experimental::ScatterView<
      TotalOf<Kind>*, Kokkos::LayoutRight, Kokkos::Device<Space, typename Space::memory_space>,
      Kokkos::Experimental::ScatterSum, Kokkos::Experimental::ScatterNonDuplicated,
      Kokkos::Experimental::ScatterAtomic>;

  Points points;
  Totals<Kind> totals;
  Bins bins[Kind::planes];
  int lanes;
  int length;
  int threads_per_row;

  Scatter(Executor exec, const Space& space, const Problem<Kind>& problem)
      : points(problem.points),
        totals(problem.totals),
        lanes(exec.kind == Executor::Kind::device ? device_limits(exec).lanes : 1) {
    const auto span = totals.offset(points.rows - 1, totals.bin_count - 1) + 1;
    for (int plane = 0; plane < Kind::planes; ++plane) {
      bins[plane] = Bins(space, typename Bins::original_view_type(totals.bins[plane], span));
    }
    length = static_cast<int>(
        smaller<Index>(ceil_div(points.rows * points.size, concurrency(exec)), points.size));
    lanes = smaller(lanes, ceil_div(points.size, length));
    threads_per_row = static_cast<int>(ceil_div(points.size, Index{lanes} * length) * lanes);
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    const KeepSubnormals subnormals;
    const auto thread = static_cast<int>(pop_digit(row, threads_per_row));
    const Index first = Index{thread / lanes} * lanes * length + thread % lanes;
    const Index end = smaller<Index>(first + Index{lanes} * length, points.size);
    // Atomics on one address take turns, so runs of one bin, and the flow cells, are summed first.
    Tally<Kind> flow[Grid::flow_kinds * Grid::max_rank] = {};
    Tally<Kind> run{};
    Cell run_bin = 0;
    for (Index i = first; i < end; i += lanes) {
      const Cell cell = cell_of(row, i);
      const auto tally = tally_of<Kind>(points, i);
      if (cell >= totals.bin_count) {
        flow[cell - totals.bin_count] += tally;
        continue;
      }
      if (cell != run_bin) flush(run, row, run_bin);
      run_bin = cell;
      run += tally;
    }
    flush(run, row, run_bin);
    for (Cell cell = totals.bin_count; cell < totals.cells; ++cell) {
      merge(Merge::atomic_add, flow[cell - totals.bin_count], totals, row, cell);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cell cell_of(Index row, Index i) const {
    Cell cell = 0;
    KARYON_NO_UNROLL
    for (int d = 0; d < points.grid.rank; ++d) {
      const Binning& axis = points.grid.axis[d];
      double x = 0;
      with_type(points.column[d], [&](const auto& samples) { x = axis.position(samples(row, i)); });
      cell = points.grid.refine(cell, d, x, axis.bin(x));
    }
    return cell;
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush(Tally<Kind>& run, Index row, Cell bin) const {
    if (run.empty()) return;
    for (int plane = 0; plane < run.planes; ++plane) {
      bins[plane].access()(totals.offset(row, bin)) += run.value[plane];
    }
    run = {};
  }
};

}  // namespace

template <class Kind>
void count_by_scatter(Executor exec, const Problem<Kind>& problem) {
  with_space(exec, [&]<class Space>(const Space& space) {
    const Scatter<Kind, Space> kernel(exec, space, problem);
    Kokkos::parallel_for(for_tools("karyon::histogram::scatter"),
                         range_policy(space, problem.points.rows * kernel.threads_per_row), kernel);
  });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_by_scatter)

}  // namespace karyon::detail::histogram_kernels
