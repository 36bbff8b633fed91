// What is behind Histogram and WeightedHistogram, apart from the Views that own their memory.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/operands.hpp>
#include <karyon/histogram/options.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace karyon::detail {

/// `Value` is std::uint64_t for counts, or double for weights.
template <class Value>
class HistogramPlan {
 public:
  /// Checks the axes and options, and allocates nothing on `exec`.
  HistogramPlan(Executor exec, std::vector<Axis> axes, const HistogramOptions& options);

  /// The axes' tables and the workspace.
  [[nodiscard]] Index memory_bytes() const;
  /// Takes that memory, and for each plane the bins in C order and the flow cells.
  void attach(Executor exec, std::byte* memory, std::span<Value* const> bins,
              std::span<Value* const> flow);

  [[nodiscard]] const Axis& axis(int d) const;
  [[nodiscard]] const Grid& grid() const;

  /// One column for each axis, then the weights if there are any.
  void fill(Executor exec, std::span<const Column> columns);
  void merge(Executor exec, const HistogramPlan& other);
  /// Throws unless `owner` is this plan's memory.
  void check_filler(const std::byte* owner) const;
  /// Adds a filler's copies, and clears them.
  void collect(Executor exec, std::span<Value> copies);
  /// Clears the totals, and the copies of each filler.
  void reset(Executor exec, std::size_t fillers,
             const std::function<std::span<Value>(std::size_t)>& copies_of);
  template <int Rank>
  void density(Executor exec, const Strided<double, Rank>& result) const;

 private:
  void check_usable() const;

  std::vector<Axis> axes_;  // empty once moved from
  HistogramMethod method_;
  Grid grid_;
  Totals<Value> totals_{};
  Index table_bytes_ = 0;
  Index workspace_bytes_ = 0;
  std::byte* memory_ = nullptr;
};

}  // namespace karyon::detail
