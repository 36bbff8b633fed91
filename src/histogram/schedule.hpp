// The choice of algorithm for one fill, and the passes that carry it out.
#pragma once

#include <karyon/histogram/options.hpp>

#include <span>

#include "histogram/algorithms.hpp"

namespace karyon::detail::histogram_kernels {

template <class Value>
class Schedule {
 public:
  /// For columns shaped like `samples`, in at most `budget` bytes of workspace.
  Schedule(Executor exec, HistogramMethod method, const Grid& grid, const Column& samples,
           Index budget);

  [[nodiscard]] Index workspace_bytes() const { return workspace_bytes_; }

  /// Takes one column for each axis, then the weights if there are any.
  void run(const Grid& grid, std::span<const Column> columns, const Totals<Value>& totals,
           bool overwrites, std::byte* workspace) const;

 private:
  enum class Algorithm { scratch, atomics, copies, across_rows, two_level };

  bool plan_two_level(Cell cells, Index budget, Index least_pass);
  void run_pass(const Problem<Value>& problem, std::byte* workspace) const;

  Executor exec_;
  Algorithm algorithm_ = Algorithm::scratch;
  Index pass_size_;
  int parts_ = 1;
  Index workspace_bytes_ = 0;
};

}  // namespace karyon::detail::histogram_kernels
