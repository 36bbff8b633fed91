#pragma once

#include <cstddef>

#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {

/// How one allocation is divided: the coefficients, the table of blocks, the sums of a split
/// kernel, and the past of each channel that is streamed. The row kernels read a packet past the
/// coefficients, and so into the table.
template <class T>
class Storage {
 public:
  Storage(Executor exec, const Outline& outline, Index channels)
      : outline_(outline),
        channels_(channels),
        table_(outline.size * number_bytes),
        partial_sums_(table_ + outline.blocks * Index{sizeof(Block)}),
        past_(partial_sums_ + partial_sums_size(exec, outline) * number_bytes) {}

  [[nodiscard]] Index bytes() const { return past_ + channels_ * kept() * number_bytes; }

  [[nodiscard]] Packed<T> series(std::byte* memory) const {
    return {outline_, reinterpret_cast<Block*>(memory + table_), reinterpret_cast<T*>(memory)};
  }

  [[nodiscard]] T* partial_sums(std::byte* memory) const {
    return reinterpret_cast<T*>(memory + partial_sums_);
  }

  [[nodiscard]] Strided<T, 2> past(std::byte* memory) const {
    return {reinterpret_cast<T*>(memory + past_), {channels_, kept()}, {kept(), 1}};
  }

 private:
  static constexpr Index number_bytes = sizeof(T);

  [[nodiscard]] Index kept() const { return outline_.memory - 1; }

  Outline outline_;
  Index channels_;
  Index table_;
  Index partial_sums_;
  Index past_;
};

}  // namespace karyon::detail::volterra_kernels
