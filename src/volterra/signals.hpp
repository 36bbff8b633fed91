// The signals of a call, and the past of a stream.
#pragma once

#include <span>

#include "backend/execution.hpp"

namespace karyon::detail::volterra_kernels {

/// All as (channels, samples).
template <class T>
struct Signals {
  Strided<const T, 2> x;
  Strided<T, 2> y;
  Strided<T, 2> past;  ///< what came before x in a stream
  Index first_time;    ///< of the sample at lag 0 of output 0

  [[nodiscard]] KOKKOS_FUNCTION Index channels() const { return y.extent[0]; }
  [[nodiscard]] KOKKOS_FUNCTION Index length() const { return y.extent[1]; }

  /// Whether neighbouring threads should take neighbouring channels, and not outputs.
  [[nodiscard]] KOKKOS_FUNCTION bool interleaved() const {
    return channels() > 1 && x.stride[0] < x.stride[1];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool holds(Index time, Index count) const {
    return time >= 0 && time + count <= x.extent[1];
  }

  /// Null where the signal is 0.
  [[nodiscard]] KOKKOS_FUNCTION const T* address_of(Index channel, Index time) const {
    if (time >= 0) return time < x.extent[1] ? &x(channel, time) : nullptr;
    return time + past.extent[1] >= 0 ? &past(channel, time + past.extent[1]) : nullptr;
  }

  [[nodiscard]] KOKKOS_FUNCTION T sample(Index channel, Index time) const {
    if (time >= 0) return time < x.extent[1] ? x(channel, time) : T{};
    return time + past.extent[1] >= 0 ? past(channel, time + past.extent[1]) : T{};
  }
};

/// Moves x into the past.
template <class T>
void advance(Executor exec, const Signals<T>& signals);

template <class T>
void forget(Executor exec, std::span<T> past);

}  // namespace karyon::detail::volterra_kernels
