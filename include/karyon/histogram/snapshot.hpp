#pragma once

#include <Kokkos_Core.hpp>
#include <karyon/histogram/axes.hpp>

#include <cstdint>
#include <vector>

namespace karyon {

/// The whole state of an accumulating histogram, on the host. The arrays that its kind does not
/// have are empty. Each of the others holds cells() in C order, and then the samples with a NaN:
/// three entries for each axis, for those whose first miss was below it, above it, or NaN.
struct HistogramSnapshot {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::HostSpace>;

  std::vector<Axis> axes;
  /// That of a MultiWeightHistogram, whose arrays have so many numbers in place of each entry.
  int weights_per_sample = 0;

  Array<std::uint64_t> counts = {};
  Array<double> sums = {};  ///< of the weights w
  Array<double> squares = {};
  /// Under Summation::exact, the sums and squares before rounding: 70 such arrays in a row.
  Array<std::uint64_t> exact = {};

  // A Profile's.
  Array<double> centres = {};             ///< c, which is the mean unless the weights cancel
  Array<double> deviations = {};          ///< the sums of w (value - c)
  Array<double> squared_deviations = {};  ///< the sums of w (value - c)^2
};

}  // namespace karyon
