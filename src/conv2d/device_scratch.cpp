// The GPU convolution for unit strides and dilations, tiled in scratch. A thread owns one cell of
// the ribbon: it stages that column of the input, and sums that column of outputs for a pack of
// filters. Each input that it reads from scratch serves all of those filters and a whole column of
// taps.
#include "conv2d/algorithms.hpp"
#include "conv2d/column_reader.hpp"
#include "conv2d/ribbon.hpp"
#include "support/teams.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// A stage holds one channel's inputs and weights for a block of taps.
struct TapBlock {
  static constexpr int max_rows = 8;

  int first_row;
  int first_column;
  int rows;
  int columns;
};

/// The outputs of a team.
struct Share {
  int group;
  int first_filter;  // of the group
  int first_cell;
};

template <class T, int Filters, int Height>
struct ConvolveInScratch {
  static constexpr int team_size = 128;
  static constexpr int pitch = team_size + Ribbon::overhang;
  static_assert(Ribbon::overhang * TapBlock::max_rows == team_size, "a thread stages one tap");

  using Sums = T[Filters][Height];
  using Pack = Packet<T, Filters>;
  using TapColumn = Packet<T, TapBlock::max_rows * Filters>;

  /// A stage is `column_block` TapColumns, and then rows of `pitch` inputs.
  static int stage_size(int row_block, int column_block) {
    return column_block * TapColumn::count + (Height + row_block - 1) * pitch;
  }

  Convolution<T> problem;
  Ribbon ribbon;
  Divisor packs;      // of a group
  Divisor stretches;  // of the ribbon
  int row_block;
  int second_buffer;  // its offset, or 0 if there is none

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int group = team.league_rank();
    const int first_filter = packs.pop_digit(group) * Filters;
    const int first_cell = stretches.pop_digit(group) * team_size;
    const Share share{group, first_filter, first_cell};
    const auto row_taps = static_cast<int>(problem.rows.taps);
    const auto column_taps = static_cast<int>(problem.columns.taps);
    const int column_block = ribbon.column_block();

