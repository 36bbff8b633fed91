// From the Views of a batched call to the library.
#pragma once

#include <karyon/cholesky/detail/calls.hpp>
#include <karyon/detail/arguments.hpp>

#include <complex>

namespace karyon::detail {

template <class View, int Rank>
concept CholeskyInput = InputOf<View, Rank, float, double, Kokkos::complex<float>,
                                Kokkos::complex<double>, std::complex<float>, std::complex<double>>;

/// `View` holds what `Matrices` does, or the real part of that.
template <class View, int Rank, class Matrices>
concept InputLike = InputOf<View, Rank, typename Matrices::non_const_value_type>;
template <class View, int Rank, class Matrices>
concept OutputLike = OutputOf<View, Rank, typename Matrices::non_const_value_type>;
template <class View, int Rank, class Matrices>
concept RealOutputLike = OutputOf<View, Rank, RealOf<ScalarOf<typename Matrices::value_type>>>;

/// Whether the arguments that all calls share fit; where they do not, compilation stops with the
/// reason.
template <class Space, class Matrices, class Info, class... Others>
constexpr bool check_cholesky_types() {
  constexpr bool info_fits = OutputOf<Info, 1, int>;
  static_assert(info_fits, "karyon::cholesky: info must be a writable rank-1 View of int");
  if constexpr (info_fits) return check_space<Space, Matrices, Info, Others...>();
  return false;
}

/// Completes `call` with the arguments that all operations share, and makes it.
template <class Space, class Matrices, class Info>
void call_cholesky(const Space& exec, const Matrices& a, const Info& info, CholeskyOptions options,
                   CholeskyCall<ScalarOf<typename Matrices::value_type>> call) {
  call.a = reading(a);
  call.info = writing(info);
  call.options = options;
  cholesky_batch(executor(exec), call);
}

}  // namespace karyon::detail
