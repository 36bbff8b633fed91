// Teams of one launch that wait for each other. A GPU need not start teams in order, so each draws
// a ticket when it does start, and may wait only for tasks of lower tickets.
#pragma once

#include <Kokkos_Atomic.hpp>

#include "backend/collectives.hpp"

namespace karyon::detail {

/// Counters in device memory, which are 0 at the launch. The whole team makes each call.
class Progress {
 public:
  explicit Progress(int* memory) : memory_(memory) {}

  /// The ints that so many counters take.
  static Index size(Index counters) { return (counters + 1) * pitch; }

  /// `shared` is a word of scratch.
  KOKKOS_FORCEINLINE_FUNCTION int ticket(const Team& team, int& shared) const {
    return from_first_thread(team, shared, [&] { return Kokkos::atomic_fetch_add(memory_, 1); });
  }

  /// Waits until two counters have reached `least`, and returns the smaller. What was written
  /// before they were set can then be read.
  KOKKOS_FORCEINLINE_FUNCTION int await(const Team& team, int& shared, Index first, Index second,
                                        int least) const {
    return from_first_thread(team, shared, [&] {
      int reached = 0;
      do {
        reached = smaller(read(first), read(second));
      } while (reached < least);
      Kokkos::memory_fence();
      return reached;
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void set(const Team& team, Index number, int value) const {
    plain_barrier(team);
    if (team.team_rank() != 0) return;
    Kokkos::memory_fence();
    Kokkos::atomic_max(counter(number), value);
  }

 private:
  /// Reads of one cache line take turns.
  static constexpr int pitch = 32;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int* counter(Index number) const {
    return memory_ + (number + 1) * pitch;
  }

  /// On CUDA, the atomic load of Kokkos writes as well, and so takes turns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int read(Index number) const {
#ifdef __CUDA_ARCH__
    return *static_cast<volatile int*>(counter(number));
#else
    return Kokkos::atomic_load(counter(number));
#endif
  }

  template <class Find>
  KOKKOS_FORCEINLINE_FUNCTION static int from_first_thread(const Team& team, int& shared,
                                                           const Find& find) {
    if (team.team_rank() == 0) shared = find();
    plain_barrier(team);
    const int found = shared;
    plain_barrier(team);
    return found;
  }

  int* memory_;
};

}  // namespace karyon::detail
