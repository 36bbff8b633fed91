// The setup of an accumulating histogram, and its state as one step sees it.
#pragma once

#include "histogram/plan.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail::histogram_kernels {

struct Setup : FillSetup {
  using FillSetup::FillSetup;

  std::vector<Axis> axes;
  int weights_per_sample = 0;
  bool exact = false;
  MemoryPart<std::uint64_t> hidden;
  MemoryPart<double> sum;  ///< for the density
  // With several weights for each sample: the cells of a pass, and the weights' numbers.
  MemoryPart<Cell> binned;
  MemoryPart<Cell> numbers;

  [[nodiscard]] Cell variations() const { return larger(weights_per_sample, 1); }
};

/// Calls `function` with an object of the histogram's kind.
template <class Function>
void with_kind(HistogramType type, bool exact, const Function& function) {
  if (type == HistogramType::plain) return function(Counting{});
  if (type == HistogramType::profile) return function(Averaging{});
  if (exact) return function(ExactWeighing{});
  function(Weighing{});
}

Checks checks_of(HistogramType type, const char* member);

/// Refuses a histogram that was moved from.
struct OpenHistogram {
  Checks check;
  HistogramType type;
  const Setup& setup;
  std::byte* memory;
  Shown shown;

  OpenHistogram(const HistogramSteps& steps, const char* member,
                const char* name = "this histogram");

  template <class Function>
  void with_kind(const Function& function) const {
    histogram_kernels::with_kind(type, setup.exact, function);
  }

  /// Checks that an argument shares no memory with the histogram's Views.
  void check_apart(const char* name, const Footprint& argument) const;
  /// Brings all Views up to date.
  void publish(Executor exec) const;
};

}  // namespace karyon::detail::histogram_kernels
