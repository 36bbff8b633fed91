// Under mpirun: inverts a batch of matrices that is split over the ranks, and takes one histogram
// of all their log-determinants. Batches of images and polynomials split in the same way.
#include <karyon/cholesky.hpp>
#include <karyon/mpi.hpp>

#include "support/example.hpp"

namespace {

constexpr std::int64_t batch = 100000;

/// Matrix b of the whole batch is {{1, 1}, {1, 2 + b mod 3}}.
Kokkos::View<double***> matrices_from(std::int64_t first, std::int64_t count) {
  Kokkos::View<double***> a("matrices", count, 2, 2);
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(std::int64_t b) {
        a(b, 0, 0) = a(b, 0, 1) = a(b, 1, 0) = 1;
        a(b, 1, 1) = 2 + (first + b) % 3;
      });
  return a;
}

void invert_own_part(const example::Arguments& /*arguments*/) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::int64_t first = batch * rank / ranks;
  const std::int64_t count = batch * (rank + 1) / ranks - first;

  // No matrix depends on another, so these calls need no communicator.
  const Kokkos::DefaultExecutionSpace exec;
  const auto a = matrices_from(first, count);
  const Kokkos::View<double*> logs("log-determinants", count);
  const Kokkos::View<int*> info("info", count);
  karyon::cholesky_log_determinant(exec, a, logs, info);
  karyon::cholesky_invert(exec, a, a, info);

  const Kokkos::View<std::uint64_t*> by_info("matrices by info", 3);
  const Kokkos::View<std::uint64_t*> by_log("matrices by log-determinant", 4);
  const auto axis = karyon::mpi::fit_axis(exec, MPI_COMM_WORLD, logs, 4);
  karyon::mpi::histogram(exec, MPI_COMM_WORLD, logs, axis, by_log);
  karyon::mpi::histogram(exec, MPI_COMM_WORLD, info, karyon::IntegerAxis(0, 3), by_info);

  const auto inverted = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), by_info)(0);
  const auto counts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), by_log);
  if (rank > 0) return;
  std::cout << inverted << " of " << batch << " matrices inverted\n"
            << batch << " log-determinants from " << axis.lo() << " to " << axis.hi() << ':';
  for (int bin = 0; bin < axis.bins(); ++bin) std::cout << ' ' << counts(bin);
  std::cout << std::endl;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = example::run(argc, argv, "", 0, 0, invert_own_part);
  if (status == 1) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
