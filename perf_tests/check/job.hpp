#pragma once

#include "check/row.hpp"

namespace karyon::check {

/// The ranks that mpirun or srun started, or else this process alone. Build it before Kokkos
/// starts.
class Job {
 public:
  Job(int& argc, char**& argv);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }

  /// This rank's host, number and GPU.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] std::vector<Measurement> gather(Measurement own) const;

  /// Ends the other ranks, which would wait for this one for ever.
  void abandon() const;

 private:
  [[maybe_unused]] bool uses_mpi_ = false;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace karyon::check
