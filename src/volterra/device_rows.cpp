// The filter on a GPU for any series: rows of coefficients against a window in registers.
#include "volterra/device_stretch.hpp"
#include "volterra/rows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// How a GPU thread takes rows; rows.hpp says what each member is for.
template <class T, int Outputs>
struct DeviceThread {
  using Number = T;
  using Value = T;
  static constexpr int outputs = Outputs;
  static constexpr int width = device_row_width<T>;

  KOKKOS_FORCEINLINE_FUNCTION static T load(const T* sample) {
    return reinterpret_cast<const Packet<T, 1>*>(sample)->value[0];
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION static auto row(const T* h) {
    return *reinterpret_cast<const Packet<T, round_up(Width, row_packet<T>)>*>(h);
  }

  KOKKOS_FORCEINLINE_FUNCTION static T spread(T number) { return number; }
};

template <class T, int Outputs>
struct FilterRows {
  Packed<T> series;
  Stretches<T, Outputs> stretches;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Stretch stretch(team, stretches);
    T* const ones = team_scratch<T>(team);
    T* const window = ones + Outputs;
    if (team.team_rank() < Outputs) ones[team.team_rank()] = from_real<T>(1);
    using Thread = DeviceThread<T, Outputs>;
    RowSum<Thread> sum;
    const T constant = stretch.part == 0 ? series.constant(stretch.channel) : T{};
    for (T& y : sum.y) y = constant;

    const Passes<Thread> passes(series);
    Lags staged{0, 0};
    KARYON_NO_UNROLL
    for (int number = 0, count = passes.count(); number < count; ++number) {
      const Pass pass = passes[number];
      if (pass.first_block + stretch.part >= pass.end_block) continue;
      if (!(pass.lags == staged)) {
        if (staged.size() > 0) plain_barrier(team);
        stretch.start_staging(window, staged = pass.lags);
        await_scratch_copies(team);
      }
      sum.add(series, pass, stretch.channel, window + staged.end - 1 + team.team_rank() * Outputs,
              ones, stretch.part, stretches.parts());
    }
    plain_barrier(team);
    stretch.write_consecutive(sum.y, window);
  }
};

template <class T, int Outputs>
void launch_rows(Executor exec, const Packed<T>& series, const Signals<T>& signals, Sums<T> sums) {
  const Stretches<T, Outputs> stretches(signals, sums);
  constexpr int resident_teams = Outputs * sizeof(T) > 68 ? 3 : 4;
  for_each_team<max_team_size, resident_teams>(
      exec, "karyon::volterra::filter_rows",
      stretches.league(Outputs + stretches.samples(smaller(series.span, max_staged_span<T>))),
      FilterRows<T, Outputs>{series, stretches});
}

}  // namespace

template <class T>
void filter_rows_on_device(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                           Sums<T> sums, int thread_outputs) {
  if constexpr (few_row_outputs<T> != row_outputs<T>) {
    if (thread_outputs == few_row_outputs<T>)
      return launch_rows<T, few_row_outputs<T>>(exec, series, signals, sums);
  }
  launch_rows<T, row_outputs<T>>(exec, series, signals, sums);
}

#define KARYON_INSTANTIATE(T) \
  template void filter_rows_on_device(Executor, const Packed<T>&, const Signals<T>&, Sums<T>, int);
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail::volterra_kernels