    Sums sums = {};
    KARYON_NO_UNROLL
    for (int r = 0, s = 0; r < row_taps;) {
      const TapBlock block{r, s, smaller(row_taps - r, row_block),
                           smaller(column_taps - s, column_block)};
      if (r + s > 0) plain_barrier(team);
      add_channels(team, share, block, sums);
      s = s + column_block < column_taps ? s + column_block : 0;
      if (s == 0) r += row_block;
    }
    store(share, ribbon[first_cell + team.team_rank()], sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_channels(const Team& team, const Share& share,
                                                const TapBlock& block, Sums& sums) const {
    const auto thread = static_cast<unsigned>(team.team_rank());
    // The cells past the team's last are shared out: a few threads take turns down each.
    const auto extra = static_cast<int>(thread % Ribbon::overhang);
    const auto extra_row = static_cast<int>(thread / Ribbon::overhang);
    const bool reached = extra < (block.columns - 1) * ribbon.step();
    ColumnReader<T, pitch, 1, Height> own_reader(problem,
                                                 column_under(share, team.team_rank(), block, 0));
    ColumnReader<T, pitch, team_size / Ribbon::overhang> extra_reader(
        problem,
        reached ? column_under(share, team_size + extra, block, extra_row) : InputColumn{});

    const auto r = static_cast<int>(thread % TapBlock::max_rows);
    const auto s = static_cast<int>(thread / TapBlock::max_rows);
    const bool has_tap = r < block.rows && s < block.columns;
    const auto along = [&](int axis) { return static_cast<int>(problem.weights.stride[axis]); };
    int tap = share.group * along(0) + share.first_filter / Filters * along(1) +
              (block.first_row + r) * along(3) + (block.first_column + s) * along(4);

    T* const scratch = team_scratch<T>(team);
    const int inputs = ribbon.column_block() * TapColumn::count;
    const auto channels = static_cast<int>(problem.group_channels());
    // With two buffers, the sums lag one channel behind the copies.
    const int turns = second_buffer > 0 ? channels + 1 : channels;
    KARYON_NO_UNROLL
    for (int turn = 0, buffer = 0; turn < turns; ++turn, tap += along(2)) {
      if (turn > 0) await_scratch_copies(team);
      if (turn < channels) {
        T* const stage = scratch + buffer;
        own_reader.copy_next(stage + inputs + thread);
        extra_reader.copy_next(stage + inputs + extra_row * pitch + team_size + extra);
        if (has_tap) {
          copy_to_scratch<true>(reinterpret_cast<Pack*>(stage) + thread,
                                reinterpret_cast<const Pack*>(problem.weights.data + tap));
        }
      }
      buffer = second_buffer - buffer;
      if (second_buffer == 0) await_scratch_copies(team);
      if (second_buffer == 0 || turn > 0)
        add_block(scratch + buffer, scratch + buffer + inputs + thread, block, sums);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rows_of(const Ribbon::Cell& cell) const {
    return smaller(static_cast<int>(problem.output.extent[2]) - cell.first_row, Height);
  }

  /// What a block meets under one of the team's cells, less the first `skipped` rows. Scratch that
  /// no stored output needs is left as it is.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InputColumn column_under(const Share& share, int place,
                                                                     const TapBlock& block,
                                                                     int skipped) const {
    const Ribbon::Cell cell = ribbon[share.first_cell + place];
    return {
        cell.image, share.group * static_cast<int>(problem.group_channels()),
        cell.first_row + block.first_row + skipped - static_cast<int>(problem.rows.padding_before),
        cell.column + block.first_column - static_cast<int>(problem.columns.padding_before),
        cell.image < problem.input.extent[0] ? rows_of(cell) + block.rows - 1 - skipped : 0};
  }

  /// Finds the loop that is unrolled for the block's rows.
  template <int Rows = 1>
  KOKKOS_FORCEINLINE_FUNCTION void add_block(const T* taps, const T* inputs, const TapBlock& block,
                                             Sums& sums) const {
    if constexpr (Rows < TapBlock::max_rows) {
      if (block.rows > Rows) return add_block<Rows + 1>(taps, inputs, block, sums);
    }
    KARYON_NO_UNROLL
    for (int s = 0; s < block.columns; ++s, inputs += ribbon.step()) {
      add_tap_column<Rows>(reinterpret_cast<const TapColumn*>(taps)[s], inputs, sums);
    }
  }

  /// Of the taps and the inputs, the fewer stay in registers while the others stream past.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void add_tap_column(const TapColumn& column, const T* inputs,
                                                         Sums& sums) {
    const TapColumn taps = column;
    if constexpr (Filters == 1) {
      KARYON_UNROLL
      for (int row = 0; row < Height + Rows - 1; ++row) {
        const T x = inputs[row * pitch];
        KARYON_UNROLL
        for (int r = 0; r < Rows; ++r) {
          if (row >= r && row - r < Height) sums[0][row - r] += taps.value[r] * x;
        }
      }
    } else {
      T x[Height + Rows - 1];
      KARYON_UNROLL
      for (int row = 0; row < Height + Rows - 1; ++row) x[row] = inputs[row * pitch];
      KARYON_UNROLL
      for (int tap = 0; tap < Rows * Filters; ++tap) {
        KARYON_UNROLL
        for (int p = 0; p < Height; ++p)
          sums[tap % Filters][p] += taps.value[tap] * x[p + tap / Filters];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Share& share, const Ribbon::Cell& cell,
                                         const Sums& sums) const {
    if (cell.image >= problem.output.extent[0] || cell.column >= problem.output.extent[3]) return;
    const int filters = static_cast<int>(problem.group_filters) - share.first_filter;
    const int first = share.group * static_cast<int>(problem.group_filters) + share.first_filter;
    T* strip = &problem.output(cell.image, first, cell.first_row, cell.column);
    T bias[Filters];
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k) bias[k] = k < filters ? problem.bias[first + k] : 0;
    const int rows = rows_of(cell);
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k, strip += problem.output.stride[1]) {
      if (k == filters) break;
      problem.template finish_all<Height>(
          rows, [&](int p) { return sums[k][p] + bias[k]; },
          [&](int p) -> T& { return strip[p * problem.output.stride[2]]; });
    }
  }
};

template <int Filters, int Height, int ResidentTeams, class T>
bool launch_ribbon(Executor exec, const Convolution<T>& problem) {
  using Kernel = ConvolveInScratch<T, Filters, Height>;
  const Ribbon ribbon(problem, Height);
  const Index stretches = ceil_div(ribbon.size(), Kernel::team_size);
  const Index teams = problem.packs() * stretches * problem.groups();
  if (larger(teams, ribbon.size()) >= max_32_bit_extent) return false;
  // A team waits for each channel in turn, which shows when it has a multiprocessor to itself.
  const int multiprocessors = resident_threads(exec) / 2048;
  if (problem.group_channels() > 4 && teams < multiprocessors) return false;

  const auto row_block = static_cast<int>(equal_part(problem.rows.taps, TapBlock::max_rows));
  const int stage_size = Kernel::stage_size(row_block, ribbon.column_block());
  const bool two_buffers =
      problem.group_channels() > 1 && 2 * sizeof(T) * stage_size <= max_scratch_bytes;
  const Kernel kernel{problem,
                      ribbon,
                      Divisor(static_cast<int>(problem.packs())),
                      Divisor(static_cast<int>(stretches)),
                      row_block,
                      two_buffers ? stage_size : 0};
  for_each_team<Kernel::team_size, ResidentTeams>(
      exec, "karyon::conv2d::convolve_in_scratch",
      {teams, Kernel::team_size, sizeof(T) * (stage_size + kernel.second_buffer)}, kernel);
  return true;
}

/// Where channels are last, a stage takes one number from each sector that it loads. The kernel in
/// registers then does better, except on a single group in double.
template <class T>
bool suits_layout(const Convolution<T>& problem) {
  const auto& output = problem.output;
  const auto lies_inside = [&](int axis) {
    return output.extent[axis] == 1 || output.stride[1] < output.stride[axis];
  };
  const bool channels_last = output.extent[1] > 1 && lies_inside(0) && lies_inside(3);
  return !channels_last || (problem.groups() == 1 && std::is_same_v<T, double>);
}

}  // namespace

template <class T>
bool convolve_in_scratch(Executor exec, const Convolution<T>& problem) {
  const auto is_dense = [](const ImageAxis& axis) {
    return axis.stride == 1 && axis.dilation == 1;
  };
  if (!is_dense(problem.rows) || !is_dense(problem.columns)) return false;
  if (!problem.fits_32_bits() || !suits_layout(problem)) return false;

  constexpr int strip = 64 / sizeof(T);
  if (problem.pack_size() > 1) return launch_ribbon<register_pack, strip, 4>(exec, problem);
  // One large filter is bound by its reads of scratch, of which tall strips make fewer.
  constexpr int tall = 3 * strip;
  const bool large = problem.rows.taps * problem.columns.taps * Index{sizeof(T)} >= 200;
  if (large && problem.output.extent[2] >= Index{4} * tall)
    return launch_ribbon<1, tall, 5>(exec, problem);
  return launch_ribbon<1, strip, 8>(exec, problem);
}

template bool convolve_in_scratch(Executor, const Convolution<float>&);
template bool convolve_in_scratch(Executor, const Convolution<double>&);

}  // namespace karyon::detail::conv2d_kernels
