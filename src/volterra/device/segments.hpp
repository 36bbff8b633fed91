// What the GPU filters share. A team takes segments of the outputs of its channels, and one part of
// the kernel. It stages the samples in scratch, and its results leave through scratch too.
#pragma once

#include "backend/teams.hpp"
#include "volterra/kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// The teams of a launch, whose threads have `Outputs` outputs each.
template <class T, int Outputs>
struct TeamSegments {
  Signals<T> signals;
  Sums<T> sums;
  TeamDeal deal;
  int pitch;  ///< from one channel's window to the next
  Divisor inner_threads;
  unsigned channel_sets;
  unsigned per_channel;  ///< teams, for each part

  TeamSegments(const DeviceLimits& limits, const Signals<T>& all, Sums<T> results,
               const ChannelScratch& each)
      : signals(all),
        sums(results),
        deal(limits, all, each),
        pitch(deal.pitch(samples(each.lags))),
        inner_threads(deal.channels_first ? deal.channels : deal.threads),
        channel_sets(static_cast<unsigned>(ceil_div(all.channels(), deal.channels))),
        per_channel(static_cast<unsigned>(ceil_div(all.length(), length()))) {}

  /// Leaves fewer teams, for a kernel that takes its segments in turns.
  void take_turns(const DeviceLimits& limits, int resident_teams) {
    constexpr int max_turns = 8;  // with more, the slowest multiprocessor ends late
    const int at_once =
        limits.resident_teams(team_size(), resident_teams * (max_team_size / team_size()));
    // Whole waves, because a last one of few teams takes nearly as long as a full one.
    const Index fewest = Index{channel_sets} * ceil_div(per_channel, max_turns);
    per_channel = static_cast<unsigned>(
        smaller<Index>(round_up(fewest, at_once) / channel_sets, per_channel));
  }

  [[nodiscard]] KOKKOS_FUNCTION int team_size() const { return deal.team_size(); }
  [[nodiscard]] KOKKOS_FUNCTION int length() const { return deal.threads * Outputs; }
  [[nodiscard]] KOKKOS_FUNCTION int samples(int span) const { return length() + span - 1; }
  /// Of one window, for all channels.
  [[nodiscard]] KOKKOS_FUNCTION int window_size() const { return deal.channels * pitch; }
  [[nodiscard]] KOKKOS_FUNCTION int parts() const { return static_cast<int>(sums.extent[0]); }

  [[nodiscard]] LaunchShape launch_shape(std::size_t bytes) const {
    return {Index{channel_sets} * per_channel * parts(), team_size(), bytes};
  }
};

/// Its calls take a window for all channels, and use this thread's part. Without `Several`,
/// a team has one channel.
template <class T, int Outputs, bool Several = true>
class TeamSegment {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TeamSegment(const Team& team, const TeamSegments<T, Outputs>& all)
      : team_(team), all_(all) {
    int outer = team.team_rank();
    slot = outer;
    if constexpr (Several) {
      const int inner = all.inner_threads.pop_digit(outer);
      lane = all.deal.channels_first ? inner : outer;
      slot = all.deal.channels_first ? outer : inner;
    }
    auto rank = static_cast<unsigned>(team.league_rank());
    const unsigned set = all.channel_sets > 1 ? pop_digit(rank, all.channel_sets) : 0;
    if (all.parts() > 1) part = static_cast<int>(pop_digit(rank, all.parts()));
    first_ = Index{rank} * all.length();
    const auto own = static_cast<int>(set) * all.deal.channels + lane;
    channel = smaller(own, static_cast<int>(all.signals.channels()) - 1);
    exists_ = !Several || own == channel;
  }

