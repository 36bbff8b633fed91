// A negacyclic transform on the host: a twist, and FFTW with measured plans.
#pragma once

#include <fftw3.h>

#include <array>
#include <memory>

#include "polynomial/peers/twist.hpp"

namespace karyon::perf {

struct alignas(64) Spectrum : std::array<Complex, points> {
  fftw_complex* raw() { return reinterpret_cast<fftw_complex*>(data()); }
};

class TwistedFftw {
 public:
  void forward(const int* row, Spectrum& spectrum) const {
    const Complex* const factors = factors_.data();
    Spectrum staged;
    for (int j = 0; j < points; ++j) staged[j] = twisted(row, j, factors[j]);
    fftw_execute_dft(forward_.get(), staged.raw(), spectrum.raw());
  }

  void inverse(Spectrum& spectrum, int* row) const {
    const Complex* const factors = factors_.data();
    Spectrum staged;
    fftw_execute_dft(inverse_.get(), spectrum.raw(), staged.raw());
    for (int j = 0; j < points; ++j) untwist(staged[j], factors[j], row, j);
  }

 private:
  static std::shared_ptr<fftw_plan_s> measured_plan(int direction) {
    Spectrum from;
    Spectrum to;
    return {fftw_plan_dft_1d(points, from.raw(), to.raw(), direction, FFTW_MEASURE),
            fftw_destroy_plan};
  }

  check::Buffer<Complex> factors_ = twist_factors();
  std::shared_ptr<fftw_plan_s> forward_ = measured_plan(FFTW_FORWARD);
  std::shared_ptr<fftw_plan_s> inverse_ = measured_plan(FFTW_BACKWARD);
};

}  // namespace karyon::perf
