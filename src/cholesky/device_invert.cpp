// The GPU inverse of small matrices: each thread holds one in registers.
#include "cholesky/algorithms.hpp"
#include "cholesky/invert.hpp"
#include "support/teams.hpp"

namespace karyon::detail::cholesky_kernels {
namespace {

/// Whether neighbouring threads find their matrices' entries side by side, as in SOA.
template <class T>
bool interleaved(const Strided<T, 3>& view) {
  return view.extent[1] == 1 || view.stride[0] < smaller(view.stride[1], view.stride[2]);
}

/// Where matrices are not interleaved, the team moves them through scratch, so that neighbouring
/// threads still touch neighbouring addresses.
template <class T, int N>
struct InvertInRegisters {
  // Small teams, so that some load while others compute; the largest triangles fill scratch at 64.
  static constexpr int team_size = N * sizeof(T) <= 32 ? 128 : 64;
  static constexpr int entry_count = triangle_size(N);
  static constexpr int slot_size = entry_count | 1;  // odd, against bank conflicts
  static constexpr std::size_t scratch_bytes = sizeof(T) * team_size * slot_size;
  static_assert(scratch_bytes <= max_scratch_bytes);

  Inversion<T> problem;
  bool stage_input;
  bool stage_output;

  /// Calls `move(slot entry, entry of view)` for this thread's part of the team's matrices. The
  /// team takes 16 matrices at a sweep, so a thread works out each of its places once for all
  /// sweeps.
  template <bool LowerOnly, class Entry, class Move>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_entry(const Strided<Entry, 3>& view, Index first,
                                                         int count, int rank, T* slots,
                                                         const Move& move) {
    constexpr int sweep = 16;
    KARYON_NO_UNROLL
    for (unsigned place = rank; place < sweep * N * N; place += team_size) {
      unsigned rest = place;
      const auto j = static_cast<int>(pop_digit(rest, N));
      const auto i = static_cast<int>(pop_digit(rest, N));
      const auto matrix = static_cast<int>(rest);
      if ((LowerOnly && j > i) || matrix >= count) continue;
      Entry* const entry = &view(first + matrix, i, j);
      T* const slot = slots + matrix * slot_size + packed(i, j);
      KARYON_UNROLL
      for (int ahead = 0; ahead < team_size; ahead += sweep) {
        if (matrix + ahead < count) move(slot[ahead * slot_size], entry[ahead * view.stride[0]]);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    const Index first = Index{team.league_rank()} * team_size;
    const int count = static_cast<int>(smaller<Index>(problem.batch() - first, team_size));
    T* const slots = team_scratch<T>(team);

    if (stage_input) {
      for_each_entry<true>(problem.a, first, count, rank, slots,
                           [](T& slot, const T& entry) { copy_to_scratch(&slot, &entry); });
      await_scratch_copies(team);
    }
    if (rank < count) invert(first + rank, slots + rank * slot_size);
    if (stage_output) {
      team.team_barrier();
      for_each_entry<false>(problem.inverse, first, count, rank, slots,
                            [](const T& slot, T& entry) { entry = slot; });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void invert(Index b, T* slot) const {
    T entries[entry_count];
    if (stage_input) {
      KARYON_UNROLL
      for (int k = 0; k < entry_count; ++k) entries[k] = slot[k];
    } else {
      KARYON_UNROLL
      for (int i = 0; i < N; ++i) {
        KARYON_UNROLL
        for (int j = 0; j <= i; ++j) entries[packed(i, j)] = problem.a(b, i, j);
      }
    }
    problem.info(b) = static_cast<int>(invert_lower<T>(Triangle<T>{entries}, N));
    if (stage_output) {
      KARYON_UNROLL
      for (int k = 0; k < entry_count; ++k) slot[k] = entries[k];
    } else {
      KARYON_UNROLL
      for (int i = 0; i < N; ++i) {
        KARYON_UNROLL
        for (int j = 0; j < N; ++j) problem.inverse(b, i, j) = entries[packed(i, j)];
      }
    }
  }
};

}  // namespace

template <class T>
void invert_in_registers(Executor exec, const Inversion<T>& problem) {
  with_constant<1, max_unrolled_order>(problem.order(), [&](auto n) {
    using Kernel = InvertInRegisters<T, n>;
    const Kernel kernel{problem, !interleaved(problem.a), !interleaved(problem.inverse)};
    const League league{ceil_div(problem.batch(), Kernel::team_size), Kernel::team_size,
                        kernel.stage_input || kernel.stage_output ? Kernel::scratch_bytes : 0};
    for_each_team<Kernel::team_size, 6>(exec, "karyon::cholesky::invert_in_registers", league,
                                        kernel);
  });
}

template void invert_in_registers(Executor, const Inversion<float>&);
template void invert_in_registers(Executor, const Inversion<double>&);

}  // namespace karyon::detail::cholesky_kernels
