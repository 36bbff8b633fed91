// Under mpirun: follows two beams of electrons through a standing wave, and sums their phase space
// over the steps. A run can go on from the file of an earlier one, on any number of ranks, and ends
// with the same bits as one that never stopped.
#include <karyon/mpi.hpp>
#include <karyon/uhi.hpp>

#include <fstream>
#include <numbers>

#include "support/example.hpp"
#include "support/new_file.hpp"

namespace {

using PhaseSpace = karyon::WeightedHistogram<2>;

constexpr double pi = std::numbers::pi;
constexpr std::int64_t positions = 500;
constexpr std::int64_t speeds = 400;

/// Adds this rank's particles at the steps [first, last). A real code would restart those too.
void add_steps(PhaseSpace& histogram, int rank, int ranks, int first, int last) {
  const std::int64_t own = (positions * speeds - rank + ranks - 1) / ranks;
  histogram.fill_with(Kokkos::DefaultExecutionSpace(), own,
                      KOKKOS_LAMBDA(std::int64_t i, const PhaseSpace::Adder& add) {
                        const std::int64_t particle = i * ranks + rank;
                        const std::int64_t row = particle / positions;
                        double x =
                            2 * pi * (static_cast<double>(particle % positions) + 0.5) / positions;
                        double v = 6 * (static_cast<double>(row) + 0.5) / speeds - 3;
                        const double weight = Kokkos::exp(-8 * Kokkos::pow(Kokkos::abs(v) - 1, 2));
                        for (int step = 0; step < last; ++step) {
                          if (step >= first) add(x, v, weight);
                          v += 0.1 * Kokkos::sin(x);
                          x += 0.1 * v;
                        }
                      },
                      {.samples_per_index = last - first});
}

int step_number(const std::string& word) {
  const bool digits =
      !word.empty() && word.size() < 5 && word.find_first_not_of("0123456789") == word.npos;
  if (!digits) throw std::runtime_error("a step is '" + word + "'; expected 0 to 9999");
  return std::stoi(word);
}

void run_steps(const example::Arguments& arguments) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int first = arguments.empty() ? 0 : step_number(arguments[0]);
  const int last = arguments.empty() ? 4 : step_number(arguments[1]);
  if (last <= first) throw std::runtime_error("expected LAST to be above FIRST");

  const Kokkos::DefaultExecutionSpace exec;
  PhaseSpace histogram(exec, karyon::PeriodicAxis(96, 0, 2 * pi), karyon::UniformAxis(96, -3, 3),
                       {.summation = karyon::Summation::exact});
  // The file holds the sum of all ranks, so only one of them takes it.
  if (rank == 0 && arguments.size() == 4) {
    std::ifstream earlier(arguments[3]);
    histogram.restore(exec, karyon::read_uhi(earlier));
  }
  add_steps(histogram, rank, ranks, first, last);
  karyon::mpi::sum(exec, MPI_COMM_WORLD, histogram);
  if (rank > 0) return;

  const karyon::HistogramSnapshot state = histogram.snapshot(exec);
  const double total =
      std::accumulate(state.sums.data(), state.sums.data() + state.sums.size(), 0.0);
  std::cout << "the histogram holds a weight of " << total << '\n';
  if (arguments.empty()) return;
  std::ostringstream text;
  karyon::write_uhi(text, state);
  example::write_new_file(arguments[2], {text.view()});
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status =
      example::run(argc, argv, "[FIRST LAST RESULT.json [EARLIER.json]]", 3, 4, run_steps);
  if (status == 1) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Finalize();
  return status;
}
