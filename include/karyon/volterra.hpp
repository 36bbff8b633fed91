// Volterra filters. The term of order 3 is y(t) = sum k(i, j, l) x(t - i) x(t - j) x(t - l), and
// likewise orders 1 and 2. x and y are both (samples), or both (channels, samples).
#pragma once

#include <karyon/volterra/plan.hpp>

namespace karyon {

/// A whole series. `y` has volterra_length(samples, memory, options.mode) outputs.
template <class Space, class Signal, class Output, class T = typename Signal::non_const_value_type,
          std::enable_if_t<detail::VolterraScalar<T>, int> = 0>
void volterra(const Space& exec, const Signal& x,
              const std::type_identity_t<VolterraSeries<T, Space>>& series, const Output& y,
              VolterraOptions options = {}) {
  if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
    detail::volterra_call(exec, x, y).filter(detail::terms_of(series), options, false);
  }
}

/// One term for all channels, whose order is the rank of `kernel`, and whose memory is its largest
/// extent.
template <class Space, class Signal, class Kernel, class Output,
          std::enable_if_t<!detail::is_volterra_series<Kernel>, int> = 0>
void volterra(const Space& exec, const Signal& x, const Kernel& kernel, const Output& y,
              VolterraOptions options = {}) {
  constexpr bool kernel_fits = detail::BareVolterraKernel<Kernel>;
  static_assert(kernel_fits,
                "karyon::volterra: kernel must be a View of rank 1, 2 or 3, of float, double, a "
                "complex form of these, std::int32_t or std::int64_t");
  if constexpr (kernel_fits) {
    using T = typename Kernel::non_const_value_type;
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
      if constexpr (detail::check_space<Space, Kernel>()) {
        detail::volterra_call(exec, x, y).filter(detail::only_term(kernel), options, true);
      }
    }
  }
}

}  // namespace karyon
