// A memory polynomial on a GPU. A thread's outputs lie a team apart in the tile, so that a warp
// reads neighbouring words of scratch at any delay.
#include "backend/teams.hpp"
#include "volterra/envelope_kernels.hpp"
#include "volterra/envelope_sum.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
struct FilterEnvelopes {
  using Real = RealOf<T>;
  using Cell = Packet<T, 1>;
  static constexpr int team_size = 128;
  /// With more outputs, a thread's sums would leave room for fewer than five teams.
  static constexpr int tile_size = team_size * (80 / sizeof(T));

  struct Window {
    using Value = T;
    static constexpr int outputs = tile_size / team_size;

    const Cell* samples;
    const Real* envelopes;
    int lane_bits;

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sample(int place, int n) const {
      return read_cell((samples + (place << lane_bits))[n * team_size].value);
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real envelope(int place, int n) const {
      return (envelopes + (place << lane_bits))[n * team_size];
    }
    KOKKOS_FORCEINLINE_FUNCTION static T coefficient(const T* slot) { return read_cell(slot); }
  };

  PackedEnvelopes<T> program;
  Signals<T> signals;
  EnvelopeTiles tiles;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cells(int span) const {
    return tile_size + ((span - 1) << tiles.lane_bits);
  }

  struct Scratch {
    Cell* samples;
    Real* envelopes;

    KOKKOS_FORCEINLINE_FUNCTION Scratch(ScratchArena& arena, const FilterEnvelopes& kernel)
        : samples(arena.take<Cell>(kernel.cells(kernel.program.span))),
          envelopes(arena.take<Real>(kernel.cells(kernel.program.span))) {}
  };

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int thread = team.team_rank();
    const auto corner = tiles.corner(static_cast<unsigned>(team.league_rank()), tile_size);
    const Index own_channel = corner.channel + (thread & (tiles.lanes() - 1));
    const Index channel = smaller(own_channel, signals.channels() - 1);
    const auto scratch = scratch_arrays<Scratch>(team, *this);

    EnvelopeSum<Window> sum;
    KARYON_NO_UNROLL
    for (int number = 0; number < program.pass_count; ++number) {
      const EnvelopePass pass = program.passes[number];
      if (number > 0) plain_barrier(team);
      for_each_sample(
          thread, channel, corner.time, pass.samples,
          [&](int cell, const T* x) { copy_to_scratch<true>(scratch.samples[cell].value, x); },
          scratch.samples);
      if (pass.envelopes.size() > 0) {
        for_each_sample(
            thread, channel, corner.time, pass.envelopes,
            [&](int cell, const T* x) {
              scratch.envelopes[cell] = envelope_of<Real>(*x, program.even_powers);
            },
            scratch.envelopes);
      }
      await_scratch_copies(team);
      sum.add(Window{scratch.samples + thread, scratch.envelopes + thread, tiles.lane_bits}, pass,
              program.steps, program.slots.data + channel * program.slots.stride[0]);
    }

    const Index first = corner.time + (thread >> tiles.lane_bits);
    if (own_channel != channel || first >= signals.length()) return;
    T* const y = &signals.y(channel, first);
    const int step = team_size >> tiles.lane_bits;
    const auto left = static_cast<int>(smaller<Index>(signals.length() - first, tile_size));
    KARYON_UNROLL
    for (int n = 0; n < Window::outputs; ++n) {
      if (n * step < left) y[n * step * signals.y.stride[1]] = sum.y[n];
    }
  }

  /// Visits this thread's cells of the window for those lags, and clears those that have no sample.
  template <class Visit, class Element>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_sample(int thread, Index channel, Index first,
                                                   Lags lags, const Visit& visit,
                                                   Element* window) const {
    const Index oldest = signals.first_time + first - (lags.end - 1);
    const int count = cells(lags.size());
    int cell = thread;
    if (signals.holds(oldest, count >> tiles.lane_bits)) {
      const T* x = &signals.x(channel, oldest + (thread >> tiles.lane_bits));
      const Index step = (team_size >> tiles.lane_bits) * signals.x.stride[1];
      KARYON_UNROLL
      for (int n = 0; n < Window::outputs; ++n, cell += team_size, x += step) visit(cell, x);
    }
    KARYON_UNROLL_BY(2)
    for (; cell < count; cell += team_size) {
      if (const T* const x = signals.address_of(channel, oldest + (cell >> tiles.lane_bits))) {
        visit(cell, x);
      } else {
        window[cell] = {};
      }
    }
  }
};

}  // namespace

template <class T>
void filter_envelopes_on_device(Executor exec, const PackedEnvelopes<T>& program,
                                const Signals<T>& signals) {
  using Functor = FilterEnvelopes<T>;
  const Functor kernel{
      program, signals, {signals, program.span, Functor::tile_size, Functor::team_size}};
  for_each_team<Functor::team_size, 5>(
      exec, "karyon::volterra::filter_envelopes",
      {kernel.tiles.count(), Functor::team_size, scratch_bytes<typename Functor::Scratch>(kernel)},
      kernel);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, filter_envelopes_on_device)

}  // namespace karyon::detail::volterra_kernels
