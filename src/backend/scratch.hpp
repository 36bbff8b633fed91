// A team's scratch as typed arrays. A kernel lists them once, in the constructor of a struct that
// takes a ScratchArena and some sizes. That list gives the kernel its pointers, and the launch its
// size.
#pragma once

#include <cstddef>

#include "backend/scalar.hpp"

namespace karyon::detail {

class ScratchArena {
 public:
  /// With a null `start`, it only counts.
  KOKKOS_FORCEINLINE_FUNCTION explicit ScratchArena(void* start) : next_(start) {}

  /// The next `count` elements. The arrays before them must leave them aligned.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* take(int count) {
    T* const array = overlay<T>(count);
#ifndef KARYON_DEVICE_PASS
    taken_ += count * sizeof(T);
    if (array == nullptr) return nullptr;
#endif
    next_ = array + count;
    return array;
  }

  /// The same, for an array that shares its memory with those that are taken after it.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* overlay(int count) {
    bytes_ = larger(bytes_, taken_ + count * sizeof(T));
    return static_cast<T*>(next_);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void* next_;
  std::size_t taken_ = 0;
  std::size_t bytes_ = 0;
};

template <class Arrays, class... Sizes>
std::size_t scratch_bytes(const Sizes&... sizes) {
  ScratchArena arena(nullptr);
  [[maybe_unused]] const Arrays arrays(arena, sizes...);
  return arena.bytes();
}

}  // namespace karyon::detail
