// Transforms between the numbers of a spectrum, from one buffer to another.
#pragma once

#include "check/workloads/polynomial.hpp"

namespace karyon::check {

struct SpectraShape {
  Index batch;
  int length;
  bool inverse = false;
};

/// The buffers hold the parts of complex numbers. The error is relative to the largest output.
class FftWorkload : public Workload {
 public:
  using Complex = Kokkos::complex<double>;

  explicit FftWorkload(SpectraShape extents)
      : shape(extents),
        input(make_buffer<double>(shape.batch * shape.length)),
        output(make_buffer<double>(shape.batch * shape.length)),
        plan_(exec_, shape.length) {
    const Index size = shape.length / 2;
    const Index distinct = distinct_rows(4 * size * size);
    Random random(6);
    std::vector<double> from = uniform_values(random, 2 * distinct * size, -1.0, 1.0);
    std::vector<double> to(from.size());
    using HostPoints = Kokkos::View<std::complex<double>**, Kokkos::LayoutRight, Kokkos::HostSpace>;
    const auto points = [&](std::vector<double>& parts) {
      return HostPoints(reinterpret_cast<std::complex<double>*>(parts.data()), distinct, size);
    };
    reference::negacyclic_fft(points(from), points(to));
    if (shape.inverse) std::swap(from, to);
    repeat(from, input);
    answers_ = Answers::relative_to_largest(to);

    tolerance = 16 * std::numeric_limits<double>::epsilon();
    items = static_cast<double>(shape.batch);
    item_name = "transforms";
    cost = {2.0 * sizeof(double) * static_cast<double>(input.size()),
            items * fft_multiply_adds(shape.length)};
  }

  void reset() override { repeat({std::numeric_limits<double>::quiet_NaN()}, output); }

  void run() override {
    if (shape.inverse) return plan_.inverse(exec_, rows_of(input), rows_of(output));
    plan_.forward(exec_, rows_of(input), rows_of(output));
  }

  [[nodiscard]] double error() const override { return largest_error(output, answers_); }

  [[nodiscard]] Kokkos::View<Complex**, Kokkos::LayoutRight> rows_of(
      const Buffer<double>& parts) const {
    return Kokkos::View<Complex**, Kokkos::LayoutRight>(reinterpret_cast<Complex*>(parts.data()),
                                                        shape.batch, shape.length / 2);
  }

  SpectraShape shape;
  Buffer<double> input;
  Buffer<double> output;

 private:
  Kokkos::DefaultExecutionSpace exec_;
  NegacyclicFftPlan<> plan_;
  Answers answers_;
};

class NttWorkload : public Workload {
 public:
  NttWorkload(SpectraShape extents, std::uint64_t prime)
      : shape(extents),
        input(make_buffer<std::uint64_t>(shape.batch * shape.length)),
        output(make_buffer<std::uint64_t>(shape.batch * shape.length)),
        plan_(exec_, shape.length, {prime}) {
    const Index n = shape.length;
    const Index distinct = distinct_rows(n * n);
    Random random(7);
    auto from = uniform_values<std::uint64_t>(random, distinct * n, 0, prime - 1);
    std::vector<std::uint64_t> to(from.size());
    reference::negacyclic_ntt(host_array<std::uint64_t**>(from, distinct, n),
                              host_array<std::uint64_t**>(to, distinct, n), plan_.modulus());
    if (shape.inverse) std::swap(from, to);
    repeat(from, input);
    answers_ = WordAnswers(to);

    items = static_cast<double>(shape.batch);
    item_name = "transforms";
    cost.bytes = 2.0 * sizeof(std::uint64_t) * static_cast<double>(input.size());
  }

  void reset() override { repeat({~std::uint64_t{0}}, output); }

  void run() override {
    const auto from = array<std::uint64_t**>(input, shape.batch, shape.length);
    const auto to = array<std::uint64_t**>(output, shape.batch, shape.length);
    if (shape.inverse) return plan_.inverse(exec_, from, to);
    plan_.forward(exec_, from, to);
  }

  [[nodiscard]] double error() const override { return answers_.error_of(output); }

  SpectraShape shape;
  Buffer<std::uint64_t> input;
  Buffer<std::uint64_t> output;

 private:
  Kokkos::DefaultExecutionSpace exec_;
  NegacyclicNttPlan<> plan_;
  WordAnswers answers_;
};

}  // namespace karyon::check
