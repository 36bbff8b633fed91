// How GPU threads read one row of samples, of a known type, in any order.
#pragma once

#include <cstdint>

#include "backend/teams.hpp"

namespace karyon::detail::histogram_kernels {

/// Calls `visit` with this thread's share of the samples. Contiguous samples come in packets, two
/// at a time, which keeps enough loads in flight to saturate memory. Needs 16 threads or more.
template <class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_sample(const Strided<const T, 2>& samples, Index thread,
                                                 Index threads, const Visit& visit) {
  const Index size = samples.extent[1];
  if (samples.stride[1] != 1) {
    for (Index i = thread; i < size; i += threads) visit(samples(0, i));
    return;
  }
  const auto bytes_to_align = (0 - reinterpret_cast<std::uintptr_t>(samples.data)) % packet_bytes;
  const Index head = smaller(size, static_cast<Index>(bytes_to_align / sizeof(T)));
  const Index packet_count = (size - head) / Packet<T>::count;
  const Index tail = head + packet_count * Packet<T>::count;
  if (thread < head) visit(samples.data[thread]);
  if (tail + thread < size) visit(samples.data[tail + thread]);

  const auto visit_packet = [&](Packet<T> packet) {
    for (const T sample : packet.value) visit(sample);
  };
  const auto* packets = reinterpret_cast<const Packet<T>*>(samples.data + head);
  Index i = thread;
  KARYON_NO_UNROLL
  for (; i + threads < packet_count; i += 2 * threads) {
    const Packet<T> first = packets[i];
    const Packet<T> second = packets[i + threads];
    visit_packet(first);
    visit_packet(second);
  }
  if (i < packet_count) visit_packet(packets[i]);
}

}  // namespace karyon::detail::histogram_kernels
