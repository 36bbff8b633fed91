// The filter on a GPU for any series: rows of coefficients against a window in registers.
#include "volterra/rows.hpp"
#include "volterra/device/segments.hpp"
#include "volterra/passes.hpp"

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

  KOKKOS_FORCEINLINE_FUNCTION static auto packet(const T* h) {
    return *reinterpret_cast<const Packet<T>*>(h);
  }

  KOKKOS_FORCEINLINE_FUNCTION static T spread(T number) { return number; }
};

template <class T, int Outputs>
struct FilterRows {
  using Thread = DeviceThread<T, Outputs>;
  static constexpr int buffer_size = Packing::staged_rows * Thread::width + row_packet<T>;
  static constexpr int max_span = max_staged_span<T>;

  Packed<T> series;
  TeamSegments<T, Outputs> segments;

  struct Scratch {
    T* buffers;  ///< two, for a block's coefficients
    T* ones;
    T* window;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, const FilterRows& kernel)
        : buffers(arena.take<T>(2 * buffer_size)),
          ones(arena.take<T>(Outputs)),
          window(arena.take<T>(kernel.segments.samples(smaller(kernel.series.span, max_span)))) {}
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamSegment segment(team, segments);
    const auto [buffers, ones, window] = scratch_arrays<Scratch>(team, *this);
    if (team.team_rank() < Outputs) ones[team.team_rank()] = from_real<T>(1);
    RowSum<Thread> sum;
    const T constant = segment.part == 0 ? series.constant(segment.channel) : T{};
    for (T& y : sum.y) y = constant;

    const Passes<T, Thread::width> passes(series);
    Lags staged{0, 0};
    int buffer = 0;
    KARYON_NO_UNROLL
    for (int number = 0, count = passes.count(); number < count; ++number) {
      const Pass pass = passes[number];
      int b = pass.first_block + segment.part;
      if (b >= pass.end_block) continue;
      if (!(pass.lags == staged)) {
        if (staged.size() > 0) plain_barrier(team);
        segment.start_staging(window, staged = pass.lags);
      }
      const TermLayout& term = series.terms[pass.order];
      const Block* const blocks = series.table + term.first_block;
      const T* const h = series.coefficients_of(term, segment.channel);
      // Each block's coefficients arrive while the one before is summed.
      start_copying(team, blocks[b], h, buffers + buffer);
      while (b < pass.end_block) {
        const Block block = blocks[b];
        const T* const rows = buffers + buffer;
        b += segments.parts();
        buffer = buffer_size - buffer;
        await_scratch_copies(team);
        if (b < pass.end_block) start_copying(team, blocks[b], h, buffers + buffer);
        sum.add(term, block, rows, window + staged.end - 1 + team.team_rank() * Outputs, ones);
      }
    }
    plain_barrier(team);
    segment.write_consecutive(sum.y, window);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start_copying(const Team& team, Block block, const T* h,
                                                 T* to) const {
    const int packets =
        ceil_div(static_cast<unsigned>(block.inner.size()), row_packet<T>) * block.outer.size();
    const auto* const from = reinterpret_cast<const Packet<T>*>(h + block.offset);
    KARYON_NO_UNROLL
    for (int k = team.team_rank(); k < packets; k += segments.team_size)
      copy_to_scratch<true>(reinterpret_cast<Packet<T>*>(to) + k, from + k);
  }
};

template <class T, int Outputs>
void launch_rows(Executor exec, const Packed<T>& series, const Signals<T>& signals, Sums<T> sums) {
  using Functor = FilterRows<T, Outputs>;
  const Functor kernel{series, {device_limits(exec), signals, sums}};
  // Four teams leave a thread 128 registers, for its window, three sums to an output, and the rest.
  constexpr int resident_teams = (device_row_width<T> + 4 * Outputs) * sizeof(T) > 400 ? 3 : 4;
  for_each_team<max_team_size, resident_teams>(
      exec, "karyon::volterra::filter_rows",
      kernel.segments.launch_shape(scratch_bytes<typename Functor::Scratch>(kernel)), kernel);
}

}  // namespace

template <class T>
void filter_rows_on_device(Executor exec, const Packed<T>& series, const Signals<T>& signals,
                           Sums<T> sums, int choice) {
  with_constant<0, row_outputs<T>().size() - 1>(choice, [&](auto index) {
    launch_rows<T, row_outputs<T>()[index]>(exec, series, signals, sums);
  });
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, filter_rows_on_device)

}  // namespace karyon::detail::volterra_kernels
