// What the GPU filters share. A team takes segments of one channel's outputs, and one part of the
// kernel. It stages the samples in scratch, and its results leave through scratch too.
#pragma once

#include "backend/teams.hpp"
#include "volterra/kernels.hpp"

namespace karyon::detail::volterra_kernels {

/// The teams of a launch, whose threads have `Outputs` outputs each.
template <class T, int Outputs>
struct TeamSegments {
  Signals<T> signals;
  Sums<T> sums;
  int team_size;
  unsigned per_channel;  ///< teams, for each part

  TeamSegments(const DeviceLimits& limits, const Signals<T>& all, Sums<T> results)
      : signals(all),
        sums(results),
        team_size(static_cast<int>(
            smaller<Index>(channel_threads(limits, all.length(), Outputs), max_team_size))),
        per_channel(static_cast<unsigned>(ceil_div(all.length(), length()))) {}

  /// Leaves fewer teams, for a kernel that takes its segments in turns.
  void take_turns(const DeviceLimits& limits, int resident_teams) {
    constexpr int max_turns = 8;  // with more, the slowest multiprocessor ends late
    const int at_once =
        limits.resident_teams(team_size, resident_teams * (max_team_size / team_size));
    // Whole waves, because a last one of few teams takes nearly as long as a full one.
    const Index fewest = signals.channels() * ceil_div(per_channel, max_turns);
    per_channel = static_cast<unsigned>(
        smaller<Index>(round_up(fewest, at_once) / signals.channels(), per_channel));
  }

  [[nodiscard]] KOKKOS_FUNCTION int length() const { return team_size * Outputs; }
  [[nodiscard]] KOKKOS_FUNCTION int samples(int span) const { return length() + span - 1; }
  [[nodiscard]] KOKKOS_FUNCTION int parts() const { return static_cast<int>(sums.extent[0]); }

  [[nodiscard]] LaunchShape launch_shape(std::size_t bytes) const {
    return {signals.channels() * per_channel * parts(), team_size, bytes};
  }
};

template <class T, int Outputs>
class TeamSegment {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TeamSegment(const Team& team, const TeamSegments<T, Outputs>& all)
      : team_(team), all_(all) {
    auto rank = static_cast<unsigned>(team.league_rank());
    const auto channels = static_cast<unsigned>(all.signals.channels());
    if (channels > 1) channel = pop_digit(rank, channels);
    if (all.parts() > 1) part = static_cast<int>(pop_digit(rank, all.parts()));
    first_ = Index{rank} * all.length();
  }

  /// Starts to fill `window` with what the segment sees at `lags`, from the oldest sample on.
  KOKKOS_FORCEINLINE_FUNCTION void start_staging(T* window, Lags lags, Index ahead = 0) const {
    const Signals<T>& signals = all_.signals;
    const Index oldest = signals.first_time + first_ + ahead - (lags.end - 1);
    const int count = all_.samples(lags.size());
    int k = team_.team_rank();
    if (signals.holds(oldest, count)) {
      const T* x = &signals.x(channel, oldest + k);
      const Index step = all_.team_size * signals.x.stride[1];
      KARYON_UNROLL
      for (int n = 0; n < Outputs; ++n, k += all_.team_size, x += step)
        copy_to_scratch<true>(window + k, x);
      KARYON_NO_UNROLL
      for (; k < count; k += all_.team_size, x += step) copy_to_scratch<true>(window + k, x);
    } else {
      KARYON_NO_UNROLL
      for (; k < count; k += all_.team_size) {
        if (signals.holds(oldest + k, 1)) {
          copy_to_scratch<true>(window + k, &signals.x(channel, oldest + k));
        } else {
          window[k] = signals.sample(channel, oldest + k);
        }
      }
    }
  }

  /// Calls body(newest) for each of the team's segments, where output n has its sample at lag 0 in
  /// newest[n]. The first is being staged in `window`, and the next ones go by turns behind it and
  /// there, while the one before is summed.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void in_turns(T* window, int span, const Body& body) {
    const Index step = Index{all_.per_channel} * all_.length();
    const Index end = all_.signals.length();
    int other = all_.samples(span);
    KARYON_NO_UNROLL
    for (; first_ < end; first_ += step, window += other, other = -other) {
      await_scratch_copies(team_);
      if (first_ + step < end) start_staging(window + other, {0, span}, step);
      body(window + span - 1);
    }
  }

  /// Writes result(n) to each output n of the segment, with neighbouring threads side by side.
  template <class Result>
  KOKKOS_FORCEINLINE_FUNCTION void write(const Result& result) const {
    const int count =
        static_cast<int>(smaller<Index>(all_.length(), all_.signals.length() - first_));
    int n = team_.team_rank();
    if (n >= count) return;
    T* const y = &all_.sums(part, channel, first_ + n);
    const Index step = all_.team_size * all_.sums.stride[2];
    KARYON_UNROLL
    for (int turn = 0; turn < Outputs; ++turn, n += all_.team_size) {
      if (n < count) y[turn * step] = result(n);
    }
  }

  /// Writes each thread's consecutive outputs, by way of `scratch`.
  KOKKOS_FORCEINLINE_FUNCTION void write_consecutive(const T (&y)[Outputs], T* scratch) const {
    KARYON_UNROLL
    for (int n = 0; n < Outputs; ++n) scratch[team_.team_rank() * Outputs + n] = y[n];
    plain_barrier(team_);
    write([&](int n) { return scratch[n]; });
  }

  Index channel = 0;
  int part = 0;

 private:
  const Team& team_;
  const TeamSegments<T, Outputs>& all_;
  Index first_;
};

}  // namespace karyon::detail::volterra_kernels
