// From the Views of a batched call to the library.
#pragma once

#include <karyon/cholesky/options.hpp>
#include <karyon/detail/arguments.hpp>
#include <karyon/detail/complex.hpp>

#include <complex>

namespace karyon::detail {

template <class T>
struct CholeskyCalls {
  template <int Rank>
  using In = Strided<const T, Rank>;
  template <int Rank>
  using Out = Strided<T, Rank>;
  template <int Rank>
  using Reals = Strided<RealOf<T>, Rank>;

  Executor exec;
  In<3> a;
  Strided<int, 1> info;
  CholeskyOptions options;

  void factor(Out<3> result) const;
  void invert(Out<3> inverse) const;
  void solve(In<2> b, Out<2> x) const;
  void solve(In<3> b, Out<3> x) const;
  void log_determinant(Reals<1> result) const;
  void chi_square(In<2> r, Reals<1> result) const;
  void chi_square(In<3> r, Reals<2> result) const;
};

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

template <class Space, class Matrices, class Info>
auto cholesky_calls(const Space& exec, const Matrices& a, const Info& info,
                    CholeskyOptions options) {
  return CholeskyCalls<ScalarOf<typename Matrices::value_type>>{executor(exec), reading(a),
                                                                writing(info), options};
}

}  // namespace karyon::detail
