// Updates and downdates on a GPU. A few threads share the rows of each matrix, and go through its
// columns in step. The first pass only tries, so that a failure leaves the factor as it was.
#include <bit>

#include "backend/teams.hpp"
#include "cholesky/kernels.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct RotateColumns {
  /// Columns are taken a few at a time, so that a thread uses whole sectors of a row.
  static constexpr int block = 4;

  Problem<T> problem;
  int sharers;   ///< the threads of one matrix
  int matrices;  ///< of one team
  bool matrix_fastest;
  T* workspace;  ///< for the teams' vectors, if scratch cannot hold them

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    const int slot = matrix_fastest ? rank % matrices : rank / sharers;
    const int first_row = matrix_fastest ? rank / matrices : rank % sharers;
    const Index vectors = Index{problem.order()} * matrices;
    T* const memory =
        workspace != nullptr ? workspace + team.league_rank() * vectors : team_scratch<T>(team);
    const MatrixAt<T, int> v = matrix_fastest
                                   ? MatrixAt<T, int>{memory + slot, matrices, 0}
                                   : MatrixAt<T, int>{memory + slot * problem.order(), 1, 0};
    for (Index first = Index{team.league_rank()} * matrices; first < problem.batch();
         first += Index{team.league_size()} * matrices) {
      const Index m = smaller(first + slot, problem.batch() - 1);
      const int size = first + slot == m ? problem.size_of(m) : 0;
      const int info = rotate(team, m, size, first_row, v, false);
      if (first + slot == m && first_row == 0) problem.info(m) = size == bad_size ? bad_size : info;
      rotate(team, m, info == 0 ? size : 0, first_row, v, true);
    }
  }

  /// Returns info.
  KOKKOS_FORCEINLINE_FUNCTION int rotate(const Team& team, Index m, int size, int first_row,
                                         const MatrixAt<T, int>& v, bool writes) const {
    const MatrixAt<T> l = matrix_at(problem.result, m);
    for (int i = first_row; i < size; i += sharers) v(i, 0) = problem.oriented(problem.b(m, i, 0));
    plain_barrier(team);
    int info = 0;
    const int n = problem.order();
    KARYON_NO_UNROLL
    for (int first = 0; first < n; first += block) {
      const int width = smaller(block, size - first);
      Rotation<T> rotations[block];
      T square[block][block];
      KARYON_UNROLL
      for (int k = 0; k < block * block; ++k) {
        if (k / block < width && k % block <= k / block)
          square[k / block][k % block] = l(first + k / block, first + k % block);
      }
      for (int i = first + 2 * block + first_row; i < size; i += sharers)
        prefetch_line(&l(i, first + 2 * block - 1));
      const auto turn_row = [&](int i, int end, T* entries) {
        T rest = v(i, 0);
        KARYON_UNROLL
        for (int k = 0; k < end; ++k)
          entries[k] = rotations[k].turn(entries[k], rest, problem.downdates());
        return rest;
      };
      KARYON_UNROLL
      for (int k = 0; k < block; ++k) {
        if (k >= width) break;
        const int j = first + k;
        rotations[k] = Rotation<T>::of(j, real_part(square[k][k]), turn_row(j, k, square[k]),
                                       problem.downdates(), problem.least_shares);
        square[k][k] = from_real<T>(rotations[k].diagonal);
        if (info == 0 && !Diagonal<RealOf<T>>::is_usable(rotations[k].diagonal)) info = j + 1;
      }

      for (int i = first + block + first_row; i < size; i += sharers) {
        T entries[block];
        KARYON_UNROLL
        for (int k = 0; k < block; ++k) entries[k] = l(i, first + k);
        v(i, 0) = turn_row(i, block, entries);
        KARYON_UNROLL
        for (int k = 0; k < block; ++k) {
          if (writes) l(i, first + k) = entries[k];
        }
      }
      plain_barrier(team);
      KARYON_UNROLL
      for (int k = 0; k < block * block; ++k) {
        if (writes && first_row == 0 && k / block < width && k % block <= k / block)
          l(first + k / block, first + k % block) = square[k / block][k % block];
      }
    }
    return info;
  }
};

}  // namespace

template <class T>
void rotate_columns(Executor exec, const Problem<T>& problem) {
  constexpr int largest_team = sizeof(T) > 8 ? 256 : 512;
  const DeviceLimits limits = device_limits(exec);
  const int n = problem.order();
  const bool matrix_fastest = interleaved(problem.a) && problem.batch() >= 32;
  // Every thread works out each rotation, so a long batch has few threads for a matrix.
  const int own_rows = problem.batch() * n < limits.resident_threads() ? 1
                       : matrix_fastest || n <= 8                      ? 8
                                                                       : 4;
  const int sharers = smaller<int>(std::bit_ceil<unsigned>(ceil_div(n, own_rows)),
                                   largest_team / (matrix_fastest ? 8 : 1));
  const int matrices = larger(128 / sharers, matrix_fastest ? 8 : 1);
  const std::size_t bytes = sizeof(T) * n * matrices;
  const bool in_scratch = bytes <= limits.team_scratch_bytes;
  const Index teams = smaller<Index>(ceil_div(problem.batch(), matrices),
                                     in_scratch ? 1 << 30 : limits.multiprocessors);
  const Workspace<T> workspace(exec, "karyon::cholesky::workspace",
                               in_scratch ? 0 : teams * n * matrices);
  for_each_team<largest_team, 1>(
      exec, "karyon::cholesky::rotate_columns", {teams, sharers * matrices, in_scratch ? bytes : 0},
      RotateColumns<T>{problem, sharers, matrices, matrix_fastest, workspace.data()});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, rotate_columns)

}  // namespace karyon::detail::cholesky_kernels
