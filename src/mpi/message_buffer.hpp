#pragma once

#include <karyon/mpi/detail/ranks.hpp>

#include "core/workspace.hpp"

namespace karyon::detail {

/// Memory that kernels and other ranks both use. Where MPI cannot reach a GPU's, it has a copy on
/// the host.
class MessageBuffer {
 public:
  MessageBuffer(Executor exec, const Ranks& ranks, const char* label, Index bytes);

  template <class T>
  [[nodiscard]] T* for_kernels() const {
    return static_cast<T*>(memory_.data());
  }
  template <class T>
  [[nodiscard]] std::span<T> for_ranks() {
    return {static_cast<T*>(staged_.empty() ? memory_.data() : staged_.data()), bytes_ / sizeof(T)};
  }

  /// Waits for the kernels, after which the ranks may read and write.
  void hand_to_ranks();
  void hand_to_kernels();

 private:
  Executor exec_;
  std::size_t bytes_;
  std::vector<std::byte> staged_;
  Allocation memory_;
};

}  // namespace karyon::detail
