// The products of a fit on a GPU. The parts take the times by turns, a staging at once.
#include "volterra/device/fit_rows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T, bool OfResidual>
struct MultiplyPatches {
  using W = Wide<T>;
  using Tile = ThreadTile<W>;
  static constexpr int leaders = OfResidual ? 1 : Tile::leaders;
  static constexpr int columns = Tile::sums / leaders;
  /// The threads of a tile add up so many of their sums at once.
  static constexpr int batch = Tile::sums / 4;
  using Lines = W[batch][fit_team_size + 1];

  Chunk<T> chunk;
  Patches patches;
  const W* weights;
  Products<W> products;

  /// A thread's times in a staging.
  struct Times {
    int first;
    int step;
    int end;
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const PatchTiles& tiles = patches.tiles;
    int part = team.league_rank();
    const int number = pop_digit(part, patches.count());
    const Patch patch = patches.at(chunk, number);
    if (!OfResidual && chunk.mirrors(patch.leaders, patch.columns)) return;
    int across = team.team_rank();
    const Times times{pop_digit(across, tiles.threads) * Tile::times, tiles.threads * Tile::times,
                      tiles.times};
    const int first_leader = patch.leaders.begin + pop_digit(across, tiles.down) * leaders;

    const StagedRows<T> rows(chunk, tiles, team_scratch<W>(team));
    const auto own = rows.columns(patch, across);
    const W* left[leaders];  // a tile past the end repeats the last
    KARYON_UNROLL
    for (int i = 0; i < leaders; ++i)
      left[i] =
          rows.row(OfResidual ? patches.rows
                              : patch.slot_of(smaller(first_leader + i, patch.leaders.end - 1)));

    W sums[Tile::sums] = {};
    const int end = OfResidual ? chunk.length : chunk.core_length();
    const int step = patches.parts * tiles.times;
    KARYON_NO_UNROLL
    for (int first = part * tiles.times; first < end; first += step) {
      prefetch(team, chunk.first + first + step);
      if constexpr (OfResidual) {
        stage_residual(team, rows, number, across, times, first);
      } else {
        rows.stage(team, patch, first, end);
      }
      if (own.count == 0) continue;
      KARYON_NO_UNROLL
      for (int time = times.first; time < times.end; time += times.step) {
        W a[Tile::times * leaders];
        KARYON_UNROLL
        for (int k = 0; k < Tile::times * leaders; ++k)
          a[k] = read_cell(left[k % leaders] + time + k / leaders);
        rows.template for_each<columns>(own, time, [&](int j, const W* b) {
          KARYON_UNROLL
          for (int k = 0; k < Tile::times * leaders; ++k) {
            W& sum = sums[j * leaders + k % leaders];
            sum = add_conjugate_product(sum, a[k], b[k / leaders]);
          }
        });
      }
    }
    write_totals(team, patch, part, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Team& team, Index first) const {
    constexpr int apart = 64 / sizeof(T);
    const int count = patches.tiles.times;
    if (!chunk.record.x.holds(first, count)) return;
    KARYON_NO_UNROLL
    for (int time = team.team_rank() * apart; time < count; time += fit_team_size * apart) {
      prefetch_line(&chunk.record.x.x(0, first + time));
      prefetch_line(&chunk.record.y.x(0, first + time));
    }
  }

