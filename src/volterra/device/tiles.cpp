// The filter on a GPU that has a matrix instruction. The inner sums of a block are a product of two
// matrices: samples, as outputs by lags i, times coefficients, as lags i by columns (j, l).
#include "backend/matrix_instruction.hpp"
#include "volterra/device/segments.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

constexpr int owners = Packing::tile_owners;

/// The share of one of the four threads that own the columns of the same consecutive outputs.
class TileSum {
 public:
  static constexpr int outputs = 4;

  double y[outputs] = {};

  KOKKOS_FORCEINLINE_FUNCTION TileSum(const double* newest, int lane)
      : newest_(newest), lane_(lane) {}

  template <int Tiles = Packing::max_tiles_across>
  KOKKOS_FORCEINLINE_FUNCTION void add(const TermLayout& term, const Block& block,
                                       const double* h) {
    if constexpr (Tiles > 1) {
      if (term.tiles_across(block) < Tiles) return add<Tiles - 1>(term, block, h);
    }
    double sums[outputs][2 * Tiles] = {};
    constexpr int depth = Packing::tile_depth;
    int i = block.inner.begin;
    // Padding meets the last sample of the block again, and so no NaN from outside it.
    const auto x_i = [&](int n, int k) { return x(n, smaller(i + k, block.inner.end - 1)); };
    KARYON_NO_UNROLL
    for (; i + depth < block.inner.end; i += 2 * depth, h += 2 * Tiles * Packing::tile_size)
      add_matrix_product<2 * depth>(sums, lane_, x_i, h);
    if (i < block.inner.end) add_matrix_product<depth>(sums, lane_, x_i, h);
    if (term.order == 1) {
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) y[n] += sums[n][0];
      return;
    }

    const int owner = lane_ % owners;
    const int first_l = term.first_l(block, owner);
    double x_l[outputs - 1 + 2 * Tiles];  // from the newest on
    KARYON_UNROLL
    for (int k = 0; k < outputs - 1 + 2 * Tiles; ++k)
      x_l[k] = x(0, smaller(first_l + k - (outputs - 1), block.outer.end - 1));
    double middle[outputs] = {};
    KARYON_UNROLL
    for (int column = 0; column < 2 * Tiles; ++column) {
      KARYON_UNROLL
      for (int n = 0; n < outputs; ++n) {
        if (first_l + column < block.outer.end)
          middle[n] += sums[n][column] * x_l[outputs - 1 - n + column];
      }
    }
    const int j = smaller(block.middle.begin + owner, block.middle.end - 1);
    KARYON_UNROLL
    for (int n = 0; n < outputs; ++n) y[n] += middle[n] * (term.order == 3 ? x(n, j) : 1);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double x(int n, int lag) const {
    return newest_[n - lag];
  }

  const double* newest_;
  int lane_;
};

struct FilterTiles {
  Packed<double> series;
  TeamSegments<double, 1> segments;

  struct Scratch {
    double* shares;  ///< of each output, from each of its owners
    double* window;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, const FilterTiles& kernel)
        : shares(arena.take<double>(owners * kernel.segments.length())),
          window(arena.take<double>(kernel.segments.window_size())) {}
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamSegment segment(team, segments);
    const int length = segments.length();
    const auto scratch = scratch_arrays<Scratch>(team, *this);
    segment.start_staging(scratch.window, {0, series.span});
    const double constant = segment.part == 0 ? series.constant(segment.channel) : 0;
    await_scratch_copies(team);

    const int first = team.team_rank() / owners * TileSum::outputs;
    TileSum sum(scratch.window + series.span - 1 + first, team.team_rank() % 32);
    KARYON_NO_UNROLL
    for (int order = 1; order <= 3; ++order) {
      const TermLayout& term = series.terms[order];
      const double* const h = series.coefficients_of(term, segment.channel);
      for (int b = segment.part; b < term.blocks; b += segments.parts()) {
        const Block block = series.table[term.first_block + b];
        sum.add(term, block, h + block.offset);
      }
    }

    KARYON_UNROLL
    for (int n = 0; n < TileSum::outputs; ++n)
      scratch.shares[team.team_rank() % owners * length + first + n] = sum.y[n];
    plain_barrier(team);
    segment.write([&](int n) {
      double total = constant;
      for (int owner = 0; owner < owners; ++owner) total += scratch.shares[owner * length + n];
      return total;
    });
  }
};

}  // namespace

void filter_tiles(Executor exec, const Packed<double>& series, const Signals<double>& signals,
                  Sums<double> sums) {
  const FilterTiles kernel{series,
                           {device_limits(exec),
                            signals,
                            sums,
                            {.outputs = 1, .windows = 1, .lags = series.span, .max_channels = 1}}};
  for_each_team<max_team_size, 4>(
      exec, "karyon::volterra::filter_tiles",
      kernel.segments.launch_shape(scratch_bytes<FilterTiles::Scratch>(kernel)), kernel);
}

}  // namespace karyon::detail::volterra_kernels
