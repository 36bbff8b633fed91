#pragma once

#include <cstddef>

#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {

/// How one allocation is divided: the coefficients, the table of blocks, the workspace, and the
/// past of each channel that is streamed. The row kernels read a packet past the coefficients, and
/// so into the table.
template <class T>
class Storage {
 public:
  Storage(Executor exec, const Outline& outline, Index channels)
      : outline_(outline),
        channels_(channels),
        table_(outline.size * number_bytes),
        workspace_(round_up(table_ + outline.blocks * Index{sizeof(Block)}, widest_vector_bytes)),
        past_(workspace_ + workspace_size<T>(exec, outline) * number_bytes) {}

  [[nodiscard]] Index bytes() const { return past_ + channels_ * kept() * number_bytes; }

  [[nodiscard]] Packed<T> series(std::byte* memory) const {
    return {outline_, reinterpret_cast<Block*>(memory + table_), reinterpret_cast<T*>(memory)};
  }

  [[nodiscard]] std::span<T> workspace(std::byte* memory) const {
    return {reinterpret_cast<T*>(memory + workspace_), reinterpret_cast<T*>(memory + past_)};
  }

  [[nodiscard]] Strided<T, 2> past(std::byte* memory) const {
    return {reinterpret_cast<T*>(memory + past_), {channels_, kept()}, {kept(), 1}};
  }

 private:
  static constexpr Index number_bytes = sizeof(T);
  static constexpr Index widest_vector_bytes = 64;

  [[nodiscard]] Index kept() const { return outline_.memory - 1; }

  Outline outline_;
  Index channels_;
  Index table_;
  Index workspace_;
  Index past_;
};

}  // namespace karyon::detail::volterra_kernels
