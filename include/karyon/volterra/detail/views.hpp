// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/volterra/detail/calls.hpp>

#include <complex>

namespace karyon::detail {

template <class T>
concept VolterraScalar =
    OneOf<T, float, double, Kokkos::complex<float>, Kokkos::complex<double>, std::complex<float>,
          std::complex<double>, std::int32_t, std::int64_t>;

template <class T>
concept FloatingSample = VolterraScalar<T> && !std::is_integral_v<T>;

/// Integers are computed unsigned, so that they wrap around.
template <class T>
using VolterraNumber = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                                   std::type_identity<ScalarOf<T>>>::type;

template <class T, class Signal, class Output>
concept VolterraSignals = (InputOf<Signal, 1, T> && OutputOf<Output, 1, T>) ||
                          (InputOf<Signal, 2, T> && OutputOf<Output, 2, T>);

/// Whether the signals fit; where they do not, compilation stops with the reason.
template <class T, class Space, class Signal, class Output>
constexpr bool check_volterra_signals() {
  constexpr bool fit = VolterraSignals<T, Signal, Output>;
  static_assert(fit,
                "karyon::volterra: x and a writable y must be Views of the kernel's scalar, both "
                "(samples) or both (channels, samples)");
  if constexpr (fit) return check_space<Space, Signal, Output>();
  return false;
}

template <class View>
concept BareVolterraKernel = Kokkos::is_view<View>::value && View::rank >= 1 && View::rank <= 3 &&
                             VolterraScalar<typename View::non_const_value_type>;

template <class Signal, class Output>
auto volterra_operands(const Signal& x, const Output& y) {
  using T = VolterraNumber<typename Output::value_type>;
  constexpr bool has_channels = Signal::rank == 2;
  return VolterraOperands<T>{embedded<const T, 2>(x, has_channels ? 0 : 1),
                             embedded<T, 2>(y, has_channels ? 0 : 1), has_channels};
}

/// Whether the Views of a call with one kernel fit; where they do not, compilation stops with the
/// reason.
template <class Space, class Signal, class Kernel, class Output>
constexpr bool check_volterra_kernel() {
  constexpr bool kernel_fits = BareVolterraKernel<Kernel>;
  static_assert(kernel_fits,
                "karyon::volterra: kernel must be a View of rank 1, 2 or 3, of float, double, a "
                "complex form of these, std::int32_t or std::int64_t");
  if constexpr (kernel_fits) {
    using T = typename Kernel::non_const_value_type;
    if constexpr (check_volterra_signals<T, Space, Signal, Output>())
      return check_space<Space, Kernel>();
  }
  return false;
}

template <class Signal, class Kernel, class Output>
auto call_with_kernel(const Signal& x, const Kernel& kernel, const Output& y,
                      VolterraOptions options) {
  using T = VolterraNumber<typename Kernel::non_const_value_type>;
  VolterraCall<T> call{volterra_operands(x, y), {}, options, true};
  call.terms[Kernel::rank] = {VolterraTerm<T>::Kind::shared, embedded<const T, 4>(kernel, 1)};
  return call;
}

}  // namespace karyon::detail
