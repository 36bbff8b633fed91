// The arithmetic of the host's blocked method. All of it is X L^H = C, or C -= X L^H.
#pragma once

#include "cholesky/host/panels.hpp"
#include "cholesky/problem.hpp"

namespace karyon::detail::cholesky_kernels {

struct Span {
  int begin;
  int end;
};

/// The columns that are taken together. So many of a panel stay in the nearest cache, and a square
/// of them in the next.
inline constexpr int column_group = 192;

/// Subtracts left right^H from some columns of one panel of `c`, over the columns `depth` of the
/// other two.
template <class T>
void subtract_product(const Panels<T>& c, int panel, Span columns, const Panels<T>& left,
                      const Panels<T>& right, Span depth);

/// Solves for some columns of one panel, from which all columns before those are subtracted
/// already.
template <class T>
void substitute(const Panels<T>& x, int panel, Span columns, const Panels<T>& l,
                const RealOf<T>* reciprocals);

/// The same for the diagonal square of a panel of L itself, of which the columns from `first` on
/// are still to be subtracted. Each of `reciprocals` is the floor of its pivot until then.
template <class T>
void factor_square(const Panels<T>& l, int panel, int first, RealOf<T>* reciprocals);

}  // namespace karyon::detail::cholesky_kernels
