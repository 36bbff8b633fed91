// Batches of Hermitian positive-definite matrices, as a (batch, n, n) View `a` of which one
// triangle counts, or Packed, or Ragged. info(b) is 0, or the 1-based index of the first pivot of
// matrix b that is not finite, or not above its tolerance; the results for that matrix are then all
// NaN.
#pragma once

#include <karyon/cholesky/detail/views.hpp>
#include <karyon/cholesky/one_matrix.hpp>
#include <karyon/cholesky/team.hpp>

namespace karyon {

/// L or U, written whole, with zeros in the other triangle. `factor` may be `a`.
template <class Space, class Matrices, class Factors, class Info>
void cholesky_factor(const Space& exec, const Matrices& a, const Factors& factor, const Info& info,
                     CholeskyOptions options) {
  constexpr bool fits = detail::GivesMatrices<Factors, Matrices>;
  static_assert(
      fits,
      "karyon::cholesky_factor: a and a writable factor must be rank-3 Views of one scalar: float, "
      "double, or a complex form of these; or both Packed rank-2 Views. Only a may be Ragged");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::factor>(exec, a, info, options, factor);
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
  constexpr bool fits = detail::GivesMatrices<Inverses, Matrices>;
  static_assert(fits,
                "karyon::cholesky_invert: a and a writable inverse must be rank-3 Views of one "
                "scalar: float, double, or a complex form of these; or both Packed rank-2 Views. "
                "Only a may be Ragged");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::invert>(exec, a, info, options, inverse);
}

/// A x = b, where b and x are both (batch, n) or both (batch, n, columns). `x` may be `b`.
template <class Space, class Matrices, class Sides, class Results, class Info>
void cholesky_solve(const Space& exec, const Matrices& a, const Sides& b, const Results& x,
                    const Info& info, CholeskyOptions options = {}) {
  constexpr bool fits = detail::GivesColumns<Matrices, Sides, Results>;
  static_assert(
      fits,
      "karyon::cholesky_solve: a must be a rank-3 View of float, double, or a complex form of "
      "these, and b and a writable x Views of that scalar, both of rank 2 or both of rank 3");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::solve>(exec, a, info, options, x, b);
}

/// y = L^-1 r, with the shapes of cholesky_solve. `y` may be `r`.
template <class Space, class Matrices, class Sides, class Results, class Info>
void cholesky_whiten(const Space& exec, const Matrices& a, const Sides& r, const Results& y,
                     const Info& info, CholeskyOptions options = {}) {
  constexpr bool fits = detail::GivesColumns<Matrices, Sides, Results>;
  static_assert(
      fits,
      "karyon::cholesky_whiten: a must be a rank-3 View of float, double, or a complex form of "
      "these, and r and a writable y Views of that scalar, both of rank 2 or both of rank 3");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::whiten>(exec, a, info, options, y, r);
}

/// y = L z for a given factor, with the shapes of cholesky_solve. Of an upper factor U, L is U^H.
template <class Space, class Matrices, class Sides, class Results>
void cholesky_multiply(const Space& exec, const Matrices& l, const Sides& z, const Results& y,
                       Triangle triangle = Triangle::lower) {
  constexpr bool fits = detail::GivesColumns<Matrices, Sides, Results>;
  static_assert(
      fits,
      "karyon::cholesky_multiply: l must be a rank-3 View of float, double, or a complex form of "
      "these, and z and a writable y Views of that scalar, both of rank 2 or both of rank 3");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::multiply>(exec, l, detail::NoInfo{},
                                                               {.triangle = triangle}, y, z);
}

/// ln det A, as a real View of extent batch.
template <class Space, class Matrices, class Results, class Info>
void cholesky_log_determinant(const Space& exec, const Matrices& a, const Results& result,
                              const Info& info, CholeskyOptions options = {}) {
  constexpr bool fits =
      detail::CholeskyBatch<Matrices> && detail::RealOutputLike<Results, 1, Matrices>;
  static_assert(fits,
                "karyon::cholesky_log_determinant: a must be a rank-3 View of float, double, or a "
                "complex form of these, and result a writable rank-1 View of its real type");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::log_determinant>(exec, a, info, options,
                                                                      result);
}

/// r^H A^-1 r: (batch, n) gives a real View of extent batch, and (batch, n, columns) one of extents
/// (batch, columns).
template <class Space, class Matrices, class Residuals, class Results, class Info>
void cholesky_chi_square(const Space& exec, const Matrices& a, const Residuals& r,
                         const Results& result, const Info& info, CholeskyOptions options = {}) {
  constexpr int rank = detail::side_rank<Residuals>;
  constexpr bool fits = detail::CholeskyBatch<Matrices> &&
                        detail::InputLike<Residuals, rank, Matrices> &&
                        detail::RealOutputLike<Results, rank - 1, Matrices>;
  static_assert(
      fits,
      "karyon::cholesky_chi_square: a must be a rank-3 View of float, double, or a complex "
      "form of these, r a View of that scalar of rank 2 or 3, and result a writable View "
      "of its real type with one rank less");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::chi_square>(exec, a, info, options, result, r);
}

/// The factor L becomes that of L L^H + v v^H, where v is (batch, n). One that fails stays as it
/// was.
template <class Space, class Factors, class Vectors, class Info>
void cholesky_update(const Space& exec, const Factors& l, const Vectors& v, const Info& info,
                     CholeskyOptions options = {}) {
  constexpr bool fits = detail::Updates<Factors, Vectors>;
  static_assert(fits,
                "karyon::cholesky_update: l must be a writable rank-3 View of float, double, or a "
                "complex form of these, and v a rank-2 View of that scalar");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::update>(exec, l, info, options, l, v);
}

/// The same for L L^H - v v^H.
template <class Space, class Factors, class Vectors, class Info>
void cholesky_downdate(const Space& exec, const Factors& l, const Vectors& v, const Info& info,
                       CholeskyOptions options = {}) {
  constexpr bool fits = detail::Updates<Factors, Vectors>;
  static_assert(fits,
                "karyon::cholesky_downdate: l must be a writable rank-3 View of float, double, or "
                "a complex form of these, and v a rank-2 View of that scalar");
  if constexpr (fits)
    detail::call_cholesky<detail::CholeskyOperation::downdate>(exec, l, info, options, l, v);
}

}  // namespace karyon
