#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace karyon::perf {

/// While it lives, finds the most that Karyon's plans and workspaces hold at once, as Kokkos Tools
/// sees it. It makes Kokkos fence, so nothing may be timed meanwhile.
class MemoryMeter {
 public:
  MemoryMeter() {
    held_ = peak_ = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(count<1>);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(count<-1>);
  }
  MemoryMeter(const MemoryMeter&) = delete;
  MemoryMeter& operator=(const MemoryMeter&) = delete;
  ~MemoryMeter() { Kokkos::Tools::Experimental::set_callbacks(before_); }

  [[nodiscard]] static double peak_bytes() { return peak_; }

 private:
  template <int Sign>
  static void count(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
                    std::uint64_t bytes) {
    const std::string_view name(label);
    if (!name.starts_with("karyon::") || name.starts_with("karyon::check::")) return;
    held_ += Sign * static_cast<double>(bytes);
    peak_ = std::max(peak_, held_);
  }

  static inline double held_ = 0;
  static inline double peak_ = 0;
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

}  // namespace karyon::perf
