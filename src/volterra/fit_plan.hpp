#pragma once

#include "core/plan.hpp"
#include "core/workspace.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// The outputs [begin, end) of a record, where its block starts at 0.
struct OutputRange {
  Index begin;
  Index end;

  [[nodiscard]] Index size() const { return larger<Index>(end - begin, 0); }
};

template <class T>
struct FitSetup : PlanSetup {
  using W = Wide<T>;

  FitLayout layout;
  VolterraFitOptions options;
  std::optional<VolterraTerms<T>> kernels;  ///< of a series; their coefficients may be gone
  MemoryPart<Run> runs;
  MemoryPart<FitColumn> columns;
  MemoryPart<W> gram;
  MemoryPart<T> past_x;
  MemoryPart<T> past_y;

  /// Checks the model. Only a fit that takes blocks keeps a past.
  FitSetup(const Checks& check, const FitModel<T>& model, bool takes_blocks);

  [[nodiscard]] const char* name() const {
    return kernels ? "karyon::VolterraFit" : "karyon::MemoryPolynomialFit";
  }
  [[nodiscard]] FitTables tables(std::byte* memory) const {
    return {runs.in(memory),
            columns.in(memory),
            static_cast<int>(runs.count),
            static_cast<int>(columns.count),
            layout.longest_shift,
            layout.lags};
  }
  [[nodiscard]] Strided<W, 2> gram_at(W* sums) const {
    return {sums, {columns.count, columns.count}, {gram.count / columns.count, 1}};
  }
  [[nodiscard]] Record<T> record(std::byte* memory, const FitSignals<T>& block = {}) const;

  /// The last outputs wait for the samples that they lead by, and might yet be skipped.
  [[nodiscard]] Index held_outputs() const {
    return larger<Index>(options.skip, -layout.lags.begin);
  }
  /// The outputs that a record's next `samples` complete, after `seen`.
  [[nodiscard]] OutputRange completed(Index seen, Index samples) const {
    return {larger(options.skip - seen, -held_outputs()), samples - held_outputs()};
  }
  /// Those that its end completes.
  [[nodiscard]] OutputRange tail(Index seen) const {
    return {completed(seen, 0).begin, -options.skip};
  }

  /// Writes the tables, and clears the sums.
  void initialise(Executor exec, std::byte* memory) const;
  /// Gives `sums` those of all samples so far, as if the record ended here, and returns their
  /// outputs. They may be the fit's own.
  Index add_tail(Executor exec, std::byte* memory, const FitProgress& progress, W* sums) const;
  void forget_record(Executor exec, std::byte* memory) const;
};

/// Takes some outputs chunk by chunk, in workspace of its own.
template <class T>
struct FitPass {
  using W = Wide<T>;

  FitPass(Executor exec, const FitSetup<T>& setup, std::byte* memory, const FitSignals<T>& block,
          OutputRange outputs);

  void add_to(const Strided<W, 2>& gram, FitScale scale) const;
  /// Adds the sum of conj(residual) column to sums(column). The residual is the last column.
  void correlate_residual(const W* weights, FitScale scale, W* sums) const;

 private:
  template <class Visit>
  void for_each_chunk(FitScale scale, const W* weights, const Visit& visit) const;

  Executor exec_;
  Machine machine_;
  FitTables tables_;
  Record<T> record_;
  OutputRange outputs_;
  Patches of_leaders_;
  Patches of_residual_;
  Index rows_size_;
  Workspace<double> rows_;  ///< of the host's threads
  Workspace<W> ends_;
  Workspace<W> products_;
};

}  // namespace karyon::detail::volterra_kernels
