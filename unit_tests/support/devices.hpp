// The limits of some GPUs, for tests that have none or another.
#pragma once

#include <karyon/detail/arguments.hpp>

#include <map>
#include <optional>
#include <string>

#include "backend/device_limits.hpp"

namespace karyon::test {

inline const std::map<std::string, detail::DeviceLimits> devices = {
    {"H100", {132, 2048, 228 << 10, 39 << 10, 32, true}},
    {"A10", {72, 1536, 100 << 10, 39 << 10, 32, false}},
    {"T4", {40, 1024, 64 << 10, 39 << 10, 32, false}},
    {"MI250", {110, 2048, 64 << 10, 55 << 10, 64, false}}};

/// Those that the library goes by, for a test that uses the GPU kernels.
inline detail::DeviceLimits gpu_limits() {
  const Kokkos::DefaultExecutionSpace exec;
  return detail::device_limits(detail::executor(exec));
}

/// While it lives, the library takes the GPU to have one multiprocessor.
class OneMultiprocessor {
 public:
  explicit OneMultiprocessor(bool has_gpu) {
    if (!has_gpu) return;
    detail::DeviceLimits limits = whole_.emplace(gpu_limits());
    limits.multiprocessors = 1;
    detail::assume_device_limits(limits);
  }
  OneMultiprocessor(const OneMultiprocessor&) = delete;
  OneMultiprocessor& operator=(const OneMultiprocessor&) = delete;
  ~OneMultiprocessor() {
    if (whole_) detail::assume_device_limits(*whole_);
  }

 private:
  std::optional<detail::DeviceLimits> whole_;
};

}  // namespace karyon::test
