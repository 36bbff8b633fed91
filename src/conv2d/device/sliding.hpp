// A thread's neighbouring outputs along one axis, from cells and taps in scratch.
#pragma once

#include "backend/packets.hpp"
#include "backend/scalar.hpp"

namespace karyon::detail::conv2d_kernels {

/// A window of cells, which slides down from the last taps. Its registers change their roles and
/// never their contents, so each packet of taps costs one packet of cells.
template <class T, int Filters, int Outputs>
class SlidingWindow {
 public:
  using Sums = T[Filters][Outputs];

  template <class Cells>
  KOKKOS_FORCEINLINE_FUNCTION void add(Sums& sums, const Packet<T>* taps, int count,
                                       const Cells& cells) {
    int packet = static_cast<int>(static_cast<unsigned>(count - 1) / width);
    KARYON_UNROLL
    for (int p = 0; p < packets; ++p) put(p, cells(packet + p));
    add_taps<0>(sums, taps + packet * Filters, count - packet * width);
    while (slides<packets - 1>(sums, taps, packet, cells)) {
    }
  }

 private:
  static constexpr int width = Packet<T>::count;
  static constexpr int packets = Outputs / width + 1;

  KOKKOS_FORCEINLINE_FUNCTION void put(int place, const Packet<T> cells) {
    KARYON_UNROLL
    for (int i = 0; i < width; ++i) window_[place * width + i] = cells.value[i];
  }

  /// Takes the next packets of taps, until the registers have their first roles or the taps end.
  template <int First, class Cells>
  KOKKOS_FORCEINLINE_FUNCTION bool slides(Sums& sums, const Packet<T>* taps, int& packet,
                                          const Cells& cells) {
    if (--packet < 0) return false;
    put(First, cells(packet));
    add_taps<First>(sums, taps + packet * Filters, width);
    if constexpr (First > 0) return slides<First - 1>(sums, taps, packet, cells);
    return true;
  }

  template <int First>
  KOKKOS_FORCEINLINE_FUNCTION void add_taps(Sums& sums, const Packet<T>* taps, int used) const {
    KARYON_UNROLL
    for (int k = 0; k < Filters; ++k) add_from<First, 0>(sums[k], taps[k], used);
  }

  template <int First, int Tap>
  KOKKOS_FORCEINLINE_FUNCTION void add_from(T (&sums)[Outputs], const Packet<T> taps,
                                            int used) const {
    KARYON_UNROLL
    for (int i = 0; i < Outputs; ++i)
      sums[i] += taps.value[Tap] * window_[(First * width + i + Tap) % (packets * width)];
    if constexpr (Tap + 1 < width) {
      if (Tap + 1 < used) add_from<First, Tap + 1>(sums, taps, used);
    }
  }

  T window_[packets * width];
};

/// Adds tap(t, k) cell(i + t) to sums[k][i], for `count` taps. `taps` has a packet of each filter
/// in turn, and `cells(p)` gives packet p, of which the last may lie past every window.
template <class T, int Filters, int Outputs, class Cells>
KOKKOS_FORCEINLINE_FUNCTION void add_sliding(T (&sums)[Filters][Outputs], const Packet<T>* taps,
                                             int count, const Cells& cells) {
  SlidingWindow<T, Filters, Outputs> window;
  window.add(sums, taps, count, cells);
}

/// Puts a thread's sums side by side in scratch.
template <class T, int Outputs>
KOKKOS_FORCEINLINE_FUNCTION void store_packets(Packet<T>* to, const T (&sums)[Outputs]) {
  constexpr int width = Packet<T>::count;
  KARYON_UNROLL
  for (int p = 0; p < Outputs / width; ++p) {
    Packet<T> packet;
    KARYON_UNROLL
    for (int i = 0; i < width; ++i) packet.value[i] = sums[p * width + i];
    to[p] = packet;
  }
}

}  // namespace karyon::detail::conv2d_kernels
