// Fits a model to the measured input and output of a power amplifier, and then a predistorter by
// indirect learning: a model that turns the output back into the input also works in front.
#include <karyon/volterra.hpp>

#include <numbers>

#include "support/example.hpp"

namespace {

using Sample = Kokkos::complex<double>;
using Signal = npy::View<Sample, 1>;

constexpr karyon::FitOptions options{.ridge = 1e-9, .skip = 32};
constexpr std::size_t block_length = 4096;
constexpr int rounds = 4;
/// No predistorter can raise the peaks past saturation, so the wanted ones stay below it.
constexpr double headroom = 0.85;

/// The made-up amplifier echoes a little, compresses, and turns the phase of its peaks.
std::vector<npy::Array> input(const example::Arguments& files) {
  if (!files.empty()) return {npy::read(files[0]), npy::read(files[1])};
  const auto x = [](int t) {
    std::complex<double> sum = 0;
    for (int tone = -40; tone <= 40; ++tone)
      sum += std::polar(0.04, tone * (t * std::numbers::pi / 207 + tone * tone));
    return sum;
  };
  const auto y = [&](int t) {
    const std::complex<double> driven = x(t) + 0.1 * x(t - 1);
    return 3.0 * driven * std::polar(1 / (1 + 0.3 * std::norm(driven)), 0.3 * std::norm(driven));
  };
  return {example::made_up<Sample>({3000}, x), example::made_up<Sample>({3000}, y)};
}

double peak_of(const Signal& signal) {
  double peak = 0;
  Kokkos::parallel_reduce(
      "peak", signal.size(),
      KOKKOS_LAMBDA(std::size_t t, double& most) { most = Kokkos::max(most, abs(signal(t))); },
      Kokkos::Max<double>(peak));
  return peak;
}

Signal scaled(const Signal& signal, double factor) {
  const Signal result("scaled", signal.size());
  Kokkos::parallel_for(
      "scale", signal.size(), KOKKOS_LAMBDA(std::size_t t) { result(t) = factor * signal(t); });
  return result;
}

void linearise(const example::Arguments& arguments) {
  const std::vector<npy::Array> arrays = input(arguments);
  const Signal x = npy::to_view<Sample, 1>(arrays[0]);
  const Signal y = npy::to_view<Sample, 1>(arrays[1]);
  const Kokkos::DefaultExecutionSpace exec;
  // The distortion of an output is what no plain gain explains.
  const auto distortion = [&](const Signal& output) {
    return karyon::fit_memory_polynomial(exec, x, output, {{0, 0, 0}}, Signal("gain", 1), options)
        .error_db;
  };

  const auto terms = karyon::memory_polynomial_terms(24, 5, {.odd_orders = true});
  const Signal model("model", terms.size());
  const karyon::FitReport report = karyon::fit_memory_polynomial(exec, x, y, terms, model, options);
  std::cout << std::fixed << std::setprecision(1) << "a model of " << terms.size()
            << " terms errs by " << report.error_db << " dB\n";

  // From here on the model stands in for the amplifier, and takes blocks as from a converter.
  karyon::MemoryPolynomialPlan amplifier(exec, terms, model);
  const Signal drive = scaled(x, 1);
  const Signal output("output", x.size());
  const auto amplify = [&] {
    amplifier.reset(exec);
    for (std::size_t begin = 0; begin < x.size(); begin += block_length) {
      const std::pair block(begin, std::min(begin + block_length, x.size()));
      amplifier.stream(exec, Kokkos::subview(drive, block), Kokkos::subview(output, block));
    }
  };
  amplify();
  std::cout << "distortion before predistortion: " << distortion(output) << " dB\n";

  const double gain = headroom * peak_of(y) / peak_of(x);
  const Signal predistorter("predistorter", terms.size());
  for (int round = 0; round < rounds; ++round) {
    karyon::fit_memory_polynomial(exec, scaled(output, 1 / gain), drive, terms, predistorter,
                                  options);
    karyon::memory_polynomial(exec, x, terms, predistorter, drive);
    amplify();
  }
  std::cout << "distortion after: " << distortion(output) << " dB\n";
  if (arguments.size() > 2) example::deliver("the linearised output", output, arguments, 2);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[X.npy Y.npy [LINEARISED.npy]]", 2, 3, linearise);
}
