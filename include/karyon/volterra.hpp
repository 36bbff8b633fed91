#pragma once

#include <karyon/detail/arguments.hpp>

namespace karyon {
namespace detail {

template <class T, int Order>
void volterra(Executor exec, Strided<const T, 1> x, Strided<const T, Order> kernel,
              Strided<T, 1> y);

}  // namespace detail

/// One term of a Volterra series, whose order is the rank of `kernel`. For order 3,
/// y(n) = sum kernel(i, j, l) x(t - i) x(t - j) x(t - l), with t = n + m - 1 and m the largest
/// extent of `kernel`. `y` has the valid length, max(x.size() - m + 1, 0).
template <class Space, class Signal, class Kernel, class Output>
void volterra(const Space& exec, const Signal& x, const Kernel& kernel, const Output& y) {
  constexpr bool kernel_fits = detail::InputOf<Kernel, 1, float, double> ||
                               detail::InputOf<Kernel, 2, float, double> ||
                               detail::InputOf<Kernel, 3, float, double>;
  constexpr bool signals_fit = detail::InputOf<Signal, 1, float, double> &&
                               detail::OutputOf<Output, 1, float, double> &&
                               detail::SameScalar<Signal, Kernel, Output>;
  static_assert(kernel_fits,
                "karyon::volterra: kernel must be a View of rank 1, 2 or 3, of float or double");
  static_assert(!kernel_fits || signals_fit,
                "karyon::volterra: x and a writable y must be rank-1 Views of the kernel's scalar");
  if constexpr (kernel_fits && signals_fit) {
    if constexpr (detail::check_space<Space, Signal, Kernel, Output>()) {
      detail::volterra(detail::executor(exec), detail::reading(x), detail::reading(kernel),
                       detail::writing(y));
    }
  }
}

}  // namespace karyon
