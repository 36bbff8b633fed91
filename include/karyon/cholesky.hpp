// Batches of Hermitian positive-definite matrices, as a (batch, n, n) View `a` of which one
// triangle counts. info(b) is 0, or the 1-based index of the first pivot of matrix b that is not
// finite, or not above its tolerance; the results for that matrix are then all NaN.
#pragma once

#include <karyon/cholesky/detail/views.hpp>
#include <karyon/cholesky/one_matrix.hpp>

namespace karyon {

/// L or U, written whole, with zeros in the other triangle. `factor` may be `a`.
template <class Space, class Matrices, class Factors, class Info>
void cholesky_factor(const Space& exec, const Matrices& a, const Factors& factor, const Info& info,
                     CholeskyOptions options) {
  constexpr bool fits =
      detail::CholeskyInput<Matrices, 3> && detail::OutputLike<Factors, 3, Matrices>;
  static_assert(fits,
                "karyon::cholesky_factor: a and a writable factor must be rank-3 Views of one "
                "scalar: float, double, or a complex form of these");
  if constexpr (fits) {
    if constexpr (detail::check_cholesky_types<Space, Matrices, Info, Factors>()) {
      detail::call_cholesky(
          exec, a, info, options,
          {.operation = detail::CholeskyOperation::factor, .result = detail::writing(factor)});
    }
  }
}

template <class Space, class Matrices, class Factors, class Info>
void cholesky_factor(const Space& exec, const Matrices& a, const Factors& factor, const Info& info,
                     Triangle triangle = Triangle::lower) {
  cholesky_factor(exec, a, factor, info, CholeskyOptions{.triangle = triangle});
}

/// A^-1, written whole. `inverse` may be `a`.
template <class Space, class Matrices, class Inverses, class Info>
void cholesky_invert(const Space& exec, const Matrices& a, const Inverses& inverse,
                     const Info& info, CholeskyOptions options = {}) {
  constexpr bool fits =
      detail::CholeskyInput<Matrices, 3> && detail::OutputLike<Inverses, 3, Matrices>;
  static_assert(fits,
                "karyon::cholesky_invert: a and a writable inverse must be rank-3 Views of one "
                "scalar: float, double, or a complex form of these");
  if constexpr (fits) {
    if constexpr (detail::check_cholesky_types<Space, Matrices, Info, Inverses>()) {
      detail::call_cholesky(
          exec, a, info, options,
          {.operation = detail::CholeskyOperation::invert, .result = detail::writing(inverse)});
    }
  }
}

/// A x = b, where b and x are both (batch, n) or both (batch, n, columns). `x` may be `b`.
template <class Space, class Matrices, class Sides, class Solutions, class Info>
void cholesky_solve(const Space& exec, const Matrices& a, const Sides& b, const Solutions& x,
                    const Info& info, CholeskyOptions options = {}) {
  constexpr int rank = detail::CholeskyInput<Sides, 2> ? 2 : 3;
  constexpr bool fits = detail::CholeskyInput<Matrices, 3> &&
                        detail::InputLike<Sides, rank, Matrices> &&
                        detail::OutputLike<Solutions, rank, Matrices>;
  static_assert(
      fits,
      "karyon::cholesky_solve: a must be a rank-3 View of float, double, or a complex form "
      "of these, and b and a writable x Views of that scalar, both of rank 2 or both of rank 3");
  if constexpr (fits) {
    if constexpr (detail::check_cholesky_types<Space, Matrices, Info, Sides, Solutions>()) {
      detail::call_cholesky(exec, a, info, options,
                            {.operation = detail::CholeskyOperation::solve,
                             .b = detail::reading_as<3>(b),
                             .result = detail::writing_as<3>(x),
                             .has_columns = rank == 3});
    }
  }
}

/// ln det A, as a real View of extent batch.
template <class Space, class Matrices, class Results, class Info>
void cholesky_log_determinant(const Space& exec, const Matrices& a, const Results& result,
                              const Info& info, CholeskyOptions options = {}) {
  constexpr bool fits =
      detail::CholeskyInput<Matrices, 3> && detail::RealOutputLike<Results, 1, Matrices>;
  static_assert(fits,
                "karyon::cholesky_log_determinant: a must be a rank-3 View of float, double, or a "
                "complex form of these, and result a writable rank-1 View of its real type");
  if constexpr (fits) {
    if constexpr (detail::check_cholesky_types<Space, Matrices, Info, Results>()) {
      detail::call_cholesky(exec, a, info, options,
                            {.operation = detail::CholeskyOperation::log_determinant,
                             .numbers = detail::writing_as<2>(result)});
    }
  }
}

/// r^H A^-1 r: (batch, n) gives a real View of extent batch, and (batch, n, columns) one of extents
/// (batch, columns).
template <class Space, class Matrices, class Residuals, class Results, class Info>
void cholesky_chi_square(const Space& exec, const Matrices& a, const Residuals& r,
                         const Results& result, const Info& info, CholeskyOptions options = {}) {
  constexpr int rank = detail::CholeskyInput<Residuals, 2> ? 2 : 3;
  constexpr bool fits = detail::CholeskyInput<Matrices, 3> &&
                        detail::InputLike<Residuals, rank, Matrices> &&
                        detail::RealOutputLike<Results, rank - 1, Matrices>;
  static_assert(
      fits,
      "karyon::cholesky_chi_square: a must be a rank-3 View of float, double, or a complex "
      "form of these, r a View of that scalar of rank 2 or 3, and result a writable View "
      "of its real type with one rank less");
  if constexpr (fits) {
    if constexpr (detail::check_cholesky_types<Space, Matrices, Info, Residuals, Results>()) {
      detail::call_cholesky(exec, a, info, options,
                            {.operation = detail::CholeskyOperation::chi_square,
                             .b = detail::reading_as<3>(r),
                             .numbers = detail::writing_as<2>(result),
                             .has_columns = rank == 3});
    }
  }
}

}  // namespace karyon
