// For python_test.py: reads a UHI file and writes it again. Given a .npy file whose rows are two
// coordinates, the values and the weights, it restores the histogram and adds those samples first.
#include <karyon/uhi.hpp>

#include <fstream>

#include "example.hpp"

namespace {

karyon::HistogramSnapshot refilled(const karyon::HistogramSnapshot& state,
                                   const std::string& path) {
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto samples = npy::to_view<double, 2, Kokkos::HostSpace>(npy::read(path));
  const auto row = [&](int k) { return Kokkos::subview(samples, k, Kokkos::ALL); };
  const auto after = [&](auto histogram, const auto&... numbers) {
    histogram.restore(exec, state);
    histogram.fill(exec, row(0), row(1), numbers...);
    return histogram.snapshot(exec);
  };
  const karyon::Axis& x = state.axes.at(0);
  const karyon::Axis& y = state.axes.at(1);
  if (state.counts.size() > 0) return after(karyon::Histogram(exec, x, y));
  if (state.centres.size() > 0) return after(karyon::Profile(exec, x, y), row(2), row(3));
  return after(karyon::WeightedHistogram(exec, x, y, {.summation = karyon::Summation::exact}),
               row(3));
}

void copy(const example::Arguments& arguments) {
  std::ifstream file(arguments.at(0));
  const karyon::HistogramSnapshot state = karyon::read_uhi(file);
  karyon::write_uhi(std::cout, arguments.size() == 2 ? refilled(state, arguments[1]) : state);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "FILE.json [SAMPLES.npy]", 1, 2, copy);
}
