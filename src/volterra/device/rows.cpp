// The filter on a GPU for any series: rows of coefficients against a window in registers.
#include "volterra/rows.hpp"
#include "volterra/device/segments.hpp"
#include "volterra/windows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// How a GPU thread takes rows; rows.hpp says what each member is for.
template <class T, int Outputs>
struct DeviceThread {
  using Number = T;
  using Value = T;
  using Coefficient = T;
  static constexpr int outputs = Outputs;
  static constexpr int width = device_row_width<T>;

  KOKKOS_FORCEINLINE_FUNCTION static T load(const T* sample) { return read_cell(sample); }

  KOKKOS_FORCEINLINE_FUNCTION static auto packet(const T* h) {
    return *reinterpret_cast<const Packet<T>*>(h);
  }

  KOKKOS_FORCEINLINE_FUNCTION static T spread(T number) { return number; }
};

template <class T, int Outputs>
struct FilterRows {
  using Thread = DeviceThread<T, Outputs>;
  static constexpr int buffer_size = row_buffer_size<T>;

  Packed<T> series;
  TeamSegments<T, Outputs> segments;
  bool is_resident = series.size_below(4) <= max_resident_series<T>;
  int own_size = is_resident && !series.is_shared ? static_cast<int>(series.size_below(4)) : 0;
  int window_pitch = series.windows > 1 ? segments.window_size() : 0;

  struct Scratch {
    T* buffers;  ///< two, for a block's coefficients
    T* ones;
    T* windows;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, const FilterRows& kernel)
        : buffers(arena.take<T>(2 * buffer_size)),
          ones(arena.take<T>(Outputs)),
          windows(arena.take<T>(kernel.series.windows * kernel.segments.window_size())) {}
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const TeamSegment segment(team, segments);
    const auto scratch = scratch_arrays<Scratch>(team, *this);
    if (team.team_rank() < Outputs) scratch.ones[team.team_rank()] = from_real<T>(1);
    RowSum<Thread> sum;
    const T constant = segment.part == 0 ? series.constant(segment.channel) : T{};
    for (T& y : sum.y) y = constant;

    if (is_resident) segment.start_copying(series, scratch.buffers + segment.lane * own_size);
    StagedLags staged;
    const auto newest = [&](int level) {
      return staged.newest(level, segment.own(scratch.windows), window_pitch);
    };
    int buffer = 0;
    KARYON_NO_UNROLL
    for (int order = 3; order > 0; --order) {
      const TermLayout& term = series.terms[order];
      const Block* const blocks = series.table + term.first_block;
      const T* const h = series.coefficients_of(term, segment.channel);
      // A buffer takes a block, or as many of order 1, which have a row each. Those of the next
      // arrive while it is summed.
      const int batch = order == 1 && segments.parts() == 1 ? Packing::staged_rows : 1;
      const auto start_batch = [&](int first) {
        if (first < term.blocks)
          start_copying(team, term, blocks[first], batch, h, scratch.buffers + buffer);
      };
      const T* rows = scratch.buffers;
      if (is_resident) rows += segment.lane * own_size + static_cast<int>(series.size_below(order));
      if (!is_resident) start_batch(segment.part);
      for (int b = segment.part; b < term.blocks; b += segments.parts()) {
        const Block block = blocks[b];
        if (!staged.serves(series, term, block)) {
          plain_barrier(team);
          staged.move_to(series, term, block, [&](int level, Lags lags) {
            segment.start_staging(scratch.windows + level * window_pitch, lags);
          });
          await_scratch_copies(team);
        }
        const int in_batch = b & (batch - 1);
        if (!is_resident && in_batch == 0) {
          rows = scratch.buffers + buffer;
          buffer = buffer_size - buffer;
          await_scratch_copies(team);
          start_batch(b + batch * segments.parts());
        }
        sum.add(term, block,
                rows + (is_resident ? static_cast<int>(block.offset) : in_batch * Thread::width),
                newest, scratch.ones);
      }
    }
    await_scratch_copies(team);
    segment.write_consecutive(sum.y, scratch.windows);
  }

  KOKKOS_FORCEINLINE_FUNCTION void start_copying(const Team& team, const TermLayout& term,
                                                 Block block, int batch, const T* h, T* to) const {
    const int packets =
        batch > 1 ? ceil_div(static_cast<unsigned>(smaller(term.inner.end - block.inner.begin,
                                                           batch * Thread::width)),
                             row_packet<T>)
                  : ceil_div(static_cast<unsigned>(block.inner.size()), row_packet<T>) *
                        block.outer.size();
    const auto* const from = reinterpret_cast<const Packet<T>*>(h + block.offset);
    const int team_size = segments.team_size();
    KARYON_NO_UNROLL
    for (int k = team.team_rank(); k < packets; k += team_size)
      copy_to_scratch<true>(reinterpret_cast<Packet<T>*>(to) + k, from + k);
  }
};

template <class T, int Outputs>
void launch_rows(Executor exec, const Packed<T>& series, const Signals<T>& signals, Sums<T> sums) {
  using Functor = FilterRows<T, Outputs>;
  const Functor kernel{series,
                       {device_limits(exec), signals, sums, scratch_for_rows<T>(series, Outputs)}};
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
