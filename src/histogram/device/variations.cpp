// Many weights for each sample on a GPU. A team sorts a tile's samples so that those of one cell
// come together. Each thread then sums one variation along a run of them, and adds to the totals
// where the cell changes. Neighbouring threads have neighbouring variations, so both memory and
// atomics see whole lines.
#include "histogram/device/cells.hpp"
#include "histogram/device/scan.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

template <class Weight>
struct SumVariations {
  using Part = FieldBatch<>;
  using Counters = Packet<int, Part::size>;
  static constexpr int team_size = 256;
  static constexpr int tile = team_size * Part::size;
  static constexpr int loads_in_flight = 8;

  struct Scratch {
    Index offsets[tile];  ///< of each sample's first weight
    Cell cells[tile];
    Counters counters[team_size];  ///< for the low bits of the cell
    int scan[team_size / 32];
    int kept;
  };

  /// What a thread has summed since its cell last changed.
  struct Run {
    Cell cell = 0;
    Weighing::Tally tally{};
  };

  Points points;
  Totals totals;
  Variations variations;
  Windows blocks;  ///< of the variations, one for each team

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    int part = team.league_rank();
    int piece = team.team_rank();
    const int width = static_cast<int>(blocks.size);
    const int pieces = team_size / width;
    const Cell variation = pop_digit(part, blocks.count) * width + pop_digit(piece, width);
    const bool sums = piece < pieces && variation < variations.count;
    const int distance = team.league_size() / blocks.count * tile;
    Run run;
    KARYON_NO_UNROLL
    for (int first = part * tile; first < points.places; first += distance) {
      sort(team, scratch, Part(points, first + team.team_rank() * batch_packet, tile / 2));
      const int length = ceil_div(scratch.kept, pieces * loads_in_flight) * loads_in_flight;
      if (sums)
        sum(scratch, piece * length, smaller((piece + 1) * length, scratch.kept), variation, run);
    }
    if (sums) flush(run, variation);
  }

  KOKKOS_FORCEINLINE_FUNCTION void sort(const Team& team, Scratch& scratch,
                                        const Part& batch) const {
    const int rank = team.team_rank();
    const Cell end = points.grid.size();
    int* const counters = scratch.counters[0].value;
    scratch.counters[rank] = {};
    Cell cells[Part::size];
    find_cells<Specialisation::general>(points, batch, cells);
    team.team_barrier();
    int places[Part::size];
    KARYON_UNROLL
    for (int k = 0; k < Part::size; ++k)
      places[k] = cells[k] < end ? scratch_add(counters + cells[k] % tile, 1) : 0;
    team.team_barrier();
    const int up_to_own = scan_counters<team_size>(team, scratch.counters[rank], scratch.scan);
    if (rank == team_size - 1) scratch.kept = up_to_own;
    team.team_barrier();
    const Column& weights = points.column[Operands::weights];
    KARYON_UNROLL
    for (int k = 0; k < Part::size; ++k) {
      if (cells[k] >= end) continue;
      const int place = places[k] + counters[cells[k] % tile];
      scratch.cells[place] = cells[k];
      scratch.offsets[place] = batch.start_of(weights, k / batch_packet) +
                               k % batch_packet * weights.stride[Column::last];
    }
    team.team_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum(const Scratch& scratch, int begin, int end, Cell variation,
                                       Run& run) const {
    const Weight* const weights =
        static_cast<const Weight*>(points.column[Operands::weights].data) +
        variation * variations.stride;
    const auto add = [&](Cell cell, Weight weight) {
      if (cell != run.cell) {
        flush(run, variation);
        run = {cell};
      }
      run.tally.add({weight});
    };
    KARYON_NO_UNROLL
    for (; begin + loads_in_flight <= end; begin += loads_in_flight) {
      const auto offsets =
          *reinterpret_cast<const Packet<Index, loads_in_flight>*>(scratch.offsets + begin);
      Weight found[loads_in_flight];
      KARYON_UNROLL
      for (int k = 0; k < loads_in_flight; ++k) found[k] = weights[offsets.value[k]];
      const auto cells =
          *reinterpret_cast<const Packet<Cell, loads_in_flight>*>(scratch.cells + begin);
      KARYON_UNROLL
      for (int k = 0; k < loads_in_flight; ++k) add(cells.value[k], found[k]);
    }
    KARYON_NO_UNROLL
    for (; begin < end; ++begin) add(scratch.cells[begin], weights[scratch.offsets[begin]]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush(const Run& run, Cell variation) const {
    if (!run.tally.empty())
      Weighing::add<true>(totals, 0, run.cell * variations.count + variation, run.tally);
  }
};

template <class Weight>
void launch_variations(Executor exec, const Points& points, const Totals& totals,
                       Variations variations) {
  using Sum = SumVariations<Weight>;
  const DeviceLimits limits = device_limits(exec);
  const Windows blocks(variations.count, limits.lanes);
  // Every team has about as many tiles, and there are enough teams to even out the last ones.
  const int tiles = ceil_div(points.places, Sum::tile);
  const int parts = ceil_div(
      tiles,
      ceil_div(tiles, larger(4 * limits.resident_teams(Sum::team_size, 4) / blocks.count, 1)));
  for_each_team<Sum::team_size, 4>(
      exec, "karyon::histogram::sum_variations",
      {Index{parts} * blocks.count, Sum::team_size, sizeof(typename Sum::Scratch)},
      Sum{points, totals, variations, blocks});
}

}  // namespace

void sum_variations(Executor exec, const Points& points, const Totals& totals,
                    Variations variations) {
  (weight_bytes(points) == 4 ? launch_variations<float>
                             : launch_variations<double>)(exec, points, totals, variations);
}

}  // namespace karyon::detail::histogram_kernels
