// The steps of the blocked method on a GPU, each one launch. In a long batch a team takes a whole
// matrix. Otherwise it takes one tile, and waits for the teams whose tiles it needs.
#pragma once

#include "backend/progress.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {

/// The teams that the registers of a multiprocessor hold.
template <class T>
inline constexpr int resident_tiles = sizeof(T) == 4   ? 16
                                      : sizeof(T) == 8 ? 12
                                                       : 8;

/// The matrices of one round. Its problem gives their sizes, options and info.
template <class T>
struct Round {
  Problem<T> problem;
  Index first;
  Index count;
  bool whole;     ///< a team takes a whole matrix
  int* counters;  ///< for Progress

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size_of(Index m) const {
    return problem.size_of(first + m);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION RealOf<T> taint_of(Index m) const {
    return Factorization<T>::taint(static_cast<RealOf<T>>(problem.info(first + m)));
  }
};

/// What a sweep along the columns of L makes. All solve X L^H = C or X L^T = C for the rows of X.
enum class Sweep {
  factor,    ///< X is L itself
  forward,   ///< the rows are right-hand sides b, and become L^-1 b
  backward,  ///< they become L^-H b
  invert     ///< C is the identity, and X is written where a flipped L would lie
};

/// `x` may be `c`. For whole matrices, an inverse may also take the place of `l`.
template <class T>
void sweep_tiles(Executor exec, const Round<T>& round, Sweep sweep, const Strided<const T, 3>& l,
                 const Strided<const T, 3>& c, const Strided<T, 3>& x);

/// From what Sweep::invert has left to A^-1, written whole. For whole matrices it may work in
/// place.
template <class T>
void square_tiles(Executor exec, const Round<T>& round, const Strided<const T, 3>& x,
                  const Strided<T, 3>& inverse);

/// For the rows of z and y, where the diagonal tiles of `l` have their zeros.
template <class T>
void multiply_tiles(Executor exec, const Round<T>& round, const Strided<const T, 3>& l,
                    const Strided<const T, 3>& z, const Strided<T, 3>& y);

/// The whole of a solve, whitening or chi-square, once info is written. A column must fit in a
/// quarter of a team's scratch.
template <class T>
void substitute_in_bands(Executor exec, const Round<T>& round, const Matrices<const T>& l);

/// Writes info and any log-determinant. A factor that has failed becomes NaN in `spoiled`, if that
/// is given.
template <class T>
void inspect_diagonals(Executor exec, const Round<T>& round, const Matrices<const T>& l,
                       const Strided<T, 3>& spoiled);

template <class T>
void sum_squares_of_rows(Executor exec, const Round<T>& round, const Strided<const T, 3>& y,
                         Index first_column);

/// What a copy takes of each matrix.
enum class Part { lower, lower_with_zeros, square, rows };

/// Each row of the workspace is padded to whole pieces of this many entries.
inline constexpr int copied_piece = 8;

template <class T>
void copy_to_workspace(Executor exec, const Round<T>& round, Part part,
                       const Matrices<const T>& from, const Strided<T, 3>& to);
template <class T>
void copy_from_workspace(Executor exec, const Round<T>& round, Part part, const Strided<T, 3>& from,
                         const Matrices<T>& to);

}  // namespace karyon::detail::cholesky_kernels
