#pragma once

#include <array>
#include <span>

#include "backend/device_limits.hpp"
#include "volterra/series_layout.hpp"
#include "volterra/team_deal.hpp"

namespace karyon::detail::volterra_kernels {

/// A series in the memory of the execution space.
template <class T>
struct Packed : SeriesLayout {
  Block* table;
  T* coefficients;

  [[nodiscard]] KOKKOS_FUNCTION T* coefficients_of(const TermLayout& term, Index channel) const {
    return coefficients + term.start + channel * term.channel_stride;
  }
  [[nodiscard]] KOKKOS_FUNCTION T constant(Index channel) const {
    return *coefficients_of(terms[0], channel);
  }
};

/// Where the parts of a kernel go, as (parts, channels, outputs). Part p has the blocks p,
/// p + parts, ... of each term, and part 0 the constant. With one part, this is y itself.
template <class T>
using Sums = Strided<T, 3>;

template <class T>
Sums<T> whole_sums(Strided<T, 2> y) {
  return {y.data, {1, y.extent[0], y.extent[1]}, {0, y.stride[0], y.stride[1]}};
}

void write_table(Executor exec, const SeriesLayout& layout, Block* table);

/// Folds the terms into `series`, whose table is written.
template <class T>
void pack(Executor exec, const VolterraTerms<T>& terms, const Packed<T>& series);

template <class T>
void filter_plainly(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                    Sums<T> sums);

template <class T>
void add_parts(Executor exec, Sums<T> sums, Strided<T, 2> y);

/// The numbers in the window of one host thread.
template <class T>
Index host_window_size(const SeriesLayout& layout);

template <class T>
void filter_rows_on_host(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                         std::span<T> windows);

/// A team of the rows kernel has two buffers of so many coefficients, which take the blocks by
/// turns. A series that fits them whole is copied once.
template <class T>
inline constexpr int row_buffer_size = Packing::staged_rows* device_row_width<T> + row_packet<T>;
template <class T>
inline constexpr int max_resident_series = 2 * row_buffer_size<T> - row_packet<T>;

template <class T>
ChannelScratch scratch_for_rows(const SeriesLayout& series, int outputs) {
  const auto fitting = static_cast<unsigned>(max_resident_series<T> / series.size_below(4));
  return {outputs, series.windows, series.window_lags, 0,
          series.is_shared ? max_team_size : static_cast<int>(std::bit_floor(fitting))};
}

/// Double spends its registers on fewer multiply-adds; float gains more from more teams. In
/// baseband, each output keeps a sum for each lag.
template <class T>
constexpr int unrolled_outputs(bool baseband) {
  return (sizeof(T) == 4 ? 11 : sizeof(T) == 8 ? 7 : 5) - (baseband ? 2 : 0);
}

/// It has two windows of samples, and one of results.
template <class T>
ChannelScratch scratch_for_cubes(const SeriesLayout& series) {
  return {unrolled_outputs<T>(series.conjugates()), 3, series.span,
          series.is_shared ? 0 : series.size_below(4)};
}

/// The choices for a GPU thread's outputs. They are odd, so that the threads of a warp read
/// different banks.
template <class T>
constexpr auto row_outputs() {
  if constexpr (sizeof(T) == 4) {
    return std::array{3, 9, 17, 21};
  } else if constexpr (std::is_same_v<T, double>) {
    return std::array{3, 9};
  } else {
    return std::array{5};
  }
}

/// `choice` is a place in row_outputs.
template <class T>
void filter_rows_on_device(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                           Sums<T> sums, int choice);

void filter_tiles(Executor exec, const Packed<double>& series, const Signals<double>& signals,
                  Sums<double> sums);

/// With `terms`, each team folds them for itself, and `series` needs no memory.
template <class T>
void filter_unrolled(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                     const VolterraTerms<T>* terms = nullptr);

template <class T>
void filter_across_channels(Executor exec, const Packed<T>& series, const Signals<T>& signals);

}  // namespace karyon::detail::volterra_kernels
