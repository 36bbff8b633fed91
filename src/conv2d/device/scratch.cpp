// The GPU convolution, tiled in scratch. A thread owns one cell of the sequence: it stages that
// column of the input, and sums that column of outputs for a few filters. Each input that it reads
// from scratch serves all of those filters and a whole column of taps, which are of one phase. The
// weights may have any strides, so the caller's own filter serves.
#include "backend/teams.hpp"
#include "conv2d/device/column_reader.hpp"
#include "conv2d/device/strip_sequence.hpp"
#include "conv2d/device/tap_cuts.hpp"
#include "conv2d/device/totals.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// A stage holds one channel's inputs and weights for a block of taps.
struct TapBlock {
  static constexpr int max_rows = max_row_block;

  int first_channel;
  int plane;
  int first_row;
  int first_column;
  int channels;
  int rows;
  int columns;
};

/// The outputs of a team.
struct TeamOutputs {
  unsigned group;
  unsigned first_filter;  // of the group
  Segment segment;
};

template <class T, int Filters, int Height, bool Interleaved>
struct ConvolveInScratch {
  static constexpr int team_size = strip_team_size;
  static constexpr int pitch = team_size + StripSequence<Interleaved>::overhang;
  static_assert(StripSequence<Interleaved>::max_column_block * TapBlock::max_rows == team_size,
                "a thread stages one tap");

  using Sums = T[Filters][Height];
  using TapColumn = Packet<T, TapBlock::max_rows * Filters>;
  using Reader = ColumnReader<T, pitch>;

  /// A stage is rows of `pitch` inputs, and then `column_block` TapColumns.
  static int stage_size(int row_block, int column_block) {
    return (Height + row_block - 1) * pitch + column_block * TapColumn::count;
  }

  /// The inputs that one thread copies to each stage.
  struct Copies {
    Reader own;
    Reader extra;  // past the team's last cell
    int extra_place = 0;
  };

  Convolution<T> problem;
  StripSequence<Interleaved> sequence;
  Divisor filter_sets;  // of a group's filters
  Divisor segments;     // of all sequences
  TapCuts row_cuts;
  TapCuts column_cuts;
  int channel_block;  // fewer than all, where the sums are long
  Divisor row_step;   // in cells of the input
  int second_buffer;  // its offset, or 0 if there is none
  // From row to row of a strip. With ints for these, each address takes one instruction.
  int input_down;
  int output_down;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    int group = team.league_rank();
    const auto first_filter = static_cast<unsigned>(filter_sets.pop_digit(group) * Filters);
    const Segment segment = sequence.segment(segments.pop_digit(group), team_size);
    const TeamOutputs outputs{static_cast<unsigned>(group), first_filter, segment};
    const auto channels = static_cast<int>(problem.group_channels());

