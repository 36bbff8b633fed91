// What the library offers to the histogram calls and the accumulating histograms.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>
#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/detail/operands.hpp>
#include <karyon/histogram/detail/totals.hpp>
#include <karyon/histogram/options.hpp>

#include <array>
#include <functional>
#include <span>
#include <vector>

namespace karyon {
struct HistogramSnapshot;
}

namespace karyon::detail {

/// A histogram's bins, after as many axes of extent 1 as it lacks.
template <class T>
using BinArray = Strided<T, Grid::max_rank>;

struct HistogramCall {
  static constexpr int max_rank = 3;

  int rank;
  Operands samples;
  std::array<const Axis*, max_rank> axes;
  Strided<std::uint64_t, max_rank> counts;
  HistogramMethod method;
};

UniformAxis fit_axis_once(Executor exec, const Column& samples, Index bins);
void histogram_once(Executor exec, const HistogramCall& call);
void histogram_rows_once(Executor exec, const Column& samples, const Axis& axis,
                         const Strided<std::uint64_t, 2>& counts, HistogramMethod method);

enum class HistogramType { plain, weighted, multi_weight, profile };

/// Where a host thread gathers the samples that a user's function adds.
struct SampleBuffer {
  static constexpr int capacity = 128;

  double positions[Grid::max_rank][capacity];
  double weights[capacity];
  double values[capacity];
};

struct LoopBuffer : SampleBuffer {
  std::function<void(int count)> flush;
};

struct alignas(64) FillerBuffer : SampleBuffer {
  int count;
};

/// What a filler holds. Clearing its words and buffers empties it.
struct FillerCopies {
  Grid grid;
  bool weighted;
  bool exact;
  int count = 0;    ///< on the host, one for each thread or one for all
  Index pitch = 0;  ///< in words
  std::uint64_t* words = nullptr;
  Strided<FillerBuffer, 1> buffers = {};  ///< one for each host thread

  /// Moves the samples in a thread's buffer to its copy.
  void flush(int thread) const;
};

/// Where a GPU gathers them, for the indices [first, first + count). Each array is (slots, count).
struct SampleSlots {
  Index first;
  Index count;
  int slots;
  Cell* cells;
  double* weights;
  double* values;
};

namespace histogram_kernels {
struct Setup;
}

struct HistogramSteps {
  using Setup = histogram_kernels::Setup;
  using Planes = std::array<void*, Totals::max_planes>;
  /// The memory of filler k, or none if that is dropped.
  using FillerMemory = std::function<std::span<std::uint64_t>(std::size_t k)>;

  /// These are Views of their own, which may outlive the histogram.
  struct Plan : PlanState<Setup> {
    Planes cells;
    Planes rest;  ///< the strays by (axis, side), and then all misses by (side, axis)
    Planes bins;  ///< null where they are a part of the cells
  };

  static SizedSetup<Setup> set_up(Executor exec, HistogramType type, std::vector<Axis> axes,
                                  const HistogramOptions& options);

  // The messages of these name the histogram's type, which a plan that was moved from has lost.
  HistogramType type;
  Plan plan;

  void initialise(Executor exec) const;
  [[nodiscard]] const Axis& axis(int d) const;
  /// As kernels take them. `member` is for the message.
  [[nodiscard]] Grid grid(const char* member) const;
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] bool is_exact() const;

  void fill(Executor exec, const Operands& operands) const;
  void merge(Executor exec, const Plan& other) const;
  /// Adds a filler's copies, and clears them.
  void collect(Executor exec, bool own_filler, const FillerCopies& filler) const;
  /// Clears the totals, and the copies of each filler.
  void reset(Executor exec, std::size_t fillers, const FillerMemory& memory_of) const;
  void density(Executor exec, const BinArray<double>& result) const;
  void moments(Executor exec, const BinArray<double>& means,
               const BinArray<double>& variances) const;

  [[nodiscard]] HistogramSnapshot snapshot(Executor exec) const;
  void restore(Executor exec, const HistogramSnapshot& state, std::size_t fillers,
               const FillerMemory& memory_of) const;

  /// The steps of fill_with, which begins with a check and ends by bringing the Views up to date.
  void check_loop(Index count, LoopOptions options) const;
  void fill_from_buffers(Executor exec, Index count,
                         const std::function<void(Index, Index, LoopBuffer&)>& loop) const;
  void fill_from_slots(Executor exec, Index count, LoopOptions options,
                       const std::function<void(const SampleSlots&)>& launch) const;
  void publish(Executor exec) const;
};

/// Throws, under the name of `call`, unless the arrays are those of some histogram on these axes.
void check_snapshot(const char* call, const HistogramSnapshot& state);

/// The mean and variance of an entry of a Profile's snapshot.
std::array<double, 2> moments_of(const HistogramSnapshot& state, std::size_t entry);

}  // namespace karyon::detail
