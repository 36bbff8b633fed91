// The units in which a GPU moves memory.
#pragma once

#include <Kokkos_Macros.hpp>

#include <cstddef>

namespace karyon::detail {

/// The widest load that a GPU thread can make.
inline constexpr std::size_t packet_bytes = 16;

/// GPU memory is written in sectors, and a write of part of one is slow.
inline constexpr int sector_bytes = 32;

/// Neighbouring values, which a thread moves with the widest instruction that fits them.
template <class T, int Count = packet_bytes / sizeof(T)>
struct alignas(Count * sizeof(T) < packet_bytes ? Count * sizeof(T) : packet_bytes) Packet {
  static constexpr int count = Count;
  T value[Count];
};

/// With one load, for a complex number that is aligned to its size.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_cell(const T* cell) {
  const Packet<T, 1> packet = *reinterpret_cast<const Packet<T, 1>*>(cell);
  return packet.value[0];
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void write_cell(T* cell, const T& value) {
  *reinterpret_cast<Packet<T, 1>*>(cell) = {{value}};
}

}  // namespace karyon::detail
