#pragma once

#include <cstdint>

#include "backend/scalar.hpp"

namespace karyon::detail {

/// A code for a sequence of numbers, by which ranks can tell that theirs differ.
class Fingerprint {
 public:
  template <class T>
  KOKKOS_FUNCTION void add(T number) {
    // Adding zero makes -0 and +0 alike. Each step is one-to-one, and spreads every bit over all.
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    if constexpr (std::is_integral_v<T>) {
      bits_ = (bits_ + odd) ^ static_cast<std::uint64_t>(number);
    } else {
      bits_ = (bits_ + odd) ^ same_bits<std::uint64_t>(number + 0.0);
    }
    for (int round = 0; round < 2; ++round) bits_ = (bits_ ^ bits_ >> 32) * odd;
  }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t bits() const { return bits_; }
  /// As much of it as a double holds.
  [[nodiscard]] double value() const { return static_cast<double>(bits_ >> 11); }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace karyon::detail
