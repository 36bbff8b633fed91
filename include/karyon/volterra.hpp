// Volterra filters. The term of order 3 is y(t) = sum k(i, j, l) x(t - i) x(t - j) x(t - l), and
// likewise orders 1 and 2. x and y are both (samples), or both (channels, samples).
#pragma once

#include <karyon/volterra/fit.hpp>
#include <karyon/volterra/memory_polynomial.hpp>
#include <karyon/volterra/plan.hpp>

namespace karyon {

/// A whole series. `y` has volterra_length(samples, memory, options.mode) outputs.
template <class Space, class Signal, class Output, class T = typename Signal::non_const_value_type,
          std::enable_if_t<detail::VolterraScalar<T>, int> = 0>
void volterra(const Space& exec, const Signal& x,
              const std::type_identity_t<VolterraSeries<T, Space>>& series, const Output& y,
              VolterraOptions options = {}) {
  if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>())
    detail::volterra_once(detail::executor(exec), detail::call_with_series(x, series, y, options));
}

/// One term for all channels, whose order is the rank of `kernel`, and whose memory is its largest
/// extent.
template <class Space, class Signal, class Kernel, class Output,
          std::enable_if_t<!detail::is_volterra_series<Kernel>, int> = 0>
void volterra(const Space& exec, const Signal& x, const Kernel& kernel, const Output& y,
              VolterraOptions options = {}) {
  if constexpr (detail::check_volterra_kernel<Space, Signal, Kernel, Output>())
    detail::volterra_once(detail::executor(exec), detail::call_with_kernel(x, kernel, y, options));
}

}  // namespace karyon