    Sums sums = {};
    T memory[Filters * Height];
    Totals<T, Filters, Height> totals(problem.terms(), memory);
    for (int c = 0, t = 0, r = 0, s = 0;;) {
      const TapBlock block{c,
                           t,
                           r,
                           s,
                           smaller(channels - c, channel_block),
                           row_cuts.count_from(r),
                           column_cuts.count_from(s)};
      Copies copies = start_copies(team, outputs, block);
      add_channels(team, outputs, block, copies, sums);
      totals.count(block.channels * block.rows * block.columns, sums);
      if (column_cuts.wraps(s) && row_cuts.wraps(r) &&
          ++t == static_cast<int>(problem.planes.taps)) {
        t = 0;
        c += channel_block;
        if (c >= channels) break;
      }
      plain_barrier(team);
    }
    totals.add_to(sums);
    store(outputs, sequence.cell(segment, team.team_rank()), sums);
  }

  /// The first helpers copy the taps, and the last the extra columns. These jobs pass from warp to
  /// warp with the team, so that they do not all fall to one scheduler.
  KOKKOS_FORCEINLINE_FUNCTION static unsigned helper_rank(const Team& team) {
    return static_cast<unsigned>(team.team_rank() + 32 * (team.league_rank() % 4)) % team_size;
  }

  KOKKOS_FORCEINLINE_FUNCTION Copies start_copies(const Team& team, const TeamOutputs& outputs,
                                                  const TapBlock& block) const {
    const int thread = team.team_rank();
    T* const scratch = team_scratch<T>(team);
    Copies copies{Reader(problem, row_step), Reader(problem, row_step)};
    copies.own.start(column_under(outputs, thread, block), scratch + thread, second_buffer);
    if (const auto past = static_cast<int>(team_size - 1 - helper_rank(team));
        past < (block.columns - 1) * sequence.tap_distance()) {
      copies.extra_place = team_size + past;
      copies.extra.start(column_under(outputs, copies.extra_place, block),
                         scratch + copies.extra_place, second_buffer);
    }
    return copies;
  }

  /// Finds the loop that is unrolled for the block's rows.
  template <int Rows = 1>
  KOKKOS_FORCEINLINE_FUNCTION void add_channels(const Team& team, const TeamOutputs& outputs,
                                                const TapBlock& block, Copies& copies,
                                                Sums& sums) const {
    if constexpr (Rows < TapBlock::max_rows) {
      if (block.rows > Rows) return add_channels<Rows + 1>(team, outputs, block, copies, sums);
    }
    constexpr int span = Height + Rows - 1;
    const int thread = team.team_rank();
    const unsigned r = helper_rank(team) % Rows;
    const unsigned s = helper_rank(team) / Rows;
    const T* tap = nullptr;
    if (static_cast<int>(s) < block.columns) {
      tap =
          &problem.weights(outputs.group, outputs.first_filter / smaller(Filters, register_pack),
                           block.first_channel, block.plane, block.first_row + r * row_cuts.step(),
                           block.first_column + s * column_cuts.step(), 0);
    }
    const int filters = filters_of(outputs);

    T* const scratch = team_scratch<T>(team);
    const int channels = block.channels;
    // With two buffers, the sums lag one channel behind the copies.
    const int turns = second_buffer > 0 ? channels + 1 : channels;
    KARYON_NO_UNROLL
    for (int turn = 0, buffer = 0; turn < turns; ++turn) {
      if (turn > 0) await_scratch_copies(team);
      if (turn < channels) {
        T* const stage = scratch + buffer;
        copies.own.template copy_next<span>(stage + thread, input_down);
        if (copies.extra_place > 0)
          copies.extra.template copy_next<span>(stage + copies.extra_place, input_down);
        if (tap != nullptr) {
          copy_tap(stage + span * pitch + s * TapColumn::count + r * Filters, tap, filters);
          tap += problem.weights.stride[2];
        }
      }
      buffer = second_buffer - buffer;
      if (second_buffer == 0) await_scratch_copies(team);
      if (second_buffer > 0 && turn == 0) continue;
      const auto* taps = reinterpret_cast<const TapColumn*>(scratch + buffer + span * pitch);
      const T* inputs = scratch + buffer + thread;
      KARYON_NO_UNROLL
      for (int left = block.columns; left > 0; --left, inputs += sequence.tap_distance())
        add_tap_column<Rows>(*taps++, inputs, sums);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_tap(T* to, const T* tap, int filters) const {
    const auto& stride = problem.weights.stride;
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k) {
      if (k == 0 || k < filters) {
        copy_to_scratch<true>(to + k,
                              tap + k / register_pack * stride[1] + k % register_pack * stride[6]);
      }
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int filters_of(const TeamOutputs& outputs) const {
    return static_cast<int>(problem.group_filters - outputs.first_filter);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rows_of(const Cell& cell) const {
    return sequence.own_rows(static_cast<int>(problem.output.extent[3]) - cell.first_row);
  }

  /// What a block meets under one of the team's cells. Scratch that no stored output needs is left
  /// as it is.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION InputColumn column_under(const TeamOutputs& outputs,
                                                                     int place,
                                                                     const TapBlock& block) const {
    const Cell cell = sequence.cell(outputs.segment, place);
    return {static_cast<unsigned>(cell.image),
            outputs.group * static_cast<unsigned>(problem.group_channels()) + block.first_channel,
            problem.planes.position(cell.plane, block.plane),
            problem.rows.position(cell.first_row, block.first_row),
            problem.columns.position(cell.column, block.first_column),
            cell.image < problem.input.extent[0] ? rows_of(cell) + block.rows - 1 : 0};
  }

  /// The taps stay in registers while the inputs stream past, unless they would take too many.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void add_tap_column(const TapColumn& column, const T* inputs,
                                                         Sums& sums) {
    const TapColumn taps = column;
    if constexpr (Filters == 1 || std::is_same_v<T, float>) {
      KARYON_UNROLL
      for (int row = 0; row < Height + Rows - 1; ++row) {
        const T x = inputs[row * pitch];
        KARYON_UNROLL
        for (int tap = 0; tap < Rows * Filters; ++tap) {
          const int p = row - tap / Filters;
          if (p >= 0 && p < Height) sums[tap % Filters][p] += taps.value[tap] * x;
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

  KOKKOS_FORCEINLINE_FUNCTION void store(const TeamOutputs& outputs, const Cell& cell,
                                         const Sums& sums) const {
    const auto& extent = problem.output.extent;
    if (cell.image >= extent[0] || cell.first_row >= extent[3] || cell.column >= extent[4]) return;
    const int filters = filters_of(outputs);
    const unsigned first =
        outputs.group * static_cast<unsigned>(problem.group_filters) + outputs.first_filter;
    T* strip =
        &problem.output(static_cast<unsigned>(cell.image), first, static_cast<unsigned>(cell.plane),
                        static_cast<unsigned>(cell.first_row), static_cast<unsigned>(cell.column));
    T bias[Filters] = {};
    if (problem.bias.extent[0] > 0) {
      KARYON_UNROLL
      for (int k = 0; k < Filters; ++k) bias[k] = k < filters ? problem.bias(first + k) : 0;
    }
    const int rows = rows_of(cell);
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k, strip += problem.output.stride[1]) {
      if (k > 0 && k == filters) break;
      problem.template finish_all<Height>(
          rows, bias[k], [&](int p) { return sums[k][p]; },
          [&](int p) -> T& { return strip[p * output_down]; });
    }
  }
};

template <Strip Kind, bool Interleaved, class T>
void launch_sequence(Executor exec, const Convolution<T>& problem) {
  constexpr StripShape strip = shape_of<T>(Kind);
  using Functor = ConvolveInScratch<T, strip.filters, strip.height, Interleaved>;
  const StripSequence<Interleaved> sequence(problem, strip.height);
  const Index filter_sets = ceil_div(problem.group_filters, strip.filters);
  const Index segments = sequence.segments(Functor::team_size);
  const Index teams = filter_sets * segments * problem.groups();

  const auto row_block = static_cast<int>(equal_part(problem.rows.phase_taps(), max_row_block));
  const int stage_size = Functor::stage_size(row_block, sequence.column_block());
  const bool two_buffers = problem.group_channels() > 1 &&
                           2 * sizeof(T) * stage_size <= device_limits(exec).team_scratch_bytes;
  const Index channel_block =
      equal_part(problem.group_channels(), is_long_sum<T>(problem.terms())
                                               ? block_terms / (row_block * sequence.column_block())
                                               : problem.group_channels());
  const Functor kernel{problem,
                       sequence,
                       digit_of(filter_sets),
                       digit_of(segments),
                       TapCuts(problem.rows, row_block),
                       TapCuts(problem.columns, sequence.column_block()),
                       static_cast<int>(channel_block),
                       digit_of(problem.rows.cell_step()),
                       two_buffers ? stage_size : 0,
                       static_cast<int>(problem.input.stride[3] * problem.rows.cell_step()),
                       static_cast<int>(problem.output.stride[3] * problem.rows.output_step())};
  for_each_team<Functor::team_size, strip.resident_teams>(
      exec, "karyon::conv2d::convolve_in_scratch",
      {teams, Functor::team_size, sizeof(T) * (stage_size + kernel.second_buffer)}, kernel);
}

}  // namespace

template <class T>
void convolve_in_scratch(Executor exec, const Convolution<T>& problem, Strip strip) {
  with_constant<0, static_cast<int>(Strip::two_packs)>(static_cast<int>(strip), [&](auto number) {
    constexpr auto kind = static_cast<Strip>(number());
    if constexpr (kind != Strip::one_filter_tall) {
      if (images_interleaved(problem.output)) return launch_sequence<kind, true>(exec, problem);
    }
    launch_sequence<kind, false>(exec, problem);
  });
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_in_scratch)

}  // namespace karyon::detail::conv2d_kernels
