// GPU teams on the host, so that a machine with no GPU still tests the GPU kernels, under the
// address sanitizer too. Each thread of a team is a coroutine that runs up to its next barrier.
// This file takes the place of the library's own, by coming first on the include path.
#pragma once

#include <cstddef>

#include <functional>

#include "backend/device_limits.hpp"
#include "backend/spaces.hpp"

namespace karyon::detail {

/// The part of a Kokkos team handle that the kernels use.
class Team {
 public:
  struct Scratch {
    void* start;

    [[nodiscard]] void* get_shmem_aligned(std::size_t /*size*/, std::size_t /*alignment*/) const {
      return start;
    }
  };

  Team(int league_rank, int league_size, int team_rank, int team_size, void* scratch)
      : league_rank_(league_rank),
        league_size_(league_size),
        team_rank_(team_rank),
        team_size_(team_size),
        scratch_{scratch} {}

  [[nodiscard]] int league_rank() const { return league_rank_; }
  [[nodiscard]] int league_size() const { return league_size_; }
  [[nodiscard]] int team_rank() const { return team_rank_; }
  [[nodiscard]] int team_size() const { return team_size_; }
  [[nodiscard]] Scratch team_shmem() const { return scratch_; }
  void team_barrier() const;
  [[nodiscard]] int team_scan(int value) const;

 private:
  int league_rank_;
  int league_size_;
  int team_rank_;
  int team_size_;
  Scratch scratch_;
};

void simulate_teams(Executor exec, const char* label, LaunchShape shape,
                    const std::function<void(const Team&)>& kernel);

template <int MaxTeamSize, int ResidentTeams, class Kernel>
void launch_teams(Executor exec, const char* label, LaunchShape shape, const Kernel& kernel) {
  simulate_teams(exec, label, shape, kernel);
}

}  // namespace karyon::detail
