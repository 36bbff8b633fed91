#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/histogram/accumulators.hpp>
#include <karyon/histogram/axes.hpp>
#include <karyon/histogram/options.hpp>

#include <array>
#include <cstdint>
#include <span>

namespace karyon {
namespace detail {

// With `ranks`, these take the samples of all of them.
UniformAxis fit_axis(Executor exec, const Ranks* ranks, const Column& samples, std::int64_t bins);

template <int Rank>
void histogram(Executor exec, const Ranks* ranks, std::span<const Column> samples,
               std::span<const Axis> axes, const Strided<std::uint64_t, Rank>& counts,
               HistogramMethod method);

void histogram_rows(Executor exec, const Column& samples, const Axis& axis,
                    const Strided<std::uint64_t, 2>& counts, HistogramMethod method);

template <class Space, class Samples>
UniformAxis fit_axis_of_view(const Space& exec, const Ranks* ranks, const Samples& samples,
                             std::int64_t bins) {
  constexpr bool samples_fit = SamplesOf<Samples>;
  static_assert(samples_fit,
                "karyon::fit_axis: samples must be a rank-1 View of float, double or integers");
  if constexpr (samples_fit) {
    if constexpr (check_space<Space, Samples>())
      return detail::fit_axis(executor(exec), ranks, Column(reading(samples)), bins);
  }
}

template <class Space, class Counts, class... Samples>
void histogram_of_views(const Space& exec, const Ranks* ranks,
                        const std::array<Axis, sizeof...(Samples)>& axes, const Counts& counts,
                        HistogramMethod method, const Samples&... samples) {
  constexpr bool samples_fit = (SamplesOf<Samples> && ...);
  constexpr bool counts_fit = OutputOf<Counts, sizeof...(Samples), std::uint64_t>;
  static_assert(samples_fit,
                "karyon::histogram: samples must be a rank-1 View of float, double or integers");
  static_assert(counts_fit,
                "karyon::histogram: counts must be a writable View of std::uint64_t, with one "
                "extent for each axis");
  if constexpr (samples_fit && counts_fit) {
    if constexpr (check_space<Space, Counts, Samples...>()) {
      detail::histogram(executor(exec), ranks, std::array{Column(reading(samples))...}, axes,
                        writing(counts), method);
    }
  }
}

}  // namespace detail

/// The axis that spans the finite samples: [v - 0.5, v + 0.5] if they all equal v, and [0, 1] if
/// there are none. Waits for `exec`.
template <class Space, class Samples>
UniformAxis fit_axis(const Space& exec, const Samples& samples, std::int64_t bins) {
  return detail::fit_axis_of_view(exec, nullptr, samples, bins);
}

/// Overwrites `counts` with the number of samples in each bin. NaN and what lies outside are
/// dropped.
template <class Space, class Samples, class Counts>
void histogram(const Space& exec, const Samples& samples, const Axis& axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  detail::histogram_of_views(exec, nullptr, {axis}, counts, method, samples);
}

/// The same for the points (x(i), y(i)).
template <class Space, class X, class Y, class Counts>
void histogram(const Space& exec, const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis,
               const Counts& counts, HistogramMethod method = HistogramMethod::automatic) {
  detail::histogram_of_views(exec, nullptr, {x_axis, y_axis}, counts, method, x, y);
}

/// The same for the points (x(i), y(i), z(i)).
template <class Space, class X, class Y, class Z, class Counts>
void histogram(const Space& exec, const X& x, const Axis& x_axis, const Y& y, const Axis& y_axis,
               const Z& z, const Axis& z_axis, const Counts& counts,
               HistogramMethod method = HistogramMethod::automatic) {
  detail::histogram_of_views(exec, nullptr, {x_axis, y_axis, z_axis}, counts, method, x, y, z);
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
      detail::histogram_rows(detail::executor(exec), detail::Column(detail::reading(samples)), axis,
                             detail::writing(counts), method);
    }
  }
}

}  // namespace karyon
