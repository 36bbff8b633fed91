// The filter gradient on the GPU. A warp owns a tile of taps, for one channel and a few filters.
// Its threads take strips of outputs down neighbouring columns, so that each input that is loaded
// serves all those filters and a column of taps. The warps of a team read the same outputs.
// Where channels lie side by side, each lane owns a tile, and takes a run of strips.
#include "backend/teams.hpp"
#include "conv2d/device/totals.hpp"
#include "conv2d/gradient.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

constexpr int warp_size = 32;
constexpr int gradient_team_size = 128;
constexpr int gradient_resident_teams = 3;

struct TapTile {
  int filters;
  int rows;  ///< of taps of one phase
  int columns;
  int height;  ///< of a strip, whose rows lie ImageAxis::output_step apart
};

template <class T>
constexpr int gradient_strip = 32 / sizeof(T);

template <class T>
constexpr TapTile tap_tiles[] = {{1, 1, 16, 1},
                                 {4, 1, 8, 1},
                                 {1, 3, 3, 8},
                                 {1, 4, 8, 3},
                                 {1, gradient_strip<T>, 4, 8},
                                 {4, 3, 3, gradient_strip<T>},
                                 {1, 24, 1, gradient_strip<T>}};

template <class T>
Index strips_in_column(const Gradient<T>& problem, TapTile tile) {
  const Index step = problem.rows.output_step();
  return ceil_div(problem.output.extent[3], tile.height * step) * step;
}

template <class T>
Index all_strips(const Gradient<T>& problem, TapTile tile) {
  const auto& extent = problem.output.extent;
  return extent[0] * extent[2] * strips_in_column(problem, tile) * extent[4];
}

template <class T>
Index tiles_of_part(const Gradient<T>& problem, TapTile tile) {
  return problem.groups() * ceil_div(problem.group_filters(), tile.filters) *
         problem.group_channels() * problem.planes.taps * problem.rows.tap_blocks(tile.rows) *
         ceil_div(problem.columns.taps, tile.columns);
}

struct TileChoice {
  int tile;   ///< a place in tap_tiles
  int lanes;  ///< that share it: a warp, or one where neighbouring lanes take neighbouring channels
  double instructions = unfit;
};

/// A load counts as several, since this kernel waits for each; and as more where its lanes lie
/// apart.
template <class T>
double instructions_with(const Gradient<T>& problem, TapTile tile, int lanes) {
  const auto load = [](Index apart) {
    return 4 + smaller<Index>(apart * Index{sizeof(T)}, 128) / 4;
  };
  const auto& input = problem.input;
  const auto& output = problem.output;
  Index cell = load(input.stride[1]);
  Index result = load(output.stride[1] * problem.group_filters() / problem.group_channels());
  if (lanes > 1) {
    cell = output.extent[4] == 1 ? 16 : load(input.stride[4] * problem.columns.stride);
    result = output.extent[4] == 1 ? 16 : load(output.stride[4]);
  }
  if (lanes > 1 && images_interleaved(input)) {
    // Each run of images has a line of memory to itself.
    cell = smaller(cell, load(input.stride[0]) + warp_size / input.extent[0]);
    result = smaller(result, load(output.stride[0]) + warp_size / input.extent[0]);
  }
  const Index columns = smaller<Index>(problem.columns.taps, tile.columns);
  const Index column =
      15 + cell * (tile.height + tile.rows - 1) + tile.filters * tile.rows * tile.height;
  return static_cast<double>(all_strips(problem, tile)) *
         static_cast<double>(tiles_of_part(problem, tile)) *
         static_cast<double>(120 + result * tile.filters * tile.height + columns * column);
}

