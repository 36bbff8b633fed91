#pragma once

#include <karyon/conv2d/detail/calls.hpp>
#include <karyon/detail/arguments.hpp>

#include <tuple>

namespace karyon {

/// The filter that is the outer product of some rank-1 Views, one for each axis. Every channel is
/// filtered alike, on its own.
template <class... Factors>
struct Separable {
  explicit Separable(const Factors&... given) : factors(given...) {}

  std::tuple<Factors...> factors;
};

/// The taps of scipy.ndimage.gaussian_filter, which sum to 1 and reach `truncate` times `sigma`
/// cells each way. It waits for `exec`.
template <class T = double, class Space>
auto gaussian_taps(const Space& exec, double sigma, double truncate = 4) {
  static_assert(detail::OneOf<T, float, double>,
                "karyon::gaussian_taps: the scalar must be float or double");
  Kokkos::View<T*, typename Space::memory_space> taps(
      Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "karyon::conv2d::gaussian_taps"),
      detail::gaussian_tap_count(sigma, truncate));
  detail::write_gaussian_taps(detail::executor(exec), sigma, detail::writing(taps));
  return taps;
}

}  // namespace karyon
