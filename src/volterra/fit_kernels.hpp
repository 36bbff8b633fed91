// A fit sums its Gram matrix, of the inner products of all columns, chunk by chunk. Only the leader
// of each run is worked out, as a row, and only for the few times that are being multiplied. The
// inner product of two columns is that of the first one's leader with an earlier column, but for a
// few terms at each end. So the bulk of the work is one product of the leaders with all columns.
#pragma once

#include "volterra/fit_patches.hpp"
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

/// Some consecutive outputs of a record, whose times count from the first of them.
template <class T>
struct Chunk : FitTables {
  Record<T> record;
  Index first;
  int length;
  double x_scale;
  double y_scale;

  /// The times from 0 that all inner products share.
  [[nodiscard]] KOKKOS_FUNCTION int core_length() const {
    return larger(length - longest_shift, 0);
  }
};

/// Each row at the times just before a chunk, and at those around the end of its core.
template <class W>
struct RowEnds {
  W* cells;
  int reach;  ///< the longest shift
  int core_length;
  int length;

  [[nodiscard]] KOKKOS_FUNCTION int row_size() const { return 3 * reach; }
  [[nodiscard]] KOKKOS_FUNCTION int time_of(int cell) const {
    return cell < reach ? cell - reach : cell - 2 * reach + core_length;
  }
  [[nodiscard]] KOKKOS_FUNCTION W at(int row, int time) const {
    return cells[row * row_size() + (time < 0 ? time + reach : time + 2 * reach - core_length)];
  }
};

/// The largest magnitude of any part of x, and of y. It is not finite if a sample is not. Waits.
template <class T>
std::array<double, 2> measure_signals(Executor exec, const FitSignals<T>& signals);

/// The first sample that is not finite. Waits.
template <class T>
Index find_fault(Executor exec, const Strided<const T, 1>& signal);

/// Sums of conj(leader) column over some times, as (parts of those times, leaders, columns).
template <class W>
using Products = Strided<W, 3>;

// These give the products of all leaders over a chunk's core. With `weights`, they give those of
// one leader over the whole chunk. That is the residual: the weighted sum of all columns, y among
// them. It then also takes the place of y as a column.

template <class T>
void multiply_on_host(Executor exec, const Chunk<T>& chunk, const Patches& patches,
                      const Wide<T>* weights, const Products<Wide<T>>& products,
                      std::span<double> workspace);
template <class T>
void multiply_on_device(Executor exec, const Chunk<T>& chunk, const Patches& patches,
                        const Wide<T>* weights, const Products<Wide<T>>& products);

/// The numbers that one host thread takes.
template <class T>
Index fit_workspace_size(int rows);

template <class T>
void write_row_ends(Executor exec, const Chunk<T>& chunk, const RowEnds<Wide<T>>& ends);

/// Of a Gram matrix, only the lower triangle is kept.
template <class W>
void add_to_gram(Executor exec, const FitTables& tables, const RowEnds<W>& ends,
                 const Products<W>& products, const Strided<W, 2>& gram);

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
