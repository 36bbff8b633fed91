// The usual GPU pipeline: a twist kernel, cuFFT, a pointwise kernel, cuFFT, and an untwist kernel.
#include <cufft.h>

#include "perf/cuda_peer.hpp"
#include "polynomial/peers/twist.hpp"

namespace karyon::perf {
namespace {

class BatchedFft {
 public:
  explicit BatchedFft(Index batch) {
    succeed(cufftPlan1d(&plan_, points, CUFFT_Z2Z, static_cast<int>(batch)));
    succeed(cufftSetStream(plan_, timed_stream()));
  }
  BatchedFft(const BatchedFft&) = delete;
  BatchedFft& operator=(const BatchedFft&) = delete;
  ~BatchedFft() { cufftDestroy(plan_); }

  void apply(Complex* from, Complex* to, int direction) const {
    succeed(cufftExecZ2Z(plan_, reinterpret_cast<cufftDoubleComplex*>(from),
                         reinterpret_cast<cufftDoubleComplex*>(to), direction));
  }

 private:
  cufftHandle plan_{};
};

void multiply_with_cufft(const IntegerProducts& work, const BatchedFft& fft, const Complex* factors,
                         Complex* left, Complex* right) {
  const int* a = work.a.data();
  const int* b = work.b.data();
  int* c = work.c.data();
  const Kokkos::RangePolicy<Kokkos::IndexType<int>> all(
      0, static_cast<int>(work.shape.batch) * points);
  Kokkos::parallel_for(
      all, KOKKOS_LAMBDA(int i) {
        const int j = i % points;
        const int row = 2 * (i - j);
        left[i] = twisted(a + row, j, factors[j]);
        right[i] = twisted(b + row, j, factors[j]);
      });
  fft.apply(left, left, CUFFT_FORWARD);
  fft.apply(right, right, CUFFT_FORWARD);
  Kokkos::parallel_for(
      all, KOKKOS_LAMBDA(int i) { left[i] *= right[i]; });
  fft.apply(left, left, CUFFT_INVERSE);
  Kokkos::parallel_for(
      all, KOKKOS_LAMBDA(int i) {
        const int j = i % points;
        const int row = 2 * (i - j);
        untwist(left[i], factors[j], c + row, j);
      });
}

Contender prepare_cufft(IntegerProducts& work) {
  const auto fft = std::make_shared<BatchedFft>(work.shape.batch);
  const auto factors = twist_factors();
  const auto left = check::make_buffer<Complex>(work.shape.batch * points);
  const auto right = check::make_buffer<Complex>(work.shape.batch * points);
  return {
      [=, &work] { multiply_with_cufft(work, *fft, factors.data(), left.data(), right.data()); },
      [&work] { return work.error(); }, IntegerProducts::inexact_tolerance};
}

/// The plain transform, of an input that is twisted outside the timing.
Contender prepare_plain_cufft(check::FftWorkload& work) {
  const auto fft = std::make_shared<BatchedFft>(work.shape.batch);
  const auto factors = twist_factors();
  const auto* const input = reinterpret_cast<const Complex*>(work.input.data());
  const auto staged = check::make_buffer<Complex>(work.shape.batch * points);
  Kokkos::parallel_for(
      staged.size(), KOKKOS_LAMBDA(Index i) { staged(i) = input[i] * factors(i % points); });
  return {[=, &work] {
            fft->apply(staged.data(), reinterpret_cast<Complex*>(work.output.data()),
                       CUFFT_FORWARD);
          },
          [&work] { return work.error(); }, work.tolerance};
}

const bool plain_cufft_added = add_peer<check::FftWorkload>(
    "cufft",
    [](const check::SpectraShape& shape) {
      return shape.length == 2 * points && !shape.inverse && shape.layout == Layout::right;
    },
    prepare_plain_cufft);
const bool cufft_added = add_peer<IntegerProducts>("cufft", suits_twist, prepare_cufft);

}  // namespace
}  // namespace karyon::perf
