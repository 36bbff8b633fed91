#pragma once

#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// A third-order filter with a dense, unsymmetric kernel. The error is relative to the largest
/// output.
class VolterraWorkload : public Workload {
 public:
  VolterraWorkload(Index length, int memory)
      : d(memory),
        x(make_buffer<double>(length)),
        kernel(make_buffer<double>(Index{d} * d * d)),
        y(make_buffer<double>(length - d + 1)) {
    constexpr int period = 503;
    Random random(3);
    std::vector<double> samples = uniform_values(random, period, -1.0, 1.0);
    std::vector<double> coefficients = uniform_values(random, std::ssize(kernel), -1.0, 1.0);
    repeat(samples, x);
    repeat(coefficients, kernel);

    for (int i = 0; i < d - 1; ++i) samples.push_back(samples[i]);
    std::vector<double> outputs(period);
    reference::volterra(host_array<double*>(samples, samples.size()),
                        host_array<double***>(coefficients, d, d, d),
                        host_array<double*>(outputs, period));
    answers_ = Answers::relative_to_largest(outputs);

    tolerance = 1e-13;
    items = static_cast<double>(y.size());
    item_name = "outputs";
    cost.bytes = static_cast<double>(x.size() + kernel.size() + y.size()) * sizeof(double);
    cost.multiply_adds = items * d * (d + 1) * (d + 2) / 6;
  }

  void reset() override { repeat({std::nan("")}, y); }

  void run() override {
    volterra(Kokkos::DefaultExecutionSpace(), x, array<double***>(kernel, d, d, d), y);
  }

  [[nodiscard]] double error() const override { return largest_error(y, answers_); }

  int d;
  Buffer<double> x;
  Buffer<double> kernel;
  Buffer<double> y;

 private:
  Answers answers_;
};

}  // namespace karyon::check
