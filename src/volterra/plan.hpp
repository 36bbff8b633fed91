#pragma once

#include "core/plan.hpp"
#include "volterra/dispatch.hpp"

namespace karyon::detail::volterra_kernels {

template <class T>
struct Setup : PlanSetup {
  VolterraTerms<T> shapes;  ///< their coefficients may be gone
  SeriesLayout layout;
  Index channels;  ///< that are streamed
  MemoryPart<T> coefficients;
  MemoryPart<Block> table;
  MemoryPart<T> workspace;
  MemoryPart<T> past;

  /// For terms that are checked.
  Setup(const Machine& machine, const VolterraTerms<T>& terms, bool baseband, Index streams);

  [[nodiscard]] Packed<T> series(std::byte* memory) const {
    return {layout, table.in(memory), coefficients.in(memory)};
  }
  [[nodiscard]] Strided<T, 2> past_in(std::byte* memory) const {
    return {past.in(memory), {channels, layout.memory - 1}, {layout.memory - 1, 1}};
  }

  /// Writes the table of blocks, and folds the terms.
  void initialise(Executor exec, std::byte* memory, const VolterraTerms<T>& terms) const;
  /// The first output is at `first_time`, where x starts at 0 and follows `before`.
  void run(Executor exec, std::byte* memory, const VolterraOperands<T>& operands,
           Strided<T, 2> before, Index first_time) const;
};

/// Plans and runs a call that is checked.
template <class T>
void run_once(Executor exec, const VolterraCall<T>& call, Strided<T, 2> before, Index first_time);

}  // namespace karyon::detail::volterra_kernels
