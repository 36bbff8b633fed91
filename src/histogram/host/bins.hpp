// How a host thread finds the bins of samples on one axis.
#pragma once

#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// Small enough that a chunk's positions and cells stay in the first-level cache.
inline constexpr int chunk_size = 256;

/// The numbers that stand for the first bin, and for each way to miss the axis.
struct BinCodes {
  Cell first;
  Cell missed[Grid::sides];
};

/// Both arrays have room for `count` rounded up to 16. Positions on a periodic axis are wrapped
/// already.
void find_bins(const Binning& axis, BinCodes codes, const double* positions, int count, Cell* bins);
void find_bins(const Binning& axis, BinCodes codes, const float* positions, int count, Cell* bins);

/// The same from bytes, in place, by a table of Samples::byte_bins.
void look_up_bins(const Cell* table, int bin_count, BinCodes codes, int count, Cell* bins);

/// Binning::wrapped, in place.
void wrap(const Binning& axis, double* positions, int count);

}  // namespace karyon::detail::histogram_kernels
