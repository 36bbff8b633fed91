// The limits of some GPUs, for tests that have none or another.
#pragma once

#include <karyon/detail/arguments.hpp>

#include <map>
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

}  // namespace karyon::test
