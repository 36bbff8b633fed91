// How a GPU team deals out its threads. It takes several channels where those are short, or lie
// side by side in memory. The threads of one channel have consecutive runs of its outputs.
#pragma once

#include <bit>

#include "backend/device_limits.hpp"
#include "volterra/signals.hpp"

namespace karyon::detail::volterra_kernels {

inline constexpr int max_team_size = 128;

/// What a kernel keeps in scratch for each channel of a team.
struct ChannelScratch {
  int outputs;  ///< of a thread
  int windows;
  int lags;                ///< of each window
  Index coefficients = 0;  ///< that are its own
  int max_channels = max_team_size;
};

struct TeamDeal {
  int channels = 1;
  int threads;                  ///< of each
  bool channels_first = false;  ///< in the order of the threads

  template <class T>
  TeamDeal(const DeviceLimits& limits, const Signals<T>& signals, const ChannelScratch& each) {
    const Index useful = ceil_div(signals.length(), each.outputs);
    threads = static_cast<int>(smaller<Index>(round_up(useful, limits.lanes), max_team_size));
    const auto power_of_two = [](Index count) {
      return static_cast<int>(
          std::bit_ceil(static_cast<unsigned>(smaller<Index>(count, max_team_size))));
    };
    constexpr int line = 128 / sizeof(T);
    const int if_short = useful <= limits.lanes ? max_team_size / power_of_two(useful) : 1;
    const int wanted = larger(if_short, signals.interleaved() ? line : 1);
    for (int count = std::min({wanted, power_of_two(signals.channels()), each.max_channels});
         count > 1; count /= 2) {
      const int own =
          larger(smaller(max_team_size / count, power_of_two(useful)), limits.lanes / count);
      const Index numbers =
          each.windows * (own * each.outputs + each.lags + larger(own, 2)) + each.coefficients;
      if (count * numbers * Index{sizeof(T)} > budget_bytes) continue;
      channels = count;
      threads = own;
      channels_first = signals.interleaved();
      return;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int team_size() const { return channels * threads; }

  /// At least `count`, and such that the threads of a warp use different banks of scratch.
  [[nodiscard]] int pitch(int count) const {
    if (channels == 1) return count;
    const int in_warp = channels_first ? larger(32 / channels, 1) : smaller(threads, 32);
    return (ceil_div(count, in_warp) | 1) * in_warp;
  }

 private:
  static constexpr int budget_bytes = 30 << 10;
};

}  // namespace karyon::detail::volterra_kernels