  /// Sums the residual patch by patch, and ends with the rows of the team's own. All teams must
  /// round it alike, since the solve magnifies a difference between columns by the condition
  /// number.
  KOKKOS_FORCEINLINE_FUNCTION void stage_residual(const Team& team, const StagedRows<T>& rows,
                                                  int own, int across, Times times,
                                                  int first) const {
    W* const residual = rows.row(patches.rows);
    const int last = patches.across - 1;
    for (int turn = 0; turn <= (own == last ? last : last + 1); ++turn) {
      const Patch patch = patches.at(chunk, turn > last ? own : turn);
      rows.stage(team, patch, first, chunk.length);
      if (turn > last) return;
      const auto some = rows.columns(patch, across);
      if (some.count > 0) write_share(rows, some, times, rows.row(patches.rows + 1 + across));
      plain_barrier(team);
      const int shares = ceil_div(patch.columns.size(), patches.tiles.columns);
      const bool replaces_y = turn == last && own == last;
      for (int time = team.team_rank(); time < times.end; time += fit_team_size) {
        W total = {};
        for (int k = turn == 0 ? 1 : 0; k <= shares; ++k)
          total = total + read_cell(residual + k * patches.tiles.pitch + time);
        if (first + time >= chunk.length) total = {};
        write_cell(residual + time, total);
        if (replaces_y) write_cell(rows.row(patch.runs.size() - 1) + time, total);
      }
    }
    plain_barrier(team);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_share(const StagedRows<T>& rows,
                                               const typename StagedRows<T>::Columns& some,
                                               Times times, W* share) const {
    KARYON_NO_UNROLL
    for (int time = times.first; time < times.end; time += times.step) {
      W sums[Tile::times] = {};
      rows.template for_each<columns>(some, time, [&](int j, const W* b) {
        W weight = {};
        if (j < some.count) weight = read_cell(weights + some.first + j);
        KARYON_UNROLL
        for (int k = 0; k < Tile::times; ++k) sums[k] = add_product(sums[k], weight, b[k]);
      });
      KARYON_UNROLL
      for (int k = 0; k < Tile::times; ++k) write_cell(share + time + k, sums[k]);
    }
  }

  /// Adds up the threads of each tile.
  KOKKOS_FORCEINLINE_FUNCTION void write_totals(const Team& team, const Patch& patch, int part,
                                                const W (&sums)[Tile::sums]) const {
    const PatchTiles& tiles = patches.tiles;
    Lines& lines = *team_scratch<Lines>(team);
    KARYON_UNROLL
    for (int first = 0; first < Tile::sums; first += batch) {
      plain_barrier(team);
      KARYON_UNROLL
      for (int k = 0; k < batch; ++k) lines[k][team.team_rank()] = sums[first + k];
      plain_barrier(team);
      for (int item = team.team_rank(); item < tiles.count() * batch; item += fit_team_size) {
        int across = item / batch;
        int j = first + item % batch;
        const W* const line = lines[item % batch] + across * tiles.threads;
        const int leader =
            patch.leaders.begin + pop_digit(across, tiles.down) * leaders + pop_digit(j, leaders);
        const int column = patch.columns.begin + across * tiles.columns + j;
        if (leader >= products.extent[1] || j >= tiles.columns || column >= patch.columns.end)
          continue;
        W total = {};
        for (int thread = 0; thread < tiles.threads; ++thread) total = total + line[thread];
        products(part, leader, column) = total;
      }
    }
  }
};

/// Each of the first parts takes up those that lie a multiple of their number behind it.
template <class W>
struct FoldParts {
  Products<W> products;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const Index end = products.size();
    const Index step = max_summed_parts * products.stride[0];
    W total = {};
    KARYON_UNROLL_BY(16)
    for (Index other = place; other < end; other += step) total = total + products.data[other];
    products.data[place] = total;
  }
};

}  // namespace

template <class T>
void multiply_on_device(Executor exec, const Chunk<T>& chunk, const Patches& patches,
                        const Wide<T>* weights, const Products<Wide<T>>& products) {
  const auto launch = [&]<class Functor>(const char* label, const Functor& kernel) {
    const std::size_t bytes = larger(sizeof(Wide<T>) * patches.tiles.rows * patches.tiles.pitch,
                                     sizeof(typename Functor::Lines));
    for_each_team<fit_team_size, resident_fit_teams>(
        exec, label, {Index{patches.count()} * patches.parts, fit_team_size, bytes}, kernel);
  };
  if (weights == nullptr) {
    launch("karyon::volterra::multiply_leaders",
           MultiplyPatches<T, false>{chunk, patches, weights, products});
  } else {
    launch("karyon::volterra::multiply_residual",
           MultiplyPatches<T, true>{chunk, patches, weights, products});
  }
  if (patches.parts > max_summed_parts)
    for_each_device_index(exec, "karyon::volterra::fold_parts",
                          max_summed_parts * products.stride[0], FoldParts<Wide<T>>{products});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, multiply_on_device)

}  // namespace karyon::detail::volterra_kernels
