// The GPU convolution along long rows. A team stages a segment of a row for the taps of one phase,
// and each thread sums a few neighbouring outputs from it.
#include "backend/teams.hpp"
#include "conv2d/device/sliding.hpp"
#include "conv2d/device/tap_cuts.hpp"
#include "conv2d/device/totals.hpp"
#include "conv2d/kernels.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

/// The outputs of a team, which lie ImageAxis::output_step apart.
struct LineOutputs {
  Position first;
  int count;
  int group;
  int pack;
};

template <class T, int Filters>
struct ConvolveInLines {
  static constexpr int width = Packet<T>::count;
  static constexpr int outputs = line_outputs<T> / line_team_size;

  struct Scratch {
    Packet<T> cells[(line_outputs<T> + max_line_taps) / width];
    Packet<T> taps[max_line_taps / width * Filters];
  };

  Convolution<T> problem;
  TapCuts cuts;
  int cell_step;
  Divisor packs;
  Divisor output_step;
  Divisor segments;
  Divisor rows;
  Divisor planes;
  Divisor groups;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const LineOutputs own = outputs_of(team.league_rank());
    if (own.count <= 0) return;
    Scratch& scratch = *team_scratch<Scratch>(team);
    const int thread = team.team_rank();
    Packet<T>* const own_cells = scratch.cells + thread * (outputs / width);

    T sums[Filters][outputs] = {};
    T memory[Filters * outputs];
    Totals<T, Filters, outputs> totals(problem.terms(), memory);
    for (int c = 0, t = 0, r = 0, s = 0; c < problem.group_channels();) {
      const int taps = cuts.count_from(s);
      copy_cells(thread, own, row_under(own, c, t, r), s, own.count + taps - 1,
                 reinterpret_cast<T*>(scratch.cells));
      copy_taps(thread, own, &problem.weights(own.group, own.pack, c, t, r, s, 0), taps, scratch);
      await_scratch_copies(team);
      add_sliding(sums, scratch.taps, taps, [&](int packet) { return own_cells[packet]; });
      totals.count(taps, sums);
      plain_barrier(team);
      if (!cuts.wraps(s) || ++r < problem.rows.taps) continue;
      r = 0;
      if (++t < problem.planes.taps) continue;
      t = 0;
      ++c;
    }
    totals.add_to(sums);

    // Through scratch, so that neighbouring threads write neighbouring outputs.
    const T* const results = reinterpret_cast<const T*>(scratch.cells) + thread;
    const Index step = problem.output.stride[4] * output_step.value();
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k) {
      if (k > 0 && k >= filters_of(own)) break;
      if (k > 0) plain_barrier(team);
      store_packets(own_cells, sums[k]);
      plain_barrier(team);
      const Index filter = own.group * problem.group_filters + own.pack * Filters + k;
      T* const line = &problem.output(own.first.n, filter, own.first.z, own.first.p, own.first.q) +
                      thread * step;
      problem.template finish_all<outputs>(
          ceil_div(own.count - thread, line_team_size), problem.bias_of(filter),
          [&](int i) { return results[i * line_team_size]; },
          [&](int i) -> T& { return line[i * line_team_size * step]; });
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LineOutputs outputs_of(int rank) const {
    LineOutputs own{};
    own.pack = packs.pop_digit(rank);
    const int span = line_outputs<T> * output_step.value();
    own.first.q = output_step.pop_digit(rank);
    own.first.q += Index{segments.pop_digit(rank)} * span;
    own.first.p = rows.pop_digit(rank);
    own.first.z = planes.pop_digit(rank);
    own.group = groups.pop_digit(rank);
    own.first.n = rank;
    own.count = static_cast<int>(smaller<Index>(problem.output.extent[4] - own.first.q, span)) +
                output_step.value() - 1;
    output_step.pop_digit(own.count);
    return own;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int filters_of(const LineOutputs& own) const {
    return static_cast<int>(smaller<Index>(problem.group_filters - own.pack * Filters, Filters));
  }

  /// Null where the row holds the constant.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const T* row_under(const LineOutputs& own, int c, int t,
                                                               int r) const {
    const Index d = problem.planes.source(problem.planes.position(own.first.z, Index{t}));
    const Index h = problem.rows.source(problem.rows.position(own.first.p, Index{r}));
    if (smaller(d, h) == ImageAxis::constant_cell) return nullptr;
    return &problem.input(own.first.n, own.group * problem.group_channels() + c, d, h, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_cells(int thread, const LineOutputs& own, const T* row,
                                              int first_tap, int count, T* to) const {
    const Index first = problem.columns.position(own.first.q, Index{first_tap});
    const Index stride = problem.input.stride[4];
    int i = thread;
    if (row != nullptr && first >= 0 &&
        first + Index{count - 1} * cell_step < problem.columns.size) {
      const Index jump = stride * cell_step * line_team_size;
      const T* from = row + (first + Index{thread} * cell_step) * stride;
      KARYON_UNROLL_BY(4)
      for (; i < count; i += line_team_size, from += jump) copy_to_scratch<true>(to + i, from);
    }
    KARYON_NO_UNROLL
    for (; i < count; i += line_team_size) {
      const Index w = problem.columns.source(first + Index{i} * cell_step);
      if (row == nullptr || w == ImageAxis::constant_cell) {
        to[i] = problem.fill;
      } else {
        copy_to_scratch<true>(to + i, row + w * stride);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy_taps(int thread, const LineOutputs& own, const T* first,
                                             int taps, Scratch& scratch) const {
    const auto& stride = problem.weights.stride;
    KARYON_NO_UNROLL
    for (unsigned tap = thread; static_cast<int>(tap) < taps; tap += line_team_size) {
      KARYON_UNROLL
      for (int k = 0; k < Filters; ++k) {
        if (k > 0 && k >= filters_of(own)) break;
        copy_to_scratch<true>(&scratch.taps[tap / width * Filters + k].value[tap % width],
                              first + Index{tap} * cuts.step() * stride[5] + k * stride[6]);
      }
    }
  }
};

template <int Filters, class T>
void launch_lines(Executor exec, const Convolution<T>& problem) {
  using Functor = ConvolveInLines<T, Filters>;
  const ImageAxis& columns = problem.columns;
  const Functor kernel{
      problem,
      TapCuts(columns, static_cast<int>(equal_part(columns.phase_taps(), max_line_taps))),
      static_cast<int>(columns.cell_step()),
      digit_of(problem.packs()),
      digit_of(columns.output_step()),
      digit_of(line_segments(problem)),
      digit_of(problem.output.extent[3]),
      digit_of(problem.output.extent[2]),
      digit_of(problem.groups())};
  for_each_team<line_team_size, Filters == 1 ? 8 : 4>(
      exec, "karyon::conv2d::convolve_in_lines",
      {line_teams(problem), line_team_size, sizeof(typename Functor::Scratch)}, kernel);
}

}  // namespace

template <class T>
void convolve_in_lines(Executor exec, const Convolution<T>& problem) {
  if (problem.pack_size() == 1) return launch_lines<1>(exec, problem);
  launch_lines<register_pack>(exec, problem);
}

KARYON_INSTANTIATE(KARYON_REALS, convolve_in_lines)

}  // namespace karyon::detail::conv2d_kernels
