// Small matrices on a GPU: each thread holds one in its registers.
#include <algorithm>

#include "cholesky/device/results.hpp"
#include "cholesky/device/staging.hpp"
#include "cholesky/kernels.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

constexpr int round_size = 32;
constexpr int max_team_rounds = 4;  // that a team works on at once
constexpr int max_team_size = max_team_rounds * round_size;
constexpr int line_bytes = 128;

/// How a launch divides the batch. A round is a matrix for each of `round_size` threads.
template <class T>
struct RegisterTiles {
  Problem<T> problem;
  Staging<T> staging;
  /// The threads that share out a matrix's columns. Each factors it, which takes less time than one
  /// thread would lose on columns that lie side by side in memory.
  int solvers;
  SmallDivisor by_solvers;
  Tiling tiling;
  LaunchShape launch_shape;

  RegisterTiles(const DeviceLimits& limits, const Problem<T>& given)
      : problem(given),
        staging(given, !interleaved(given.a),
                given.gives_matrices() && (!interleaved(given.result) || stages_streams(given))),
        solvers(solver_count(given)),
        by_solvers(solvers),
        tiling(given, rounds(limits) * round_size, Tiling::Order::in_turn) {
    const bool has_movers = spread_rounds(limits) == 0 && staging.bytes_per_matrix() > 0;
    const int threads = has_movers ? max_team_size : tiling.tile_size() * solvers;
    launch_shape = {tiling.teams(), round_up(smaller(threads, max_team_size), limits.lanes),
                    tiling.tile_size() * staging.bytes_per_matrix() + line_bytes};
  }

 private:
  /// A small batch is spread over the whole GPU, in teams whose other warps only move entries.
  [[nodiscard]] Index spread_rounds(const DeviceLimits& limits) const {
    return problem.batch() / limits.resident_threads(512);
  }

  [[nodiscard]] int rounds(const DeviceLimits& limits) const {
    const auto most = static_cast<int>(std::clamp<Index>(spread_rounds(limits), 1, best_rounds()));
    return most > max_team_rounds ? most - most % max_team_rounds : most;
  }

  /// Enough to pay for the team's start, and few enough to leave scratch for many teams.
  [[nodiscard]] int best_rounds() const {
    if (stages_streams(problem)) return smaller(most_rounds(problem), 16);
    const int round_bytes = round_size * problem.a.entries() * static_cast<int>(sizeof(T));
    const int rounds = (8 << 10) / round_bytes;
    return staging.bytes_per_matrix() > 0 ? std::clamp(rounds, 1, 2 * max_team_rounds)
                                          : larger(rounds, max_team_rounds);
  }

  static int most_rounds(const Problem<T>& problem) {
    return static_cast<int>((32 << 10) / (round_size * (problem.a.entries() + 1) * sizeof(T)));
  }

  /// SOA needs staging only where streams start within a sector, and gains only with a long tile.
  static bool stages_streams(const Problem<T>& problem) {
    return problem.gives_matrices() && interleaved(problem.a) && interleaved(problem.result) &&
           problem.result.stride[0] == 1 && problem.order() > 1 && !on_sectors(problem.result, 0) &&
           most_rounds(problem) >= max_team_rounds;
  }

  static int solver_count(const Problem<T>& problem) {
    const bool side_by_side = problem.columns() > 1 && problem.b.stride[2] < problem.b.stride[0];
    return side_by_side ? static_cast<int>(smaller<Index>(problem.columns(), round_size)) : 1;
  }
};

template <class T, int N, bool Plain>
struct InRegisters {
  static constexpr int storage_size = N * (N + 3) / 2;
  /// As many as leave each thread registers for the factor, a column, and its addresses.
  static constexpr int resident_teams =
      smaller<int>(512 / ((storage_size + N) * sizeof(T) / 4 + 28), 12);

  RegisterTiles<T> tiles;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Problem<T>& problem = tiles.problem;
    const StagedTile<T> tile{tiles.tiling.tile(team.league_rank()),
                             team_scratch<T, line_bytes>(team)};
    tiles.staging.template fetch<N * N * sizeof(T) < 256>(team, seen_as<Plain>(problem.a), tile);
    const int tasks = tile.count * tiles.solvers;
    const int step = team.team_size();
    KARYON_NO_UNROLL
    for (int task = team.team_rank(); task < tasks; task += step) {
      const int m = tiles.by_solvers.quotient(task);
      const int solver = task - m * tiles.solvers;
      const int size = Plain ? N : problem.size_of(tile.first + m);
      T storage[storage_size];
      const Factorization<T> l(storage, N);
      if (!Plain && problem.ragged()) {
        const auto a = matrix_anew(seen_as<Plain>(problem.a), tile.first + m);
        l.read([&](int i, int j) { return i < size ? a(i, j) : from_real<T>(i == j ? 1 : 0); });
      } else {
        tiles.staging.with_input(seen_as<Plain>(problem.a), tile, m,
                                 [&](const auto& a) { l.read(a); });
      }
      l.factor(problem.factored, problem.least_shares);
      const RealOf<T> info = l.info();
      if (solver == 0)
        problem.info(tile.first + m) = size == bad_size ? bad_size : static_cast<int>(info);
      if (problem.gives_matrices()) {
        write_matrix(tile, m, size, l, l.taint(info));
      } else if (size != bad_size) {
        T column[N];
        write_columns(problem, tile.first + m, size, l, l.taint(info), column,
                      {solver, tiles.solvers});
      }
    }
    tiles.staging.deliver(team, seen_as<Plain>(problem.result), tile);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_matrix(const StagedTile<T>& tile, int m, int size,
                                                const Factorization<T>& l, RealOf<T> taint) const {
    const Problem<T>& problem = tiles.problem;
    if (problem.inverts()) l.invert();
    tiles.staging.with_result(seen_as<Plain>(problem.result), tile, m, [&](const auto& result) {
      const int upper_size = !Plain && problem.result.packed ? 0 : size;
      l.write(problem.inverts(), taint, [&](int i, int j, const T& entry) {
        if (j <= i ? i < size : j < upper_size) result(i, j) = entry;
      });
    });
  }
};

}  // namespace

template <class T>
void run_in_registers(Executor exec, const Problem<T>& problem) {
  const RegisterTiles<T> tiles(device_limits(exec), problem);
  with_constant<1, max_unrolled_order<T>>(problem.order(), [&](auto n) {
    with_constant<0, 1>(problem.plain(), [&](auto plain) {
      using Functor = InRegisters<T, decltype(n)::value, plain == 1>;
      for_each_team<max_team_size, Functor::resident_teams>(exec, "karyon::cholesky::in_registers",
                                                            tiles.launch_shape, Functor{tiles});
    });
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, run_in_registers)

}  // namespace karyon::detail::cholesky_kernels
