#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/histogram/uniform_axis.hpp>

#include <cstdint>

namespace karyon {
namespace detail {

template <class T>
UniformAxis fit_axis(Executor exec, Strided<const T, 1> samples, std::int64_t bins);

template <class T>
void histogram(Executor exec, Strided<const T, 1> samples, const UniformAxis& axis,
               Strided<std::uint64_t, 1> counts);

}  // namespace detail

/// The axis that spans the finite samples: [v - 0.5, v + 0.5] if they all equal v, and [0, 1] if
/// there are none. Waits for `exec`.
template <class Space, class Samples>
UniformAxis fit_axis(const Space& exec, const Samples& samples, std::int64_t bins) {
  constexpr bool samples_fit = detail::InputOf<Samples, 1, float, double>;
  static_assert(samples_fit, "karyon::fit_axis: samples must be a rank-1 View of float or double");
  if constexpr (samples_fit) {
    if constexpr (detail::check_space<Space, Samples>()) {
      return detail::fit_axis(detail::executor(exec), detail::reading(samples), bins);
    }
  }
}

/// Overwrites `counts` with the number of samples in each bin. NaN and what lies outside are
/// dropped.
template <class Space, class Samples, class Counts>
void histogram(const Space& exec, const Samples& samples, const UniformAxis& axis,
               const Counts& counts) {
  constexpr bool samples_fit = detail::InputOf<Samples, 1, float, double>;
  constexpr bool counts_fit = detail::OutputOf<Counts, 1, std::uint64_t>;
  static_assert(samples_fit, "karyon::histogram: samples must be a rank-1 View of float or double");
  static_assert(counts_fit,
                "karyon::histogram: counts must be a writable rank-1 View of std::uint64_t");
  if constexpr (samples_fit && counts_fit) {
    if constexpr (detail::check_space<Space, Samples, Counts>()) {
      detail::histogram(detail::executor(exec), detail::reading(samples), axis,
                        detail::writing(counts));
    }
  }
}

}  // namespace karyon
