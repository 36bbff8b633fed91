// Updates and downdates on a GPU. A few threads share the rows of each matrix, and go through its
// columns in step. The first pass only tries, so that a failure leaves the factor as it was.
#include <algorithm>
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
  using Rotations = Rotation<T>[block];

  struct Scratch {
    Rotations* rotations;
    T* vectors;
    int* infos;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, int matrices, int entries)
        : rotations(arena.take<Rotations>(matrices)),
          vectors(arena.take<T>(entries)),
          infos(arena.take<int>(matrices)) {}
  };

  /// One thread's part in one pass over a matrix.
  struct Share {
    MatrixAt<T> l;
    MatrixAt<T, int> v;
    Rotation<T>* rotations;
    int first_row;
    int size;
    bool writes;
  };

  Problem<T> problem;
  int sharers;   ///< the threads of one matrix
  int matrices;  ///< of one team
  bool matrix_fastest;
  T* workspace;  ///< for the teams' vectors, if scratch cannot hold them

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    const int n = problem.order();
    const int slot = matrix_fastest ? rank % matrices : rank / sharers;
    const int first_row = matrix_fastest ? rank / matrices : rank % sharers;
    const auto scratch =
        scratch_arrays<Scratch>(team, matrices, workspace != nullptr ? 0 : n * matrices);
    T* const vectors = workspace != nullptr ? workspace + Index{team.league_rank()} * n * matrices
                                            : scratch.vectors;
    const MatrixAt<T, int> v{vectors + slot * (matrix_fastest ? 1 : n),
                             matrix_fastest ? matrices : 1, 0};
    int& info = scratch.infos[slot];
    for (Index first = Index{team.league_rank()} * matrices; first < problem.batch();
         first += Index{team.league_size()} * matrices) {
      const Index m = smaller(first + slot, problem.batch() - 1);
      const int size = first + slot == m ? problem.size_of(m) : 0;
      if (first_row == 0) info = size == bad_size ? bad_size : 0;
      KARYON_NO_UNROLL
      for (int pass = 0; pass < 2; ++pass) {
        const Share own{matrix_at(problem.result, m),      v,
                        scratch.rotations[slot],           first_row,
                        pass == 0 || info == 0 ? size : 0, pass == 1};
        for (int i = first_row; i < own.size; i += sharers)
          v(i, 0) = problem.oriented(problem.b(m, i, 0));
        plain_barrier(team);
        KARYON_NO_UNROLL
        for (int j = 0; j < n; j += block) {
          if (first_row == 0) find_rotations(own, j, info);
          plain_barrier(team);
          turn_rows(own, j);
          plain_barrier(team);
        }
      }
      if (first + slot == m && first_row == 0) problem.info(m) = info;
    }
  }

  /// Turns the square on the diagonal that begins at `first`.
  KOKKOS_FORCEINLINE_FUNCTION void find_rotations(const Share& own, int first, int& info) const {
    const int width = own.size - first;
    T square[block][block];
    KARYON_UNROLL
    for (int k = 0; k < block * block; ++k) {
      if (k / block < width && k % block <= k / block)
        square[k / block][k % block] = own.l(first + k / block, first + k % block);
    }
    KARYON_UNROLL
    for (int i = 0; i < block; ++i) {
      if (i >= width) break;
      T rest = own.v(first + i, 0);
      KARYON_UNROLL
      for (int k = 0; k < i; ++k)
        square[i][k] = own.rotations[k].turn(square[i][k], rest, problem.downdates());
      const auto rotation = Rotation<T>::of(first + i, real_part(square[i][i]), rest,
                                            problem.downdates(), problem.least_shares);
      own.rotations[i] = rotation;
      square[i][i] = from_real<T>(rotation.diagonal);
      if (!Diagonal<RealOf<T>>::is_usable(rotation.diagonal) && info == 0) info = first + i + 1;
      KARYON_UNROLL
      for (int k = 0; k <= i; ++k) {
        if (own.writes) own.l(first + i, first + k) = square[i][k];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void turn_rows(const Share& own, int first) const {
    KARYON_NO_UNROLL
    for (int i = first + block + own.first_row; i < own.size; i += sharers) {
      const MatrixAt<T> row = own.l.from(i, first);
      prefetch_line(&row(0, smaller(2 * block - 1, i - first)));
      T entries[block];
      KARYON_UNROLL
      for (int k = 0; k < block; ++k) entries[k] = row(0, k);
      T rest = own.v(i, 0);
      KARYON_UNROLL
      for (int k = 0; k < block; ++k) {
        const T turned = own.rotations[k].turn(entries[k], rest, problem.downdates());
        if (own.writes) row(0, k) = turned;
      }
      own.v(i, 0) = rest;
    }
  }
};

}  // namespace

template <class T>
void rotate_columns(Executor exec, const Problem<T>& problem) {
  using Functor = RotateColumns<T>;
  constexpr int largest_team = 512;
  const DeviceLimits limits = device_limits(exec);
  const int n = problem.order();
  const bool matrix_fastest =
      interleaved(problem.a) && problem.batch() >= 4 * limits.multiprocessors;
  const int fewest_matrices = matrix_fastest ? 4 : 1;
  // The others wait while one thread finds the rotations, so a long batch has few threads for a
  // matrix.
  const auto own_rows =
      static_cast<int>(std::clamp<Index>(problem.batch() * n / limits.resident_threads(512), 1, 8));
  const int sharers =
      smaller<int>(std::bit_ceil<unsigned>(ceil_div(n, own_rows)), largest_team / fewest_matrices);
  const int matrices = larger(64 / sharers, fewest_matrices);
  const bool in_scratch =
      scratch_bytes<typename Functor::Scratch>(matrices, n * matrices) <= limits.team_scratch_bytes;
  const Index teams = smaller<Index>(ceil_div(problem.batch(), matrices),
                                     in_scratch ? 1 << 30 : limits.multiprocessors);
  const Workspace<T> workspace(exec, "karyon::cholesky::workspace",
                               in_scratch ? 0 : teams * n * matrices);
  for_each_team<largest_team, sizeof(T) <= 8 ? 2 : 1>(
      exec, "karyon::cholesky::rotate_columns",
      {teams, sharers * matrices,
       scratch_bytes<typename Functor::Scratch>(matrices, in_scratch ? n * matrices : 0)},
      Functor{problem, sharers, matrices, matrix_fastest, workspace.data()});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, rotate_columns)

}  // namespace karyon::detail::cholesky_kernels
