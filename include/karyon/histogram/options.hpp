#pragma once

#include <cstdint>

namespace karyon {

/// How samples are counted. Every method takes every histogram, and gives the same counts.
enum class HistogramMethod {
  automatic,
  scratch,   ///< counters in team scratch, or in a host thread's cache: for few bins
  scatter,   ///< atomics on a GPU, a copy for each thread on the host: for few samples a bin
  two_level  ///< group by coarse bin, then count each group in scratch: for many bins
};

/// How a WeightedHistogram or a MultiWeightHistogram adds.
enum class Summation {
  rounded,  ///< in double, in an order that may differ from run to run
  exact     ///< the true sum, rounded once: the same bits on any machine, threads and ranks
};

struct HistogramOptions {
  HistogramMethod method = HistogramMethod::automatic;
  /// Sizes the workspace, which only many bins need. A fill of any length works.
  std::int64_t samples_per_fill = 1 << 24;
  Summation summation = Summation::rounded;
  /// A MultiWeightHistogram needs it, and the others take none.
  int weights_per_sample = 0;
};

/// For fill_with.
struct LoopOptions {
  /// The most samples that one call of the function adds. More are right too, but slow on a GPU.
  int samples_per_index = 1;
};

}  // namespace karyon
