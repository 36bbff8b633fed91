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

struct HistogramOptions {
  HistogramMethod method = HistogramMethod::automatic;
  /// Sizes the workspace, which only many bins need. A fill of any length works.
  std::int64_t samples_per_fill = 1 << 24;
};

}  // namespace karyon
