#pragma once

#include <karyon/histogram/axes.hpp>

#include "mpi/fingerprint.hpp"

namespace karyon::detail {

inline void add_axis(Fingerprint& fingerprint, const Axis& axis) {
  const Binning& binning = binning_of(axis);
  for (const double number :
       {1.0 * binning.bins, binning.origin, binning.lo, binning.hi, binning.period})
    fingerprint.add(number);
  for (int k = 0; binning.edges != nullptr && k < binning.bins; ++k)
    fingerprint.add(binning.edges[k]);
}

}  // namespace karyon::detail