template <class T>
TileChoice choose_tap_tile(const Gradient<T>& problem) {
  constexpr int min_lane_channels = 4;
  TileChoice best{};
  for (const int lanes : {warp_size, 1}) {
    if (lanes == 1 && problem.input.extent[1] < min_lane_channels) break;
    for (int tile = 0; tile < std::ssize(tap_tiles<T>); ++tile) {
      const double instructions = instructions_with(problem, tap_tiles<T>[tile], lanes);
      if (instructions < best.instructions) best = {tile, lanes, instructions};
    }
  }
  return best;
}

/// The sums of a warp, or of a lane.
struct OwnTaps {
  int part;
  int group;
  int first_filter;
  int channel;
  int plane;
  int first_row;
  int first_column;
  int filters;
  int rows;  ///< may be none
  int columns;
};

template <class T, int Filters, int Rows, int Columns, int Height>
struct CorrelateInRegisters {
  using Sums = T[Filters][Rows * Columns];
  using Scratch = T[Columns][gradient_team_size + 1];

  Gradient<T> problem;
  int strips;
  int row_step;  // in cells of the input
  Divisor tap_step;
  Divisor output_step;
  bool lanes_share;
  // The digits of a tile's number, in which channels and groups come either first or late,
  Divisor inner_channels;
  Divisor inner_groups;
  Divisor column_tiles;
  Divisor phases;
  Divisor row_tiles;
  Divisor plane_taps;
  Divisor channels;
  Divisor filter_sets;
  Divisor groups;
  // and of a strip's. Images come first where they are interleaved.
  Divisor inner_images;
  Divisor columns;
  Divisor column_strips;
  Divisor planes;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int thread = team.team_rank();
    const int lane = thread % warp_size;
    const OwnTaps own = taps_of(
        lanes_share ? team.league_rank() * (gradient_team_size / warp_size) + thread / warp_size
                    : team.league_rank() * gradient_team_size + thread);
    const auto parts = static_cast<int>(problem.parts());
    const int step = lanes_share ? parts * warp_size : 1;
    const int count = ceil_div(strips, parts * (lanes_share ? warp_size : 1));
    const int first = lanes_share ? own.part * warp_size + lane : smaller(own.part, parts) * count;
    const int end = own.rows <= 0 ? 0 : lanes_share ? strips : smaller(first + count, strips);

