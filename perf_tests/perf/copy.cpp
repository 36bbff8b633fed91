// A copy of the input: the time that an inverse, a transform or a filter with a short memory aims
// for.
#include "cholesky/workload.hpp"
#include "perf/peer.hpp"
#include "polynomial/spectra_workloads.hpp"
#include "volterra/workload.hpp"

namespace karyon::perf {

namespace {

using Words = check::Buffer<const std::uint32_t>;

double differences(const Words& a, const Words& b) {
  double count = 0;
  Kokkos::parallel_reduce(
      check::each_index(std::ssize(a)),
      KOKKOS_LAMBDA(Index k, double& sum) { sum += a(k) == b(k) ? 0 : 1; }, count);
  return count;
}

/// For an array that has no gaps.
template <class T>
Contender prepare_copy(const check::Array<T>& array) {
  const Words input(reinterpret_cast<const std::uint32_t*>(array.data()),
                    array.span() * sizeof(T) / 4);
  const auto copy = check::make_buffer<std::uint32_t>(std::ssize(input));
  return {[=] { Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), copy, input); },
          [=] { return differences(copy, input); }, 0};
}

const bool spectra_copy_added = add_peer<check::FftWorkload, check::NttWorkload>(
    "copy",
    [](const check::SpectraShape& shape) {
      return !shape.inverse && shape.layout == Layout::right;
    },
    [](auto& work) { return prepare_copy(work.input); });

const bool batch_copy_added =
    add_peer<check::CholeskyWorkload<float>, check::CholeskyWorkload<double>>(
        "copy",
        [](const check::CholeskyShape& shape) {
          return shape.layout == Layout::right &&
                 (shape.task == check::CholeskyTask::invert_in_place ||
                  (shape.inverts() && shape.stored == check::Stored::packed));
        },
        [](auto& work) { return prepare_copy(work.matrices); });

const bool signal_copy_added =
    add_peer<check::VolterraWorkload<float>, check::VolterraWorkload<double>>(
        "copy",
        [](const check::VolterraShape& shape) {
          return shape.d <= 4 && shape.use == check::VolterraUse::one_shot &&
                 shape.layout == Layout::right;
        },
        [](auto& work) { return prepare_copy(work.x); });

}  // namespace

}  // namespace karyon::perf
