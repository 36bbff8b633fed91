// A fit sums its Gram matrix, of the inner products of all columns, chunk by chunk. Only the leader
// of each run is written out, as a row. The inner product of two columns is that of the first one's
// leader with an earlier column, but for a few terms at each end. So the bulk of the work is one
// product of the leaders with all columns.
#pragma once

#include "backend/device_limits.hpp"
#include "volterra/fit_layout.hpp"
#include "volterra/signals.hpp"

#define KARYON_DOUBLES(EACH, name) EACH(name, double) EACH(name, Complex<double>)

namespace karyon::detail::volterra_kernels {

template <class T>
using Wide = std::conditional_t<is_complex<T>, Complex<double>, double>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Wide<T> widened(T number) {
  if constexpr (is_complex<T>) {
    return {number.re, number.im};
  } else {
    return number;
  }
}

/// x and y, each as the input of a stream with one channel.
template <class T>
struct Record {
  Signals<T> x;
  Signals<T> y;
};

/// The product kernels take the samples in whole steps.
inline constexpr int fit_step = 32;

/// A FitLayout in the memory of the execution space.
struct FitTables {
  const Run* runs;
  const FitColumn* columns;
  int run_count;
  int column_count;
  int longest_shift;
  Lags lags;
};

/// The rows of a chunk, with room for max_run_length times before 0. On a host, zeros follow up to
/// a whole step.
template <class W>
struct Chunk : FitTables {
  double* origin;  ///< of row 0, at time 0
  Index pitch;     ///< in samples
  int length;
  bool planar;  ///< a row has its real parts and then its imaginary ones, or else both by turns

  static constexpr int parts = is_complex<W> ? 2 : 1;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* at(int row, int time) const {
    return origin + row * parts * pitch + (planar ? time : parts * time);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double* column_at(int column, int time) const {
    return at(columns[column].run, time - columns[column].shift);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION W read(const double* cell) const {
    if constexpr (is_complex<W>) return {cell[0], cell[planar ? pitch : 1]};
    return from_real<W>(cell[0]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void write(double* cell, W value) const {
    cell[0] = real_part(value);
    if constexpr (is_complex<W>) cell[planar ? pitch : 1] = value.im;
  }

  [[nodiscard]] KOKKOS_FUNCTION int padded_length() const { return round_up(length, fit_step); }
  /// The times from 0 that all inner products share, in whole steps.
  [[nodiscard]] KOKKOS_FUNCTION int core_length() const {
    return larger(length - longest_shift, 0) / fit_step * fit_step;
  }
};

/// The largest part of any sample, and the first sample that is not finite.
struct SignalRange {
  static constexpr Index none = std::numeric_limits<Index>::max();

  double largest = 0;
  Index first_fault = none;
};

/// Waits.
template <class T>
std::array<SignalRange, 2> measure_signals(Executor exec, const FitSignals<T>& signals);

template <class T>
struct ChunkSource {
  Record<T> record;
  Index first;  ///< the chunk's time 0
  double x_scale;
  double y_scale;
};

template <class T>
void write_rows_on_host(Executor exec, const ChunkSource<T>& source, const Chunk<Wide<T>>& chunk);
template <class T>
void write_rows_on_device(Executor exec, const ChunkSource<T>& source, const Chunk<Wide<T>>& chunk);

/// Sums of conj(leader) column over some times, as (parts of those times, leaders, columns). A host
/// has one part.
template <class W>
using Products = Strided<W, 3>;

/// A kernel that has more parts leaves their total in so many.
inline constexpr int max_summed_parts = 48;

/// Over the core, for all leaders.
template <class W>
void multiply_leaders_on_host(Executor exec, const Chunk<W>& chunk, const Products<W>& products);
template <class W>
void multiply_leaders_on_device(Executor exec, const Chunk<W>& chunk, const Products<W>& products);

/// The tile of a GPU's warp.
inline constexpr int warp_leaders = 4;
template <class W>
inline constexpr int warp_columns = is_complex<W> ? 4 : 8;
inline constexpr int residual_columns = 8;
inline constexpr int resident_product_warps = 12;

/// Takes the columns times `model` off the row of y. Then that is the one leader, at all times.
template <class W>
void multiply_residual_on_host(Executor exec, const Chunk<W>& chunk, const W* model,
                               const Products<W>& products);
template <class W>
void multiply_residual_on_device(Executor exec, const Chunk<W>& chunk, const W* model,
                                 const Products<W>& products);

/// Of a Gram matrix, only the lower triangle is kept.
template <class W>
void add_to_gram(Executor exec, const Chunk<W>& chunk, const Products<W>& products,
                 const Strided<W, 2>& gram);

/// Adds the parts of a residual's products to a sum for each column.
template <class W>
void add_residual_parts(Executor exec, const Products<W>& products, W* sums);

template <class W>
void rescale_gram(Executor exec, const FitTables& tables, FitScale from, FitScale to,
                  const Strided<W, 2>& gram);

/// The number times 2^exponent.
template <class W>
KOKKOS_FORCEINLINE_FUNCTION W times_power_of_two(W number, int exponent) {
  if constexpr (is_complex<W>) {
    return {std::ldexp(number.re, exponent), std::ldexp(number.im, exponent)};
  } else {
    return std::ldexp(number, exponent);
  }
}

}  // namespace karyon::detail::volterra_kernels
