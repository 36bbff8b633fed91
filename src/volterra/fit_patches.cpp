#include "volterra/fit_patches.hpp"

#include <algorithm>

#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// With more terms in one sum, its rounding could hide that a problem is singular.
constexpr int max_summed_terms = 4096;

Patches cut(const FitLayout& layout, int leaders, int columns) {
  const auto run_count = static_cast<int>(layout.runs.size());
  const auto column_count = static_cast<int>(layout.columns.size());
  Patches patches{leaders, columns};
  for (int first = 0; first < column_count; first += columns) {
    const int last = smaller(first + columns, column_count) - 1;
    patches.rows = larger(patches.rows, layout.columns[last].run - layout.columns[first].run + 1);
  }
  patches.rows = smaller(patches.rows + leaders, run_count);
  patches.down = leaders == 0 ? 1 : ceil_div(run_count, leaders);
  patches.across = ceil_div(column_count, columns);
  return patches;
}

template <class W>
Patches for_host(const FitLayout& layout, Leaders leaders, Index outputs) {
  constexpr int max_rows = is_complex<W> ? 72 : 144;  // they stay in the second-level cache
  const int own = leaders == Leaders::all ? max_rows / 3 : 0;
  Patches patches = cut(layout, own, 16 * 24);
  while (patches.rows > max_rows) patches = cut(layout, own, patches.columns / 2);
  // A thread takes the residual of its part through all patches.
  const int wanted =
      leaders == Leaders::all ? ceil_div(2 * max_summed_parts, patches.count()) : max_summed_parts;
  patches.parts = static_cast<int>(
      std::min<Index>({wanted, max_summed_parts, ceil_div(outputs, 2 * host_fit_block)}));
  patches.chunk_length = Index{patches.parts} * (max_summed_terms / 16) * host_fit_block;
  return patches;
}

/// With as many times as fit in `cells` of scratch, which may be none.
template <class W>
Patches tiled(const FitLayout& layout, Leaders leaders, PatchTiles tiles, int cells) {
  using Tile = ThreadTile<W>;
  constexpr int max_times = 2048;
  Patches patches = cut(layout, leaders == Leaders::all ? tiles.down * Tile::leaders : 0,
                        tiles.across * tiles.columns);
  // The residual has a row, and so has each tile's share of it.
  tiles.rows = patches.rows + (leaders == Leaders::all ? 0 : 1 + tiles.across);
  const int room =
      smaller(cells / tiles.rows - layout.longest_shift - Tile::leaders, max_times) / Tile::times;
  tiles.threads = smaller(fit_team_size / tiles.count(), room) / Tile::leaders * Tile::leaders;
  if (tiles.threads <= 0) return patches;
  tiles.times = room / tiles.threads * tiles.threads * Tile::times;
  // The leaders of the next tile then go on through the banks where these threads end.
  tiles.pitch = tiles.times + layout.longest_shift;
  while ((tiles.pitch - Tile::times * tiles.threads / Tile::leaders) % Tile::leaders != 0)
    ++tiles.pitch;
  patches.tiles = tiles;
  return patches;
}

/// Of one output, roughly in products. Every team works out the whole residual for itself.
template <class W>
double cost_of(const Patches& patches) {
  constexpr int row_cost = 8;
  constexpr int warps = fit_team_size / 32;
  constexpr int span = 32 * ThreadTile<W>::times;
  const PatchTiles& tiles = patches.tiles;
  if (tiles.times == 0) return HUGE_VAL;
  const int spans = round_up(patches.rows * ceil_div(tiles.pitch, span), warps) + warps;
  const double staging = 1.0 * row_cost * spans * span / tiles.times;
  const double columns = 1.0 * tiles.columns * fit_team_size / tiles.threads;
  if (patches.leaders > 0) return patches.count() * (staging + ThreadTile<W>::leaders * columns);
  const double each = patches.across * (staging + 2 * columns + 4 * tiles.across) + 2 * columns;
  return patches.count() * each + (patches.across - 1) * staging;
}

template <class W>
Patches for_gpu(const DeviceLimits& limits, const FitLayout& layout, Leaders leaders,
                Index outputs) {
  using Tile = ThreadTile<W>;
  constexpr int max_tiles = fit_team_size / Tile::leaders;
  constexpr std::size_t for_kokkos = 3 << 10;
  const std::size_t bytes =
      smaller(limits.team_scratch_bytes,
              limits.multiprocessor_scratch_bytes / resident_fit_teams - for_kokkos);
  const bool all = leaders == Leaders::all;
  const int max_down = all ? ceil_div(static_cast<int>(layout.runs.size()), Tile::leaders) : 1;
  const int widest = all ? Tile::sums / Tile::leaders : Tile::sums;
  Patches best{};
  for (int width = all ? widest : 4; width <= widest; width += 4) {
    const int max_across = ceil_div(layout.unknowns() + 1, width);
    for (int down = 1; down <= smaller(max_down, max_tiles); ++down) {
      for (int across = 1; across <= smaller(max_across, max_tiles / down); ++across) {
        const Patches own =
            tiled<W>(layout, leaders, {down, across, width}, static_cast<int>(bytes / sizeof(W)));
        if (cost_of<W>(own) < cost_of<W>(best)) best = own;
      }
    }
  }
  // One round of teams, or else so many that the last matters little.
  const int teams = limits.resident_teams(fit_team_size, resident_fit_teams);
  const int wanted = larger((best.count() > teams / 32 ? 4 : 1) * teams / best.count(), 1);
  best.parts = static_cast<int>(smaller<Index>(wanted, ceil_div(outputs, best.tiles.times)));
  best.chunk_length = Index{best.parts} * best.tiles.threads * max_summed_terms;
  return best;
}

}  // namespace

template <class W>
Patches choose_patches(const Machine& machine, const FitLayout& layout, Leaders leaders,
                       Index outputs) {
  return machine.gpu ? for_gpu<W>(*machine.gpu, layout, leaders, outputs)
                     : for_host<W>(layout, leaders, outputs);
}

KARYON_INSTANTIATE(KARYON_DOUBLES, choose_patches)

}  // namespace karyon::detail::volterra_kernels
