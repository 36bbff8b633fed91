// The Cholesky operations by a whole Kokkos team, on one matrix in a rank-2 View of any size. As in
// Kokkos Kernels, every thread and vector lane makes the call, which works in place. All get the
// same info. The inputs must be complete, after a barrier; the results are when the call returns.
#pragma once

#include <karyon/cholesky/detail/team_factor.hpp>

namespace karyon::cholesky {

/// `a` becomes L or U, with zeros in the other triangle.
template <detail::TeamMember Member, class Matrix>
KOKKOS_FUNCTION int factor(const Member& team, const Matrix& a, CholeskyOptions options = {}) {
  return detail::TeamFactor(team, a, options).factor();
}

/// `a` becomes A^-1.
template <detail::TeamMember Member, class Matrix>
KOKKOS_FUNCTION int invert(const Member& team, const Matrix& a, CholeskyOptions options = {}) {
  const detail::TeamFactor l(team, a, options);
  if (const int info = l.prepare(); info != 0) return l.spoil(a, info);
  l.invert();
  return 0;
}

// In the next four, `a` becomes its factor unless it is one. Right-hand sides are (n) or (n,
// columns).

/// `r` becomes L^-1 r.
template <detail::TeamMember Member, class Matrix, class Sides>
KOKKOS_FUNCTION int whiten(const Member& team, const Matrix& a, const Sides& r,
                           CholeskyOptions options = {}) {
  const detail::TeamFactor l(team, a, options);
  if (const int info = l.prepare(); info != 0) return l.spoil(r, info);
  l.substitute(r, false);
  return 0;
}

/// `b` becomes A^-1 b.
template <detail::TeamMember Member, class Matrix, class Sides>
KOKKOS_FUNCTION int solve(const Member& team, const Matrix& a, const Sides& b,
                          CholeskyOptions options = {}) {
  const int info = whiten(team, a, b, options);
  if (info == 0) detail::TeamFactor(team, a, options).substitute(b, true);
  return info;
}

/// r^H A^-1 r for a vector, which becomes L^-1 r. Each thread gives a `result` of its own.
template <detail::TeamMember Member, class Matrix, class Vector>
KOKKOS_FUNCTION int chi_square(const Member& team, const Matrix& a, const Vector& r,
                               typename detail::TeamFactor<Member, Matrix>::Real& result,
                               CholeskyOptions options = {}) {
  const int info = whiten(team, a, r, options);
  result = detail::TeamFactor(team, a, options).sum_of_squares(r);
  return info;
}

/// ln det A.
template <detail::TeamMember Member, class Matrix>
KOKKOS_FUNCTION int log_determinant(const Member& team, const Matrix& a,
                                    typename detail::TeamFactor<Member, Matrix>::Real& result,
                                    CholeskyOptions options = {}) {
  const detail::TeamFactor l(team, a, options);
  const int info = l.prepare();
  result = info == 0 ? l.log_determinant() : detail::quiet_nan<typename decltype(l)::Real>();
  return info;
}

/// y = L z for a given factor. `y` must not overlap `z`.
template <detail::TeamMember Member, class Matrix, class Sides, class Results>
KOKKOS_FUNCTION void multiply(const Member& team, const Matrix& l, const Sides& z, const Results& y,
                              Triangle triangle = Triangle::lower) {
  detail::TeamFactor(team, l, {triangle}).multiply(z, y);
}

/// The factor L becomes that of L L^H + v v^H, or stays as it was. `work` is another vector of n
/// entries.
template <detail::TeamMember Member, class Matrix, class Vector, class Work>
KOKKOS_FUNCTION int update(const Member& team, const Matrix& l, const Vector& v, const Work& work,
                           CholeskyOptions options = {}) {
  return detail::TeamFactor(team, l, options).update(v, work, false);
}

/// The same for L L^H - v v^H.
template <detail::TeamMember Member, class Matrix, class Vector, class Work>
KOKKOS_FUNCTION int downdate(const Member& team, const Matrix& l, const Vector& v, const Work& work,
                             CholeskyOptions options = {}) {
  return detail::TeamFactor(team, l, options).update(v, work, true);
}

}  // namespace karyon::cholesky
