// The tables of large axes on a GPU. Copying one takes longer than the count that it serves, so it
// stays there from call to call, until its axis or Kokkos ends.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/histogram/detail/binning.hpp>

namespace karyon::detail {

inline constexpr int least_resident_bins = 1 << 15;

/// The same axis, with its tables on the device of `exec`.
Binning with_resident_tables(Executor exec, Binning axis);

/// Frees all such copies, once their kernels are done.
void drop_resident_tables(const Binning& axis);

}  // namespace karyon::detail
