#include "recorder.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <utility>

namespace karyon::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Events seen;

void on_kernel(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  seen.kernels.push_back({label, instance});
}

void on_fence(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  // Kokkos itself may fence around each event, for the sake of the tool.
  if (std::string(label).find("Profile Tool Fence") == std::string::npos)
    seen.fences.push_back({label, instance});
}

/// Listens for as long as it lives.
struct Listener {
  Listener() {
    seen = {};
    tools::set_begin_parallel_for_callback(on_kernel);
    tools::set_begin_parallel_reduce_callback(on_kernel);
    tools::set_begin_parallel_scan_callback(on_kernel);
    tools::set_begin_fence_callback(on_fence);
    tools::set_push_region_callback([](const char* label) {
      seen.regions.push_back({label});
      ++seen.open_regions;
    });
    tools::set_pop_region_callback([] { --seen.open_regions; });
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          // Kokkos announces 0 bytes of second-level scratch whenever it launches CUDA teams.
          if (bytes > 0) seen.allocations.push_back({label, 0, bytes});
          seen.bytes_held += static_cast<std::int64_t>(bytes);
        });
    tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          seen.bytes_held -= static_cast<std::int64_t>(bytes);
        });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() { tools::set_callbacks(before); }

  tools::EventSet before = tools::get_callbacks();
};

}  // namespace

bool Events::launched(const std::string& label) const {
  return std::any_of(kernels.begin(), kernels.end(),
                     [&](const Event& kernel) { return kernel.label == label; });
}

std::uint64_t Events::bytes_under(const std::string& prefix) const {
  std::uint64_t bytes = 0;
  for (const Event& event : allocations) bytes += event.label.starts_with(prefix) ? event.bytes : 0;
  return bytes;
}

Events record(const std::function<void()>& call) {
  const Listener listener;
  call();
  return seen;
}

}  // namespace karyon::test