  /// Where the thread's first output has its oldest sample.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* own(T* window) const {
    return window + (lane * all_.pitch + slot * Outputs);
  }

  /// Starts to fill `window` with what the segment sees at `lags`, from the oldest sample on.
  KOKKOS_FORCEINLINE_FUNCTION void start_staging(T* window, Lags lags, Index ahead = 0) const {
    const Signals<T>& signals = all_.signals;
    const Index oldest = signals.first_time + first_ + ahead - (lags.end - 1);
    const int count = all_.samples(lags.size());
    const int threads = all_.deal.threads;
    Cell* const cells = reinterpret_cast<Cell*>(window) + lane * all_.pitch;
    int k = slot;
    if (signals.holds(oldest, count)) {
      const T* x = &signals.x(channel, oldest + k);
      const Index step = threads * signals.x.stride[1];
      KARYON_UNROLL
      for (int n = 0; n < Outputs; ++n, k += threads, x += step)
        copy_to_scratch<true>(cells[k].value, x);
      KARYON_NO_UNROLL
      for (; k < count; k += threads, x += step) copy_to_scratch<true>(cells[k].value, x);
    } else {
      KARYON_NO_UNROLL
      for (; k < count; k += threads) {
        if (const T* const x = signals.address_of(channel, oldest + k)) {
          copy_to_scratch<true>(cells[k].value, x);
        } else {
          cells[k] = {};
        }
      }
    }
  }

  /// Calls body(newest) for each of the team's segments, where the thread's output n has its sample
  /// at lag 0 in newest[n]. The first is being staged in `window`, and the next ones go by turns
  /// behind it and there, while the one before is summed.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void in_turns(T* window, int span, const Body& body) {
    const Index step = Index{all_.per_channel} * all_.length();
    const Index end = all_.signals.length();
    int other = all_.window_size();
    KARYON_NO_UNROLL
    for (; first_ < end; first_ += step, window += other, other = -other) {
      await_scratch_copies(team_);
      if (first_ + step < end) start_staging(window + other, {0, span}, step);
      body(own(window) + span - 1);
    }
  }

  /// Writes result(n) to each output n of the segment, with neighbouring threads side by side.
  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION void write(const Result& result) const {
    const int count = outputs();
    int n = slot;
    if (n >= count) return;
    T* const y = &all_.sums(part, channel, first_ + n);
    const Index step = all_.deal.threads * all_.sums.stride[2];
    KARYON_UNROLL
    for (int turn = 0; turn < Outputs; ++turn, n += all_.deal.threads) {
      if (n < count) y[turn * step] = result(n);
    }
  }

  /// Writes each thread's consecutive outputs, by way of `window` unless channels lie side by side.
  KOKKOS_FORCEINLINE_FUNCTION void write_consecutive(const T (&y)[Outputs], T* window) const {
    if (Several && all_.deal.channels_first && all_.sums.stride[1] < all_.sums.stride[2]) {
      const int count = outputs() - slot * Outputs;
      if (count <= 0) return;
      T* to = &all_.sums(part, channel, first_ + slot * Outputs);
      KARYON_UNROLL
      for (int n = 0; n < Outputs; ++n, to += all_.sums.stride[2]) {
        if (n < count) *to = y[n];
      }
      return;
    }
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) write_cell(own(window) + n, y[n]);
    plain_barrier(team_);
    write([&](int n) { return read_cell(window + (lane * all_.pitch + n)); });
  }

  /// Calls `visit` with this thread's share of `count` places. Those of coefficients that are not
  /// `shared` go to the threads of their channel.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_place(bool shared, int count,
                                                  const Visit& visit) const {
    const int step = shared ? all_.team_size() : all_.deal.threads;
    KARYON_NO_UNROLL
    for (int place = shared ? team_.team_rank() : slot; place < count; place += step) visit(place);
  }

  /// Starts to copy a whole series, with its terms end to end.
  KOKKOS_FORCEINLINE_FUNCTION void start_copying(const Packed<T>& series, T* to) const {
    KARYON_NO_UNROLL
    for (int order = 0; order <= 3; to += series.terms[order++].size) {
      const TermLayout& term = series.terms[order];
      const auto* const from =
          reinterpret_cast<const Packet<T>*>(series.coefficients_of(term, channel));
      for_each_place(series.is_shared, static_cast<int>(term.size) / row_packet<T>, [&](int k) {
        copy_to_scratch<true>(reinterpret_cast<Packet<T>*>(to) + k, from + k);
      });
    }
  }

  int channel;
  int lane = 0;  ///< its place among the team's channels
  int slot;      ///< the thread's place among those of the channel
  int part = 0;

 private:
  using Cell = Packet<T, 1>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int outputs() const {
    return exists_ ? static_cast<int>(smaller<Index>(all_.length(), all_.signals.length() - first_))
                   : 0;
  }

  const Team& team_;
  const TeamSegments<T, Outputs>& all_;
  Index first_;
  bool exists_;
};

}  // namespace karyon::detail::volterra_kernels
