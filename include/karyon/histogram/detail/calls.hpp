// What the library offers to the histogram calls and the accumulating histograms.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>
#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/detail/operands.hpp>
#include <karyon/histogram/options.hpp>

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace karyon::detail {

/// A histogram's bins, after as many axes of extent 1 as it lacks.
template <class T>
using BinArray = Strided<T, Grid::max_rank>;

struct HistogramCall {
  int rank;
  std::array<Column, Grid::max_rank> samples;
  std::array<const Axis*, Grid::max_rank> axes;
  BinArray<std::uint64_t> counts;
  HistogramMethod method;
};

UniformAxis fit_axis_once(Executor exec, const Column& samples, Index bins);
void histogram_once(Executor exec, const HistogramCall& call);
void histogram_rows_once(Executor exec, const Column& samples, const Axis& axis,
                         const Strided<std::uint64_t, 2>& counts, HistogramMethod method);

namespace histogram_kernels {
struct Setup;
}

template <class Kind>
struct HistogramSteps {
  using Setup = histogram_kernels::Setup;
  using Total = TotalOf<Kind>;

  /// The totals are Views of their own, which may outlive the histogram.
  struct Plan : PlanState<Setup> {
    std::array<Total*, Kind::planes> bins;  ///< in C order
    std::array<Total*, Kind::planes> flow;
  };

  static SizedSetup<Setup> set_up(Executor exec, std::vector<Axis> axes,
                                  const HistogramOptions& options);
  static void initialise(Executor exec, const Plan& plan);
  static const Axis& axis(const Plan& plan, int d);
  static Grid grid(const Plan& plan);
  /// One column for each axis, then the weights if there are any.
  static void fill(Executor exec, const Plan& plan, std::span<const Column> columns);
  static void merge(Executor exec, const Plan& plan, const Plan& other);
  /// Adds a filler's copies, and clears them.
  static void collect(Executor exec, const Plan& plan, bool own_filler, std::span<Total> copies);
  /// Clears the totals, and the copies of each filler.
  static void reset(Executor exec, const Plan& plan, std::size_t fillers,
                    const std::function<std::span<Total>(std::size_t)>& copies_of);
  static void density(Executor exec, const Plan& plan, const BinArray<double>& result);
};

}  // namespace karyon::detail
