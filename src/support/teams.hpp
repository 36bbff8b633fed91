// Launching GPU kernels, and the intrinsics that they use, each beside its portable form.
#pragma once

#include <karyon/detail/compiler.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "support/device_limits.hpp"
#include "support/scalar.hpp"
#include "support/spaces.hpp"

#ifdef KARYON_SIMULATED_DEVICE
#include "simulated_team.hpp"
#endif

namespace karyon::detail {

/// The widest load that a GPU thread can make.
inline constexpr std::size_t packet_bytes = 16;

/// GPU memory is written in sectors, and a write of part of one is slow.
inline constexpr int sector_bytes = 32;

/// Neighbouring values, which a thread moves with the widest instruction that fits them.
template <class T, int Count = packet_bytes / sizeof(T)>
struct alignas(Count * sizeof(T) < packet_bytes ? Count * sizeof(T) : packet_bytes) Packet {
  static constexpr int count = Count;
  T value[Count];
};

struct League {
  Index teams;
  int team_size;
  std::size_t scratch_bytes = 0;
};

#ifdef KARYON_SIMULATED_DEVICE
using Team = simulated::Team;
#else
using Team = Kokkos::TeamPolicy<DeviceSpace>::member_type;
#endif

template <int MaxTeamSize, int ResidentTeams, class Kernel>
void launch_teams(Executor exec, const char* label, League league, const Kernel& kernel) {
#ifdef KARYON_SIMULATED_DEVICE
  simulated::launch(device_space(exec), label, league.teams, league.team_size, league.scratch_bytes,
                    kernel);
#else
  Kokkos::TeamPolicy<DeviceSpace, Kokkos::LaunchBounds<MaxTeamSize, ResidentTeams>, LightWeight>
      policy(device_space(exec), static_cast<int>(league.teams), league.team_size);
  if (league.scratch_bytes > 0) {
    policy.set_scratch_size(0, Kokkos::PerTeam(league.scratch_bytes + packet_bytes));
  }
  Kokkos::parallel_for(for_tools(label), policy, kernel);
#endif
}

/// Runs `kernel(team)` on every thread of a league. The compiler rations registers so that
/// `ResidentTeams` teams of `MaxTeamSize` threads fit on a multiprocessor, or as many as it holds.
template <int MaxTeamSize, int ResidentTeams, class Kernel>
void for_each_team(Executor exec, const char* label, League league, const Kernel& kernel) {
  constexpr int largest_team = 1024;
  constexpr int team = round_up(MaxTeamSize, 32);
  constexpr int threads = team * smaller(ResidentTeams, compiled_multiprocessor_threads / team);
  const DeviceLimits limits = device_limits(exec);
  // Kokkos refuses a launch unless the teams of its bounds fit the GPU that it runs on, scratch and
  // all. So the ration is stated as the fewest and largest teams, and as one where two do not fit.
  if constexpr (threads > largest_team) {
    if (limits.holds(2, league.team_size, league.scratch_bytes))
      return launch_teams<threads / 2, 2>(exec, label, league, kernel);
  }
  if (!limits.holds(1, league.team_size, league.scratch_bytes)) {
    throw std::runtime_error(std::string(label) + ": this GPU cannot hold a team of " +
                             std::to_string(league.team_size) + " threads and " +
                             std::to_string(league.scratch_bytes) +
                             " bytes of scratch; use a host execution space");
  }
  launch_teams<smaller(threads, largest_team), 1>(exec, label, league, kernel);
}

/// The team's scratch. A league that wants it aligned for more than packets asks for that much
/// more.
template <class T, std::size_t Alignment = packet_bytes>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(const Team& team) {
  void* scratch = team.team_shmem().get_shmem_aligned(0, Alignment);
#ifdef __CUDA_ARCH__
  // Only a pointer derived from a __shared__ array gets shared-memory instructions from nvcc.
  extern __shared__ char shared_memory[];
  scratch =
      shared_memory + (__cvta_generic_to_shared(scratch) - __cvta_generic_to_shared(shared_memory));
#endif
  return static_cast<T*>(scratch);
}

/// The value, hidden from the compiler, so that what follows from it is worked out again on each
/// turn of a loop, and does not occupy registers throughout.
KOKKOS_FORCEINLINE_FUNCTION Index recomputed(Index value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(value));
#endif
  return value;
}

/// Starts to copy a value from device memory to scratch. Where the GPU can do that without a
/// register, a thread keeps any number of loads in flight. Unless `Cached`, packets bypass the
/// first-level cache.
template <bool Cached, class T>
KOKKOS_FORCEINLINE_FUNCTION void copy_to_scratch(T* to, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  if constexpr (!Cached && alignof(T) == packet_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
                 "n"(sizeof(T)));
  } else {
    for (unsigned at = 0; at < sizeof(T); at += alignof(T)) {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address + at),
                   "l"(reinterpret_cast<const char*>(from) + at), "n"(alignof(T)));
    }
  }
#else
  *to = *from;
#endif
}