    Sums sums = {};
    T memory[Filters * Rows * Columns];
    Totals<T, Filters, Rows * Columns> totals(Index{count} * Height, memory);
    for (int strip = first; strip < end; strip += step) {
      add_strip(own, strip, sums);
      totals.count(Height, sums);
    }
    totals.add_to(sums);
    if (lanes_share) return write_warp_sums(team, own, sums);
    KARYON_UNROLL
    for (int i = 0; i < Filters * Rows * Columns; ++i) {
      const int k = i / (Rows * Columns);
      const int r = i / Columns % Rows;
      const int s = i % Columns;
      if (k < own.filters && r < own.rows && s < own.columns)
        sum_of(own, k, r, s) = sums[k][r * Columns + s];
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double& sum_of(const OwnTaps& own, int k, int r,
                                                           int s) const {
    return problem.sums(own.part, own.group, own.first_filter + k, own.channel, own.plane,
                        own.first_row + r * tap_step.value(), own.first_column + s);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_warp_sums(const Team& team, const OwnTaps& own,
                                                   const Sums& sums) const {
    const int thread = team.team_rank();
    const int lane = thread % warp_size;
    Scratch& scratch = *team_scratch<Scratch>(team);
    KARYON_UNROLL
    for (int line = 0; line < Filters * Rows; ++line) {
      const int k = line / Rows;
      const int r = line % Rows;
      KARYON_UNROLL
      for (int s = 0; s < Columns; ++s) scratch[s][thread] = sums[k][r * Columns + s];
      plain_barrier(team);
      if (k < own.filters && r < own.rows && lane < own.columns) {
        double sum = 0;
        KARYON_UNROLL_BY(4)
        for (int other = 0; other < warp_size; ++other) sum += scratch[lane][thread - lane + other];
        sum_of(own, k, r, lane) = sum;
      }
      plain_barrier(team);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION OwnTaps taps_of(int tile) const {
    OwnTaps own{};
    own.channel = inner_channels.pop_digit(tile);
    own.group = inner_groups.pop_digit(tile);
    own.first_column = column_tiles.pop_digit(tile) * Columns;
    own.first_row = phases.pop_digit(tile);
    own.first_row += row_tiles.pop_digit(tile) * Rows * tap_step.value();
    own.plane = plane_taps.pop_digit(tile);
    own.channel += channels.pop_digit(tile);
    own.first_filter = filter_sets.pop_digit(tile) * Filters;
    own.group += groups.pop_digit(tile);
    own.part = tile;
    own.filters = static_cast<int>(problem.group_filters()) - own.first_filter;
    own.columns = smaller(static_cast<int>(problem.columns.taps) - own.first_column, Columns);
    own.rows = static_cast<int>(problem.rows.taps) - own.first_row + tap_step.value() - 1;
    tap_step.pop_digit(own.rows);
    own.rows = own.part < problem.parts() ? smaller(own.rows, Rows) : 0;
    return own;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_strip(const OwnTaps& own, int n, Sums& sums) const {
    const int inner_image = inner_images.pop_digit(n);
    const int q = columns.pop_digit(n);
    int strip = column_strips.pop_digit(n);
    const int z = planes.pop_digit(n);
    n += inner_image;
    int first_p = output_step.pop_digit(strip);
    first_p += strip * Height * output_step.value();
    int rows = static_cast<int>(problem.output.extent[3]) - first_p + output_step.value() - 1;
    output_step.pop_digit(rows);
    if (rows == 0) return;

    T g[Filters][Height];
    const T* const outputs =
        &problem.output(n, own.group * problem.group_filters() + own.first_filter, z, first_p, q);
    const auto down = static_cast<unsigned>(problem.output.stride[3] * output_step.value());
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k) {
      const T* const column = outputs + (k < own.filters ? k : 0) * problem.output.stride[1];
      KARYON_UNROLL
      for (int p = 0; p < Height; ++p) g[k][p] = column[p < rows ? p * down : 0];
    }

    // Constant padding loads the first row or column, and a mask then replaces it.
    constexpr int span = Height + Rows - 1;
    const int d = problem.planes.source(problem.planes.position(z, own.plane));
    const T* const plane =
        &problem.input(n, own.group * problem.group_channels() + own.channel, larger(d, 0), 0, 0);
    const int top = problem.rows.position(first_p, own.first_row);
    const auto row_stride = static_cast<unsigned>(problem.input.stride[3]);
    unsigned row_offset[span];
    unsigned constant_rows = d == ImageAxis::constant_cell ? ~0U : 0;
    if (top >= 0 && top + (span - 1) * row_step < problem.rows.size) {
      KARYON_UNROLL
      for (int i = 0; i < span; ++i) row_offset[i] = (top + i * row_step) * row_stride;
    } else {
      KARYON_UNROLL
      for (int i = 0; i < span; ++i) {
        const int h = problem.rows.source(top + i * row_step);
        row_offset[i] = larger(h, 0) * row_stride;
        constant_rows |= h == ImageAxis::constant_cell ? 1U << i : 0;
      }
    }

    KARYON_UNROLL
    for (int s = 0; s < Columns; ++s) {
      if (s > 0 && s >= own.columns) break;
      const int w = problem.columns.source(problem.columns.position(q, own.first_column + s));
      const T* const column = plane + larger(w, 0) * static_cast<unsigned>(problem.input.stride[4]);
      T x[span];
      KARYON_UNROLL
      for (int i = 0; i < span; ++i) x[i] = column[row_offset[i]];
      if (const unsigned constant = w == ImageAxis::constant_cell ? ~0U : constant_rows) {
        KARYON_UNROLL
        for (int i = 0; i < span; ++i) x[i] = (constant >> i & 1) != 0 ? 0 : x[i];
      }
      KARYON_UNROLL
      for (int p = 0; p < Height; ++p) {
        if (p > 0 && p >= rows) continue;
        KARYON_UNROLL
        for (int i = 0; i < Filters * Rows; ++i)
          sums[i / Rows][i % Rows * Columns + s] += g[i / Rows][p] * x[p + i % Rows];
      }
    }
  }
};

}  // namespace

template <class T>
GradientEffort effort_in_registers(const Gradient<T>& problem, const DeviceLimits& limits) {
  const auto span = [](const auto& array, int axis) {
    return (array.extent[axis] - 1) * array.stride[axis];
  };
  if (!problem.fits_32_bits() || problem.rows.cell_step() >= max_32_bit_extent / 64) return {};
  const TileChoice choice = choose_tap_tile(problem);
  const TapTile tile = tap_tiles<T>[choice.tile];
  const Index strips = all_strips(problem, tile);
  const Index tiles = tiles_of_part(problem, tile);
  if (std::max({strips, tiles, span(problem.input, 3), span(problem.input, 4),
                span(problem.output, 3)}) >= max_32_bit_extent)
    return {};
  const Index resident = limits.resident_teams(gradient_team_size, gradient_resident_teams) *
                         (gradient_team_size / choice.lanes);
  // Whole rounds of teams, and enough of them that the last matters little.
  const Index rounds = tiles > resident / 8 ? (choice.lanes > 1 ? 8 : 3) : 1;
  return {std::clamp<Index>(rounds * resident / tiles, 1, ceil_div(strips, 4 * choice.lanes)),
          2 * choice.instructions};
}

template <class T>
void correlate_in_registers(Executor exec, const Gradient<T>& problem) {
  const TileChoice choice = choose_tap_tile(problem);
  const bool shared = choice.lanes > 1;
  with_constant<0, std::size(tap_tiles<T>) - 1>(choice.tile, [&](auto number) {
    constexpr TapTile tile = tap_tiles<T>[number()];
    using Functor = CorrelateInRegisters<T, tile.filters, tile.rows, tile.columns, tile.height>;
    const ImageAxis& rows = problem.rows;
    const Functor kernel{problem,
                         static_cast<int>(all_strips(problem, tile)),
                         static_cast<int>(rows.cell_step()),
                         digit_of(rows.tap_step()),
                         digit_of(rows.output_step()),
                         shared,
                         digit_of(shared ? 1 : problem.group_channels()),
                         digit_of(shared ? 1 : problem.groups()),
                         digit_of(ceil_div(problem.columns.taps, tile.columns)),
                         digit_of(rows.phases()),
                         digit_of(ceil_div(rows.phase_taps(), tile.rows)),
                         digit_of(problem.planes.taps),
                         digit_of(shared ? problem.group_channels() : 1),
                         digit_of(ceil_div(problem.group_filters(), tile.filters)),
                         digit_of(shared ? problem.groups() : 1),
                         digit_of(images_interleaved(problem.input) ? problem.input.extent[0] : 1),
                         digit_of(problem.output.extent[4]),
                         digit_of(strips_in_column(problem, tile)),
                         digit_of(problem.output.extent[2])};
    const Index threads = tiles_of_part(problem, tile) * problem.parts() * choice.lanes;
    for_each_team<gradient_team_size, gradient_resident_teams>(
        exec, "karyon::conv2d::correlate_in_registers",
        {ceil_div(threads, gradient_team_size), gradient_team_size,
         sizeof(typename Functor::Scratch)},
        kernel);
  });
}

KARYON_INSTANTIATE(KARYON_REALS, effort_in_registers)
KARYON_INSTANTIATE(KARYON_REALS, correlate_in_registers)

}  // namespace karyon::detail::conv2d_kernels
