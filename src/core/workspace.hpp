#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/strided.hpp>

#include <cstddef>

namespace karyon::detail {

/// Uninitialised memory for the kernels that one call puts on `exec`, aligned for any vector and
/// shown to Kokkos Tools under `label`. A View cannot serve: freeing one fences every instance.
class Allocation {
 public:
  /// A GPU-aware MPI may fail on memory from a stream's pool. Freeing any other waits for the
  /// device.
  enum class Use { in_kernels, between_processes };

  Allocation(Executor exec, const char* label, std::size_t bytes, Use use = Use::in_kernels);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] void* data() const { return data_; }

 private:
  Executor exec_;
  const char* label_;
  std::size_t bytes_;
  bool pooled_;
  void* data_ = nullptr;
};

template <class T>
class Workspace {
 public:
  Workspace(Executor exec, const char* label, Index count)
      : allocation_(exec, label, static_cast<std::size_t>(count) * sizeof(T)) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(allocation_.data()); }

 private:
  Allocation allocation_;
};

/// These copy between the host and the memory of `exec`, and wait for that. An upload is to a GPU.
void upload(Executor exec, void* to, const void* from, std::size_t bytes);
void download(Executor exec, void* to, const void* from, std::size_t bytes);

}  // namespace karyon::detail