/// A team barrier for inner loops. That of Kokkos first asks how the team lies in its block.
KOKKOS_FORCEINLINE_FUNCTION void plain_barrier([[maybe_unused]] const Team& team) {
#ifdef __CUDA_ARCH__
  __syncthreads();
#else
  team.team_barrier();
#endif
}

/// A team barrier that also waits for every copy_to_scratch.
KOKKOS_FORCEINLINE_FUNCTION void await_scratch_copies(const Team& team) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  plain_barrier(team);
}

/// The sum of every thread's packet, with the same bits on all of them. The team's size is a power
/// of two, and `scratch` has a packet for each thread; it is free again on return.
template <int TeamSize, class T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Packet<T, Count> team_sum(const Team& team, Packet<T, Count> part,
                                                      Packet<T, Count>* scratch) {
#ifdef __CUDA_ARCH__
  constexpr int cluster = smaller(TeamSize, 32);
  KARYON_UNROLL
  for (int distance = cluster / 2; distance > 0; distance /= 2) {
    for (T& value : part.value) value += __shfl_xor_sync(~0U >> (32 - cluster), value, distance);
  }
#else
  constexpr int cluster = 1;
#endif
  if (team.team_rank() % cluster == 0) scratch[team.team_rank()] = part;
  team.team_barrier();
  Packet<T, Count> sum{};
  for (int rank = 0; rank < TeamSize; rank += cluster) {
    const Packet<T, Count> other = scratch[rank];
    for (int i = 0; i < Count; ++i) sum.value[i] += other.value[i];
  }
  team.team_barrier();
  return sum;
}

/// The sum of the values of all lower ranks. The team is whole warps, and `scratch` has a place for
/// each of those; it is in use until the next barrier.
template <int TeamSize>
KOKKOS_FORCEINLINE_FUNCTION int team_sum_before(const Team& team, int value,
                                                [[maybe_unused]] int* scratch) {
#ifdef __CUDA_ARCH__
  const int lane = team.team_rank() % 32;
  const int warp = team.team_rank() / 32;
  const auto sum_up_to_lane = [lane](int sum, int lanes) {
    KARYON_UNROLL
    for (int distance = 1; distance < lanes; distance *= 2) {
      const int lower = __shfl_up_sync(~0U, sum, distance);
      if (lane >= distance) sum += lower;
    }
    return sum;
  };
  const int in_warp = sum_up_to_lane(value, 32);
  if (lane == 31) scratch[warp] = in_warp;
  team.team_barrier();
  const int warps = sum_up_to_lane(lane < warp ? scratch[lane] : 0, TeamSize / 32);
  return __shfl_sync(~0U, warps, warp) + in_warp - value;
#else
  return team.team_scan(value);
#endif
}

/// Adds to a number in scratch, and returns what it was. CUDA's own atomic is several times faster
/// there than that of Kokkos, and merges the lanes that add one to the same counter.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scratch_add(T* number, std::type_identity_t<T> addend) {
#ifdef __CUDA_ARCH__
  return atomicAdd(number, addend);
#else
  return Kokkos::atomic_fetch_add(number, addend);
#endif
}

/// Asks for the cache line at `address`, which will soon be read.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Reads a number, and brings its whole line to the cache that all teams share. Memory gives a line
/// at once faster than it gives its parts to several teams.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_with_line(const T* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  if constexpr (sizeof(T) == 8) {
    std::uint64_t bits;
    asm volatile("ld.global.L2::128B.u64 %0, [%1];" : "=l"(bits) : "l"(address));
    return same_bits<T>(bits);
  } else if constexpr (sizeof(T) == 4) {
    std::uint32_t bits;
    asm volatile("ld.global.L2::128B.u32 %0, [%1];" : "=r"(bits) : "l"(address));
    return same_bits<T>(bits);
  }
#endif
  return *address;
}

/// The sum of `term(i)` over this thread's own [begin, end). Every thread of the team must call it,
/// because a warp shares out those of its ranges that are long.
template <class Sum, class Term>
KOKKOS_FORCEINLINE_FUNCTION Sum sum_over_range([[maybe_unused]] const Team& team, int begin,
                                               int end, const Term& term) {
  Sum sum{};
#ifdef __CUDA_ARCH__
  constexpr int long_range = 48;
  const int lane = team.team_rank() % 32;
  for (auto left = __ballot_sync(~0U, end - begin >= long_range); left != 0; left &= left - 1) {
    const int owner = __ffs(left) - 1;
    const int stop = __shfl_sync(~0U, end, owner);
    Sum part{};
    for (int i = __shfl_sync(~0U, begin, owner) + lane; i < stop; i += 32) part += term(i);
    for (int distance = 16; distance > 0; distance /= 2) {
      for (auto& value : part.value) value += __shfl_xor_sync(~0U, value, distance);
    }
    if (lane == owner) sum = part;
  }
  if (end - begin >= long_range) return sum;
#endif
  KARYON_UNROLL_BY(2)
  for (int i = begin; i < end; ++i) sum += term(i);
  return sum;
}

}  // namespace karyon::detail
