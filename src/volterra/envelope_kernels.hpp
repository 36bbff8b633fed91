#pragma once

#include <karyon/volterra/detail/envelope_calls.hpp>

#include "core/instantiate.hpp"
#include "volterra/envelope_program.hpp"
#include "volterra/signals.hpp"

namespace karyon::detail::volterra_kernels {

/// A program in the memory of the execution space.
template <class T>
struct PackedEnvelopes {
  const EnvelopePass* passes;
  const EnvelopeStep* steps;
  Strided<T, 2> slots;  ///< (channels, slots), with a stride of 0 where those share them
  int pass_count;
  int span;
  bool even_powers;
};

/// The most that a tile stages beyond its outputs.
inline constexpr int max_envelope_halo = 1024;

/// A tile has consecutive outputs of some channels, which lie side by side in its windows. It has
/// several where they do so in memory, and where they are short.
struct EnvelopeTiles {
  int lane_bits = 0;
  Index channel_sets;
  Index segments;
  bool channels_first;  ///< in the order of the tiles

  template <class T>
  EnvelopeTiles(const Signals<T>& signals, int span, int size, int max_lanes)
      : channels_first(signals.interleaved()) {
    constexpr int line = 128 / sizeof(T);
    while (2 * lanes() <= max_lanes && lanes() < signals.channels() &&
           2 * lanes() * (span - 1) <= max_envelope_halo &&
           ((channels_first && lanes() < line) || size / lanes() >= 2 * signals.length()))
      ++lane_bits;
    channel_sets = ceil_div(signals.channels(), lanes());
    segments = ceil_div(signals.length(), size / lanes());
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lanes() const { return 1 << lane_bits; }
  [[nodiscard]] Index count() const { return channel_sets * segments; }

  struct Corner {
    Index channel;
    Index time;
  };

  template <class Int>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Corner corner(Int number, int size) const {
    const Int inner = pop_digit(number, static_cast<Int>(channels_first ? channel_sets : segments));
    return {static_cast<Index>(channels_first ? inner : number) << lane_bits,
            static_cast<Index>(channels_first ? number : inner) * (size >> lane_bits)};
  }
};

template <class T>
void pack_envelopes(Executor exec, const int* sources, const Strided<const T, 2>& c,
                    const Strided<T, 2>& slots);

/// The real numbers that one host thread takes.
template <class T>
Index envelope_workspace_size();

template <class T>
void filter_envelopes_on_host(Executor exec, const PackedEnvelopes<T>& program,
                              const Signals<T>& signals, std::span<RealOf<T>> workspace);

template <class T>
void filter_envelopes_on_device(Executor exec, const PackedEnvelopes<T>& program,
                                const Signals<T>& signals);

}  // namespace karyon::detail::volterra_kernels
