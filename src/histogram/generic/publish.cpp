// Bringing a histogram's Views up to date with its totals.
#include "backend/spaces.hpp"
#include "histogram/merging.hpp"
#include "histogram/reading.hpp"
#include "histogram/totals.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// A profile shows only its weights.
template <class Kind>
using ShownKind = std::conditional_t<is_averaging<Kind>, Weighing, Kind>;

/// A cell's bin in C order, or else its first miss.
struct Location {
  static constexpr Cell inside = no_cell;

  Index bin = 0;
  Cell miss = inside;

  /// Of the first `axes` axes alone.
  KOKKOS_FORCEINLINE_FUNCTION Location(const Grid& grid, int axes, Cell cell) {
    Index scale = 1;
    for (int d = axes - 1; d >= 0; --d) {
      const Cell index = d == 0 ? cell : pop_digit(cell, grid.extent(d));
      if (index == 0) miss = Grid::sides * d + Grid::below;
      if (index + 1 == grid.extent(d)) miss = Grid::sides * d + Grid::above;
      bin += scale * (Index{index} - 1);
      scale *= grid.axis[d].bins;
    }
  }
};

template <class Kind>
struct Publisher {
  using Total = typename Kind::Total;

  Shown shown;

  KOKKOS_FORCEINLINE_FUNCTION void round(Cell cell) const {
    if constexpr (is_exact<Kind>) {
      KARYON_NO_UNROLL
      for (int plane = 0; plane < 2; ++plane)
        shown.totals.shown(plane, cell) = rounded(Kind::plane(shown.totals, plane, cell));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_to_bin(Cell cell, Index bin) const {
    for (int plane = 0; plane < Kind::shown_planes; ++plane)
      static_cast<Total*>(shown.bins[plane])[bin] = shown.totals.template shown<Total>(plane, cell);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_to_misses(Cell cell, Cell sum) const {
    const Totals& totals = shown.totals;
    if constexpr (is_counting<Kind>) {
      if (totals.count(0, cell) != 0) add_to<true>(totals.count(0, sum), totals.count(0, cell));
    } else {
      merge<Kind>(Merge::atomic_add, tally_at<Kind>(totals, cell), totals, 0, sum);
    }
  }
};

template <class Kind>
struct RoundSums : Publisher<Kind> {
  Cell first;

  KOKKOS_FUNCTION void operator()(Index i) const { this->round(first + static_cast<Cell>(i)); }
};

/// The sums of the misses begin with the strays.
template <class Kind>
struct StartMisses {
  Shown shown;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Totals& totals = shown.totals;
    auto miss = static_cast<Cell>(i);
    const Cell stray = totals.cell_count + miss;
    const Cell variation = pop_digit(miss, shown.variations);
    const Cell sum = shown.sum_of_misses(miss, variation);
    using Total = typename Kind::Total;
    for (int plane = 0; plane < Kind::shown_planes; ++plane)
      totals.shown<Total>(plane, sum) = totals.shown<Total>(plane, stray);
    for (int plane = 0; plane < int{Kind::hidden_planes}; ++plane)
      *totals.hidden_word(plane, sum) = *totals.hidden_word(plane, stray);
  }
};

/// A thread takes `run` cells along the last axis, which share the work of being located.
template <class Kind>
struct SpreadCells : Publisher<Kind> {
  Cell run;
  Cell runs_in_line;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Shown& all = this->shown;
    const int last = all.grid.rank - 1;
    const Cell extent = all.grid.extent(last);
    auto line = static_cast<Cell>(i);
    const Cell variation = pop_digit(line, all.variations);
    const Cell begin = pop_digit(line, runs_in_line) * run;
    const Location start(all.grid, last, line);
    for (Cell k = begin; k < smaller(begin + run, extent); ++k) {
      const Cell cell = (line * extent + k) * all.variations + variation;
      if (start.miss == Location::inside && k > 0 && k + 1 < extent) {
        this->copy_to_bin(cell, (start.bin * (extent - 2) + k - 1) * all.variations + variation);
      } else {
        const Cell own = Grid::sides * last + (k == 0 ? Grid::below : Grid::above);
        this->add_to_misses(cell, all.sum_of_misses(smaller(start.miss, own), variation));
      }
    }
  }
};

/// Threads whose samples share a cell write the same.
template <class Kind>
struct SpreadTouched : Publisher<Kind> {
  Points points;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Shown& all = this->shown;
    const auto at = points.position_of(0, static_cast<int>(i));
    const Cell cell = points.cell_of(at);
    if (cell >= all.totals.kept) return;
    this->round(cell);
    if (all.bins[0] == nullptr) return;
    Cell place = cell;
    const Cell variation = pop_digit(place, all.variations);
    Cell miss = place - all.grid.cells;
    if (place < all.grid.cells) {
      const Location location(all.grid, all.grid.rank, place);
      miss = location.miss;
      if (miss == Location::inside)
        return this->copy_to_bin(cell, location.bin * all.variations + variation);
    }
    add_entry<Kind, true>(all.totals, 0, all.sum_of_misses(miss, variation),
                          points.entry_of<Kind>(at));
  }
};

template <class Kind>
void round_sums(Executor exec, const Shown& shown, Cell first, Index end) {
  if constexpr (is_exact<Kind>)
    for_each_index(exec, "karyon::histogram::round_sums", end - first,
                   RoundSums<Kind>{{shown}, first});
}

}  // namespace

template <class Kind>
void publish_all(Executor exec, const Shown& shown) {
  using As = ShownKind<Kind>;
  const Totals& totals = shown.totals;
  round_sums<As>(exec, shown, 0, totals.kept);
  if (shown.bins[0] == nullptr) return;
  for_each_index(exec, "karyon::histogram::start_misses", totals.kept - totals.cell_count,
                 StartMisses<As>{shown});
  const Cell extent = shown.grid.extent(shown.grid.rank - 1);
  const Cell run = on_device(exec) ? 1 : std::clamp<Cell>(1024 / shown.variations, 1, 1024);
  const Cell runs = ceil_div(extent, run);
  for_each_index(exec, "karyon::histogram::spread_cells", Index{totals.cell_count / extent} * runs,
                 SpreadCells<As>{{shown}, run, runs});
  round_sums<As>(exec, shown, totals.kept, totals.hidden_pitch);
}

template <class Kind>
void publish_touched(Executor exec, const Shown& shown, const Points& points) {
  using As = ShownKind<Kind>;
  if (shown.bins[0] == nullptr && !is_exact<Kind>) return;
  for_each_index(exec, "karyon::histogram::spread_touched", points.size,
                 SpreadTouched<As>{{shown}, points});
  round_sums<As>(exec, shown, shown.totals.kept, shown.totals.hidden_pitch);
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, publish_all)
KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, publish_touched)

}  // namespace karyon::detail::histogram_kernels
