#include "common/build_info.hpp"

#include <Kokkos_Core.hpp>
#include <karyon/version.hpp>

#include <fstream>

#include "backend/vector.hpp"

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
  const auto version = [](int major, int minor, int patch) {
    return to_string(major) + "." + to_string(minor) + "." + to_string(patch);
  };
  const Kokkos::DefaultExecutionSpace exec;
  return {{"version", version(KARYON_VERSION_MAJOR, KARYON_VERSION_MINOR, KARYON_VERSION_PATCH)},
          {"commit", KARYON_COMMIT},
          {"kokkos", version(KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR, KOKKOS_VERSION_PATCH)},
          {"execution_space", Kokkos::DefaultExecutionSpace::name()},
          {"threads", to_string(exec.concurrency())},
          {"device", device_name()},
          {"host_vector_bits", to_string(8 * detail::vector_bytes)}};
}

}  // namespace karyon::check
