// What Kokkos Tools sees of a call.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace karyon::test {

struct Event {
  std::string label;
  std::uint32_t instance = 0;
  std::uint64_t bytes = 0;
};

struct Events {
  std::vector<Event> kernels;
  std::vector<Event> fences;
  std::vector<Event> regions;
  std::vector<Event> allocations;
  int open_regions = 0;
  std::int64_t bytes_held = 0;

  [[nodiscard]] bool launched(const std::string& label) const;
  /// All that was allocated under labels that start with `prefix`.
  [[nodiscard]] std::uint64_t bytes_under(const std::string& prefix) const;
};

Events record(const std::function<void()>& call);

}  // namespace karyon::test
