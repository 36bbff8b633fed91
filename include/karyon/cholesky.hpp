#pragma once

#include <karyon/detail/arguments.hpp>

namespace karyon {
namespace detail {

template <class T>
void cholesky_invert(Executor exec, Strided<const T, 3> a, Strided<T, 3> inverse,
                     Strided<int, 1> info);

}  // namespace detail

/// Inverts a (batch, n, n) View of symmetric positive-definite matrices, reading only their lower
/// triangles. `inverse` is written whole, and may be `a`. info(b) is 0, or the 1-based index of the
/// first pivot of matrix b that is not a positive finite number; its inverse is then all NaN.
template <class Space, class Matrices, class Inverses, class Info>
void cholesky_invert(const Space& exec, const Matrices& a, const Inverses& inverse,
                     const Info& info) {
  constexpr bool matrices_fit = detail::InputOf<Matrices, 3, float, double> &&
                                detail::OutputOf<Inverses, 3, float, double> &&
                                detail::SameScalar<Matrices, Inverses>;
  constexpr bool info_fits = detail::OutputOf<Info, 1, int>;
  static_assert(matrices_fit,
                "karyon::cholesky_invert: a and a writable inverse must be rank-3 Views, both of "
                "float or both of double");
  static_assert(info_fits, "karyon::cholesky_invert: info must be a writable rank-1 View of int");
  if constexpr (matrices_fit && info_fits) {
    if constexpr (detail::check_space<Space, Matrices, Inverses, Info>()) {
      detail::cholesky_invert(detail::executor(exec), detail::reading(a), detail::writing(inverse),
                              detail::writing(info));
    }
  }
}

}  // namespace karyon
