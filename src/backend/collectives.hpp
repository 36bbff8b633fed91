// What the threads of a GPU team do together, each beside its portable form.
#pragma once

#include "backend/intrinsics.hpp"
#include "backend/packets.hpp"
#include "backend/scalar.hpp"
#include "backend/team_launch.hpp"

namespace karyon::detail {

/// A team barrier for inner loops. That of Kokkos first asks how the team lies in its block.
KOKKOS_FORCEINLINE_FUNCTION void plain_barrier([[maybe_unused]] const Team& team) {
#ifdef __CUDA_ARCH__
  __syncthreads();
#else
  team.team_barrier();
#endif
}

/// A barrier for each 32 neighbouring threads, which the whole team must reach.
KOKKOS_FORCEINLINE_FUNCTION void warp_barrier([[maybe_unused]] const Team& team) {
#ifdef __CUDA_ARCH__
  __syncwarp();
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

/// The value of the thread whose rank differs in one of the lowest five bits. `scratch` has a place
/// for each thread; it is free again on return.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T from_partner([[maybe_unused]] const Team& team, T value, int bit,
                                           [[maybe_unused]] T* scratch) {
#ifdef __CUDA_ARCH__
  return __shfl_xor_sync(~0U, value, bit);
#else
  scratch[team.team_rank()] = value;
  team.team_barrier();
  value = scratch[team.team_rank() ^ bit];
  team.team_barrier();
  return value;
#endif
}

/// Every thread starts to copy `Count` numbers that lie `stride` apart, or else gives null for a
/// constant. `to(rank, i)` is where they go. Neighbouring lanes take neighbouring numbers of one
/// thread.
template <int Count, class T, class To>
KOKKOS_FORCEINLINE_FUNCTION void copy_runs_to_scratch(int rank, const T* from, Index stride,
                                                      T constant, const To& to) {
#ifdef __CUDA_ARCH__
  constexpr int lanes = smaller<int>(Count, sector_bytes / sizeof(T));
#else
  constexpr int lanes = 1;
#endif
  const int first = static_cast<int>(static_cast<unsigned>(rank) % lanes);
  KARYON_UNROLL
  for (int turn = 0; turn < lanes; ++turn) {
    const T* run = from;
    int owner = rank;
#ifdef __CUDA_ARCH__
    owner = (rank & ~31) + turn * (32 / lanes) + (rank & 31) / lanes;
    run = same_bits<const T*>(__shfl_sync(~0U, same_bits<std::uint64_t>(from), owner));
#endif
    KARYON_UNROLL
    for (int i = 0; i < Count; i += lanes) {
      if (run == nullptr) {
        *to(owner, first + i) = constant;
      } else {
        copy_to_scratch<true>(to(owner, first + i), run + (first + i) * stride);
      }
    }
  }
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

/// Calls `sum.add(term(i))` for this thread's own [begin, end). Every thread of the team must call
/// it, because a warp shares out those of its ranges that are long, and joins the parts by +=.
template <class Sum, class Term>
KOKKOS_FORCEINLINE_FUNCTION void add_range([[maybe_unused]] const Team& team, Sum& sum, int begin,
                                           int end, const Term& term) {
#ifdef __CUDA_ARCH__
  constexpr int long_range = 48;
  struct Words {
    int value[sizeof(Sum) / sizeof(int)];
  };
  const int lane = team.team_rank() % 32;
  for (auto left = __ballot_sync(~0U, end - begin >= long_range); left != 0; left &= left - 1) {
    const int owner = __ffs(left) - 1;
    const int stop = __shfl_sync(~0U, end, owner);
    Sum part{};
    for (int i = __shfl_sync(~0U, begin, owner) + lane; i < stop; i += 32) part.add(term(i));
    KARYON_NO_UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
      auto words = same_bits<Words>(part);
      for (int& word : words.value) word = __shfl_xor_sync(~0U, word, distance);
      part += same_bits<Sum>(words);
    }
    if (lane == owner) sum += part;
  }
  if (end - begin >= long_range) return;
#endif
  KARYON_UNROLL_BY(2)
  for (int i = begin; i < end; ++i) sum.add(term(i));
}

}  // namespace karyon::detail
