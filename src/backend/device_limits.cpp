#include "backend/device_limits.hpp"

#include <algorithm>

#include "backend/spaces.hpp"

namespace karyon::detail {
namespace {

std::optional<DeviceLimits> assumed_limits;

DeviceLimits limits_of([[maybe_unused]] const DeviceSpace& space) {
  using Policy = Kokkos::TeamPolicy<DeviceSpace>;
  static const int scratch_bytes = Policy::scratch_size_max(0);  // asking allocates
  DeviceLimits limits{};
  // Whole KiB, of which the rest serves to align it.
  limits.team_scratch_bytes = static_cast<std::size_t>(scratch_bytes - 16) >> 10 << 10;
  limits.lanes = std::clamp(Policy::vector_length_max(), 32, 64);
#if defined(KOKKOS_ENABLE_CUDA)
  const cudaDeviceProp& device = space.cuda_device_prop();
  limits.multiprocessors = device.multiProcessorCount;
  limits.multiprocessor_threads = device.maxThreadsPerMultiProcessor;
  limits.multiprocessor_scratch_bytes = device.sharedMemPerMultiprocessor;
  // A100, H100 and B200. The other GPUs of their generations are slow in double either way.
  limits.matrix_instruction =
      compiled_matrix_instruction && device.major >= 8 && device.major <= 10 && device.minor == 0;
#elif defined(KOKKOS_ENABLE_HIP)
  const hipDeviceProp_t& device = DeviceSpace::hip_device_prop();
  limits.multiprocessors = device.multiProcessorCount;
  limits.multiprocessor_threads = device.maxThreadsPerMultiProcessor;
  limits.multiprocessor_scratch_bytes = device.maxSharedMemoryPerMultiProcessor;
#else
  // Kokkos tells no more than the threads of the whole device, and the scratch of one team.
  limits.multiprocessor_threads = 1024;
  limits.multiprocessors = ceil_div(space.concurrency(), limits.multiprocessor_threads);
  limits.multiprocessor_scratch_bytes = 2 * limits.team_scratch_bytes;
#endif
  return limits;
}

}  // namespace

DeviceLimits device_limits(Executor exec) {
  return assumed_limits ? *assumed_limits : limits_of(device_space(exec));
}

void assume_device_limits(const DeviceLimits& limits) { assumed_limits = limits; }

Machine machine_of(Executor exec) {
  if (!on_device(exec)) return {concurrency(exec)};
  return {concurrency(exec), device_limits(exec)};
}

}  // namespace karyon::detail
