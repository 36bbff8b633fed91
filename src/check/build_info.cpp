#include "check/build_info.hpp"

#include <Kokkos_Core.hpp>

#include <fstream>

#include "support/vector.hpp"

namespace karyon::check {
namespace {

std::string device_name() {
#if defined(KOKKOS_ENABLE_CUDA)
  return Kokkos::Cuda().cuda_device_prop().name;
#elif defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
  return "a GPU";
#else
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "the host";
#endif
}

}  // namespace

BuildInfo build_info() {
  using std::to_string;
  const Kokkos::DefaultExecutionSpace exec;
  return {{"version", KARYON_VERSION},
          {"commit", KARYON_COMMIT},
          {"kokkos", to_string(KOKKOS_VERSION_MAJOR) + "." + to_string(KOKKOS_VERSION_MINOR) + "." +
                         to_string(KOKKOS_VERSION_PATCH)},
          {"execution_space", Kokkos::DefaultExecutionSpace::name()},
          {"threads", to_string(exec.concurrency())},
          {"device", device_name()},
          {"host_vector_bits", to_string(8 * detail::vector_bytes)}};
}

}  // namespace karyon::check
