// What the GPU can hold. Every choice of kernel, and every launch, asks here.
#pragma once

#include <cstddef>
#include <optional>

#include "backend/execution.hpp"
#include "backend/scalar.hpp"

namespace karyon::detail {

struct LaunchShape {
  Index teams;
  int team_size;
  std::size_t scratch_bytes = 0;
};

struct DeviceLimits {
  int multiprocessors;
  int multiprocessor_threads;
  std::size_t multiprocessor_scratch_bytes;
  std::size_t team_scratch_bytes;  ///< for a team of any size, after Kokkos has taken its part
  int lanes;                       ///< of a warp: 32 or 64
  bool matrix_instruction;         ///< in double, and faster than plain multiply-adds

  [[nodiscard]] int resident_threads() const { return multiprocessors * multiprocessor_threads; }

  /// The same, where a multiprocessor has or needs no more than `most`.
  [[nodiscard]] int resident_threads(int most) const {
    return multiprocessors * smaller(multiprocessor_threads, most);
  }

  /// The teams that run at once, of a kernel whose registers allow `most` on a multiprocessor.
  [[nodiscard]] int resident_teams(int team_size, int most) const {
    return multiprocessors * larger(smaller(multiprocessor_threads / team_size, most), 1);
  }

  /// A smaller team leaves Kokkos a smaller part.
  [[nodiscard]] std::size_t scratch_bytes_for([[maybe_unused]] int team_size) const {
#ifdef KOKKOS_ENABLE_SYCL
    return team_scratch_bytes;
#else
    return team_scratch_bytes + sizeof(double) * (1024 - team_size);
#endif
  }

  /// What a team takes of its multiprocessor's scratch, with Kokkos' part.
  [[nodiscard]] static std::size_t scratch_taken(int team_size, std::size_t scratch_bytes) {
    return scratch_bytes + sizeof(double) * team_size + 64;
  }

  /// Whether a multiprocessor holds that many such teams.
  [[nodiscard]] bool holds(int teams, int team_size, std::size_t scratch_bytes) const {
    return teams * team_size <= multiprocessor_threads &&
           scratch_bytes <= scratch_bytes_for(team_size) &&
           teams * scratch_taken(team_size, scratch_bytes) <= multiprocessor_scratch_bytes;
  }
};

// What the build's architecture allows. Its code may also run on later GPUs, with other limits.
#if defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_AMPERE87) ||  \
    defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120) || \
    defined(KOKKOS_ARCH_BLACKWELL121)
inline constexpr int compiled_multiprocessor_threads = 1536;
#elif defined(KOKKOS_ARCH_PASCAL) || defined(KOKKOS_ARCH_VOLTA) ||            \
    defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER) ||           \
    defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103) || \
    !defined(KARYON_HAS_DEVICE)
inline constexpr int compiled_multiprocessor_threads = 2048;
#else
inline constexpr int compiled_multiprocessor_threads = 1024;
#endif

#if (defined(KOKKOS_ENABLE_CUDA) &&                                   \
     (defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER) || \
      defined(KOKKOS_ARCH_BLACKWELL100))) ||                          \
    !defined(KARYON_HAS_DEVICE)
inline constexpr bool compiled_matrix_instruction = true;
#else
inline constexpr bool compiled_matrix_instruction = false;
#endif

/// For an instance that is on_device.
DeviceLimits device_limits(Executor exec);

/// Later calls keep to these limits in place of the device's own, so that one GPU can test what
/// a smaller one would run.
void assume_device_limits(const DeviceLimits& limits);

/// All that a choice of kernel may know of where it will run.
struct Machine {
  int threads;
  std::optional<DeviceLimits> gpu = {};
};

Machine machine_of(Executor exec);

}  // namespace karyon::detail
