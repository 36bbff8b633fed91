#pragma once

#include <karyon/histogram/accumulators.hpp>
#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/options.hpp>

#include <cstdint>

namespace karyon {

/// The axis that spans the finite samples: [v - 0.5, v + 0.5] if they all equal v, and [0, 1] if
/// there are none. Waits for `exec`.
template <class Space, class Samples>
UniformAxis fit_axis(const Space& exec, const Samples& samples, std::int64_t bins) {
  if constexpr (detail::check_fit_axis<Space, Samples>())
    return detail::fit_axis_once(detail::executor(exec), detail::Column(detail::reading(samples)),
                                 bins);
}

/// Overwrites `counts` with the number of samples in each bin. NaN and what lies outside are
/// dropped.
template <class Space, class Samples, class Counts>
void histogram(const Space& exec, const Samples& samples, const Axis& axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  if constexpr (detail::check_histogram<Space, Counts, Samples>())
    detail::histogram_once(detail::executor(exec),
                           detail::histogram_call({&axis}, counts, method, samples));
}

/// The same for the points (x(i), y(i)).
template <class Space, class X, class Y, class Counts>
void histogram(const Space& exec, const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis,
               const Counts& counts, HistogramMethod method = HistogramMethod::automatic) {
  if constexpr (detail::check_histogram<Space, Counts, X, Y>())
    detail::histogram_once(detail::executor(exec),
                           detail::histogram_call({&x_axis, &y_axis}, counts, method, x, y));
}

/// The same for the points (x(i), y(i), z(i)).
template <class Space, class X, class Y, class Z, class Counts>
void histogram(const Space& exec, const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis,
               const Z& z, const Axis& z_axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  if constexpr (detail::check_histogram<Space, Counts, X, Y, Z>())
    detail::histogram_once(
        detail::executor(exec),
        detail::histogram_call({&x_axis, &y_axis, &z_axis}, counts, method, x, y, z));
}

/// Overwrites each row of `counts` (rows, bins) with the histogram of that row of `samples`.
template <class Space, class Samples, class Counts>
void histogram_rows(const Space& exec, const Samples& samples, const Axis& axis,
                    const Counts& counts, HistogramMethod method = HistogramMethod::automatic) {
  constexpr bool views_fit =
      detail::SamplesOf<Samples, 2> && detail::OutputOf<Counts, 2, std::uint64_t>;
  static_assert(views_fit,
                "karyon::histogram_rows: samples must be a rank-2 View of float, double or "
                "integers, and counts a writable one of std::uint64_t");
  if constexpr (views_fit) {
    if constexpr (detail::check_space<Space, Samples, Counts>()) {
      detail::histogram_rows_once(detail::executor(exec), detail::Column(detail::reading(samples)),
                                  axis, detail::writing(counts), method);
    }
  }
}

}  // namespace karyon
