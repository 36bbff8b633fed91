// A copy of the input: the time that an inverse, a transform or a filter with a short memory aims
// for.
#include "check/workloads/spectra.hpp"
#include "check/workloads/volterra.hpp"
#include "cholesky_peer.hpp"

namespace karyon::perf {
namespace {

template <class T>
double differences(const check::Buffer<T>& a, const check::Buffer<T>& b) {
  double count = 0;
  Kokkos::parallel_reduce(
      check::each_of(a), KOKKOS_LAMBDA(Index k, double& sum) { sum += a(k) == b(k) ? 0 : 1; },
      count);
  return count;
}

template <class T>
Contender prepare_copy(const check::Buffer<T>& input) {
  const auto copy = check::make_buffer<T>(std::ssize(input));
  return {[=] { Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), copy, input); },
          [=] { return differences(copy, input); }, 0};
}

Contender prepare_signal_copy(check::Workload& work) {
  const auto* const in_float = dynamic_cast<check::VolterraWorkload<float>*>(&work);
  return in_float != nullptr ? prepare_copy(in_float->x)
                             : prepare_copy(dynamic_cast<check::VolterraWorkload<double>&>(work).x);
}

Contender prepare_spectra_copy(check::Workload& work) {
  const auto* const fft = dynamic_cast<check::FftWorkload*>(&work);
  return fft != nullptr ? prepare_copy(fft->input)
                        : prepare_copy(dynamic_cast<check::NttWorkload&>(work).input);
}

const bool spectra_copy_added =
    add_peer({"polynomial", "copy", prepare_spectra_copy, {}, "_forward"});
const bool batch_copy_added = add_peer(cholesky_peer<float, double>(
    "copy", [](auto& work) { return prepare_copy(work.matrices); }, {"soa", "factor"}));
const bool signal_copy_added =
    add_peer({"volterra", "copy", prepare_signal_copy, {"plan", "stream"}, "d=4,"});

}  // namespace
}  // namespace karyon::perf
