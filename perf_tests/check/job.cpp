#include "check/job.hpp"

#include <unistd.h>
#include <Kokkos_Core.hpp>
#ifdef KARYON_HAS_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <cstdlib>

namespace karyon::check {

#ifdef KARYON_HAS_MPI

Job::Job(int& argc, char**& argv) {
  // With no launcher, as on a login node, starting MPI may fail.
  constexpr std::array launchers{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID",
                                 "MV2_COMM_WORLD_RANK"};
  const char* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  uses_mpi_ = (tasks != nullptr && std::strtol(tasks, nullptr, 10) > 1) ||
              std::any_of(launchers.begin(), launchers.end(),
                          [](const char* name) { return std::getenv(name) != nullptr; });
  if (!uses_mpi_) return;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);

  // Kokkos deals out a host's GPUs by this variable, which only some launchers set.
  MPI_Comm host = MPI_COMM_NULL;
  int rank_on_host = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &rank_on_host);
  MPI_Comm_free(&host);
  setenv("MPI_LOCALRANKID", std::to_string(rank_on_host).c_str(), 0);
}

Job::~Job() {
  if (uses_mpi_) MPI_Finalize();
}

void Job::abandon() const {
  if (ranks_ > 1) MPI_Abort(MPI_COMM_WORLD, 1);
}

#else

Job::Job(int& /*argc*/, char**& /*argv*/) {}
Job::~Job() = default;
void Job::abandon() const {}

#endif

std::string Job::name() const {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  const int gpu = Kokkos::is_initialized() ? Kokkos::device_id() : -1;
  return host.data() + (" (rank " + std::to_string(rank_)) +
         (gpu < 0 ? "" : ", GPU " + std::to_string(gpu)) + ")";
}

std::vector<Measurement> Job::gather(Measurement own) const {
  set(own.place, name());
  std::vector<Measurement> all(static_cast<std::size_t>(ranks_), own);
#ifdef KARYON_HAS_MPI
  if (uses_mpi_)
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, MPI_COMM_WORLD);
#endif
  return all;
}

}  // namespace karyon::check
