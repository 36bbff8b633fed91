// Updates and downdates on a GPU. The first pass finds the rotations and writes nothing, so that a
// failure leaves the factor as it was. Then each row is turned on its own.
#include "cholesky/device/bands.hpp"
#include "cholesky/kernels.hpp"
#include "core/workspace.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

template <class T>
struct RotateInBands {
  using Place = BandPlace<Rotation<T>>;

  struct Scratch {
    Rotation<T>* rotations;
    int* first_bad;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, int slots, int rows)
        : rotations(arena.take<Rotation<T>>(rows)), first_bad(arena.take<int>(slots)) {}
  };

  Problem<T> problem;
  Bands bands;
  Rotation<T>* workspace;  ///< for the teams' rotations, if scratch cannot hold them

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto scratch =
        scratch_arrays<Scratch>(team, bands.slots(), workspace != nullptr ? 0 : bands.team_rows());
    bands.for_each_task(
        team,
        workspace != nullptr ? workspace + Index{team.league_rank()} * bands.team_rows()
                             : scratch.rotations,
        [&](Index m) { return problem.size_of(m); },
        [&](Index m, int slot, const Place& at) {
          int& first_bad = scratch.first_bad[slot];
          if (at.own == 0) first_bad = at.size;
          plain_barrier(team);
          if (at.own == 0 && m < problem.batch())
            problem.info(m) = at.size == bad_size ? bad_size : 0;
          find_rotations(team, at, m, first_bad);
          if (first_bad < at.size) {
            if (at.own == 0) problem.info(m) = first_bad + 1;
            return;
          }
          KARYON_NO_UNROLL
          for (int i = at.own; i < at.size; i += at.height) turn_row(at, m, i);
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_rotations(const Team& team, const Place& at, Index m,
                                                  int& first_bad) const {
    const bool downdate = problem.downdates();
    at.template pass<T>(
        team, [&](int i) { return along_row(matrix_at(problem.a, m), i); },
        [&](int i) { return problem.oriented(problem.b(m, i, 0)); },
        [&](T& v, const T& entry, int j) { at.found(j).turn(entry, v, downdate); },
        [&](const T& v, const T& diagonal, int i) {
          const auto rotation =
              Rotation<T>::of(i, real_part(diagonal), v, downdate, problem.least_shares);
          at.found(i) = rotation;
          if (!Diagonal<RealOf<T>>::is_usable(rotation.diagonal)) first_bad = smaller(first_bad, i);
        });
  }

  /// An entry on its own, which may be aligned for no more than its parts.
  struct Single {
    static constexpr int count = 1;
    T value[1];
  };

  /// Turns runs of entries from `done` on, as far as they lie before `end`.
  template <class Piece, int Pieces>
  KOKKOS_FORCEINLINE_FUNCTION void turn_runs(const Place& at, const MatrixAt<T>& row, T& v,
                                             int& done, int end) const {
    constexpr int run = Pieces * Piece::count;
    KARYON_NO_UNROLL
    for (; done + run <= end; done += run) {
      const auto stored = [&](int k) {
        return reinterpret_cast<Piece*>(&row(0, done + k * Piece::count));
      };
      Piece pieces[Pieces];
      KARYON_UNROLL
      for (int k = 0; k < Pieces; ++k) pieces[k] = *stored(k);
      KARYON_UNROLL
      for (int k = 0; k < run; ++k) {
        T& entry = pieces[k / Piece::count].value[k % Piece::count];
        entry = at.found(done + k).turn(entry, v, problem.downdates());
      }
      KARYON_UNROLL
      for (int k = 0; k < Pieces; ++k) *stored(k) = pieces[k];
    }
  }

  /// Neighbouring threads reach different cache lines, so each moves whole packets where it can.
  KOKKOS_FORCEINLINE_FUNCTION void turn_row(const Place& at, Index m, int i) const {
    const MatrixAt<T> row = matrix_at(problem.result, m).from(i, 0);
    T v = problem.oriented(problem.b(m, i, 0));
    int done = 0;
    const auto to_packet = -reinterpret_cast<std::uintptr_t>(row.data) % packet_bytes;
    if (row.column_stride == 1 && to_packet % sizeof(T) == 0) {
      turn_runs<Single, 1>(at, row, v, done, smaller<int>(to_packet / sizeof(T), i));
      turn_runs<Packet<T>, 4>(at, row, v, done, i);
    }
    turn_runs<Single, 4>(at, row, v, done, i);
    turn_runs<Single, 1>(at, row, v, done, i);
    row(0, i) = from_real<T>(at.found(i).diagonal);
  }
};

}  // namespace

template <class T>
void rotate_in_bands(Executor exec, const Problem<T>& problem) {
  using Scratch = typename RotateInBands<T>::Scratch;
  const DeviceLimits limits = device_limits(exec);
  const Bands bands(limits, problem.order(), problem.batch(), interleaved(problem.a), 256);
  const bool in_scratch =
      scratch_bytes<Scratch>(bands.slots(), bands.team_rows()) <= limits.team_scratch_bytes;
  const Index teams =
      in_scratch ? bands.teams() : smaller<Index>(bands.teams(), limits.multiprocessors);
  const Workspace<Rotation<T>> workspace(exec, "karyon::cholesky::workspace",
                                         in_scratch ? 0 : teams * bands.team_rows());
  for_each_team<Bands::largest_team, 1>(
      exec, "karyon::cholesky::rotate_in_bands",
      {teams, bands.team_size(),
       scratch_bytes<Scratch>(bands.slots(), in_scratch ? bands.team_rows() : 0)},
      RotateInBands<T>{problem, bands, workspace.data()});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, rotate_in_bands)

}  // namespace karyon::detail::cholesky_kernels
