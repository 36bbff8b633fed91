// The shape in which a series is held, and the algorithm that it is meant for.
#pragma once

#include <karyon/detail/complex.hpp>
#include <karyon/volterra/detail/calls.hpp>

#include "backend/device_limits.hpp"
#include "core/instantiate.hpp"
#include "volterra/term_layout.hpp"

#define KARYON_VOLTERRA_NUMBERS(EACH, name) \
  KARYON_REALS_AND_COMPLEX(EACH, name) KARYON_WORDS(EACH, name)

namespace karyon::detail::volterra_kernels {

/// The longest row, whose samples a thread keeps in registers.
template <class T>
inline constexpr int device_row_width = smaller<int>(192 / sizeof(T), 32);
template <class T>
inline constexpr int host_row_width = std::is_floating_point_v<T> ? 12 : 4;

/// The coefficients in the widest load of a GPU thread.
template <class T>
inline constexpr int row_packet = 16 / sizeof(T);

/// The most lags, from the first to the last, whose samples are staged in scratch or in a window.
template <class T>
inline constexpr int max_staged_span = is_complex<T> ? 1024 : 2048;

/// The longest side of a cube that is unrolled whole, and the longest span of such cubes. Past that
/// side, a GPU waits for instructions so long that rows or tiles are as quick.
template <class T>
inline constexpr int max_unrolled_side = is_complex<T>              ? 8
                                         : std::is_same_v<T, float> ? 13
                                                                    : 16;
template <class T>
inline constexpr bool can_unroll = std::is_floating_point_v<RealOf<T>>;
inline constexpr int max_unrolled_span = 256;

enum class Method { rows, tiles, unrolled };

struct SeriesLayout {
  TermLayout terms[4];  ///< by order; that of an absent or empty kernel has no blocks
  Method method = Method::rows;
  int memory = 1;
  int least_delay = 0;  ///< what the terms' lags count from
  int span = 1;         ///< the terms' lags are below this
  int windows = 1;      ///< of the row kernels
  int window_lags = 1;  ///< the most in each; with one window for all levels, the span
  int blocks = 0;
  Index size = 0;
  bool is_shared = true;  ///< by all channels

  [[nodiscard]] KOKKOS_FUNCTION bool has_one_staging() const { return window_lags == span; }

  [[nodiscard]] bool conjugates() const { return terms[2].conjugates || terms[3].conjugates; }

  /// The coefficients of one channel, in the terms below an order.
  [[nodiscard]] KOKKOS_FUNCTION Index size_below(int order) const {
    Index sum = 0;
    for (int lower = 0; lower < order; ++lower) sum += terms[lower].size;
    return sum;
  }
};

/// The largest delay plus extent of any axis.
template <class T>
Index memory_of(const VolterraTerms<T>& terms);

template <class T>
SeriesLayout layout_of(const VolterraTerms<T>& terms, bool baseband, const Machine& machine);

}  // namespace karyon::detail::volterra_kernels
