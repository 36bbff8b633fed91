// The sum over blocks that are packed in rows, for a few consecutive outputs at once. Output n sees
// at lag i what output 0 sees at lag i - n, so one short window of samples serves a whole block
// from registers, and each coefficient that is loaded serves every output.
//
// One code serves rows of every width, by leaving early. Code for each width would overflow a GPU's
// instruction cache as soon as its teams fall out of step.
#pragma once

#include "backend/shared_math.hpp"
#include "backend/words.hpp"
#include "volterra/series_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// `Thread` says how one back end computes. It has
///   Number, Value   the scalar; and a sample, which on the host is a vector of them
///   Coefficient     either of those
///   outputs, width  how many of those it takes at once, and its longest row
///   load(sample)    a Value
///   packet(h)       something whose `value[i]` is coefficient i of the packet at h
///   spread(h)       a coefficient as a Value
template <class Thread>
class RowSum {
 public:
  using Number = typename Thread::Number;
  using Value = typename Thread::Value;
  using Coefficient = typename Thread::Coefficient;
  static constexpr int outputs = Thread::outputs;

  Value y[outputs];

  /// Adds a block, whose coefficients at `h` are followed by room for a packet. `newest(level)` is
  /// where output 0 has its sample at lag 0, for the levels i, l and j. `ones` has a 1 for each
  /// output, and stands in for the factors that a term does not have, so that one code serves every
  /// order.
  template <class Newest>
  KARYON_INLINE void add(const TermLayout& term, const Block& block, const Coefficient* h,
                         const Newest& newest, const Value* ones) {
    const int pitch = round_up(static_cast<unsigned>(block.inner.size()), packet_size);
    const int padding = pitch - block.inner.size();
    const int first_i = block.inner.end - pitch;
    Window window;
    load_window<0>(newest(0) - first_i + outputs - 1, padding, pitch, window);

    const Value* const outer = term.order >= 2 ? newest(1) : ones;
    const RealOf<Number> outer_sign = term.conjugates ? -1 : 1;
    // Where the fold keeps i <= l, a row has only zeros past that.
    const int diagonal = term.fold == Fold::i_l ? first_i - 1 : -pitch;
    Value middle[outputs] = {};
    auto packet = Thread::packet(h);
    KARYON_NO_UNROLL
    for (int l = block.outer.begin; l < block.outer.end; ++l) {
      const int length = smaller(pitch, l - diagonal);
      Value sums[outputs];
      multiply_row<0>(h, padding, length, window, packet, sums);
      h += pitch;
      if (length < pitch) packet = Thread::packet(h);
      KARYON_UNROLL_BY(64)
      for (int n = 0; n < outputs; ++n) {
        Value x_l = Thread::load(outer - l + n);
        if constexpr (is_complex<Value>) x_l.im *= outer_sign;
        middle[n] = add_product(middle[n], sums[n], x_l);
      }
    }
    const Value* const x_j = (term.order == 3 ? newest(2) : ones) - block.middle.begin;
    KARYON_UNROLL_BY(64)
    for (int n = 0; n < outputs; ++n) y[n] = add_product(y[n], middle[n], Thread::load(x_j + n));
  }

 private:
  static constexpr int packet_size = row_packet<Number>;

  /// Place i of a row meets window[outputs - 1 - n + i] for output n.
  using Window = Value[Thread::width + outputs - 1];

  /// Loads what the packets from place `I` on need. What only padding meets may not be staged.
  template <int I>
  KARYON_INLINE static void load_window(const Value* newest, int padding, int pitch,
                                        Window& window) {
    KARYON_UNROLL_BY(64)
    for (int k = I == 0 ? 0 : outputs - 1 + I; k < outputs - 1 + I + packet_size; ++k)
      window[k] = Thread::load(newest - (k < packet_size - 1 ? larger(k, padding) : k));
    if constexpr (I + packet_size < Thread::width) {
      if (I + packet_size < pitch) load_window<I + packet_size>(newest, padding, pitch, window);
    }
  }

  /// Sums a row from place `I` on. `ahead` is the packet there, and becomes that after the last.
  template <int I, class Packet>
  KARYON_INLINE static void multiply_row(const Coefficient* h, int padding, int length,
                                         const Window& window, Packet& ahead,
                                         Value (&sums)[outputs]) {
    const Packet packet = ahead;
    ahead = Thread::packet(h + I + packet_size);
    constexpr int last = packet_size - 1;
    KARYON_UNROLL
    for (int i = last; i >= 0; --i) {
      if (I == 0 && i < last && i < padding) break;
      const auto coefficient = Thread::spread(packet.value[i]);
      KARYON_UNROLL_BY(64)
      for (int n = 0; n < outputs; ++n) {
        const Value& x = window[outputs - 1 - n + I + i];
        sums[n] = I == 0 && i == last ? coefficient * x : add_product(sums[n], coefficient, x);
      }
    }
    if constexpr (I + packet_size < Thread::width) {
      if (I + packet_size < length)
        multiply_row<I + packet_size>(h, padding, length, window, ahead, sums);
    }
  }
};

}  // namespace karyon::detail::volterra_kernels
