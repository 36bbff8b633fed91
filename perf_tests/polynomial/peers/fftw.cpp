// The usual host product: a twist, FFTW with measured plans, a pointwise product, and back.
#include <fftw3.h>

#include <array>
#include <memory>

#include "perf/host_peer.hpp"
#include "polynomial/peers/twist.hpp"

namespace karyon::perf {
namespace {

struct alignas(64) Spectrum : std::array<Complex, points> {
  fftw_complex* raw() { return reinterpret_cast<fftw_complex*>(data()); }
};

std::shared_ptr<fftw_plan_s> measured_plan(int direction) {
  Spectrum from;
  Spectrum to;
  return {fftw_plan_dft_1d(points, from.raw(), to.raw(), direction, FFTW_MEASURE),
          fftw_destroy_plan};
}

Contender prepare_fftw(IntegerProducts& work) {
  const auto multiply = [&work, factors = twist_factors(), forward = measured_plan(FFTW_FORWARD),
                         inverse = measured_plan(FFTW_BACKWARD)](int /*thread*/, Index begin,
                                                                 Index end) {
    Spectrum staged;
    Spectrum left;
    Spectrum right;
    const auto transform = [&](const int* row, Spectrum& spectrum) {
      for (int j = 0; j < points; ++j) staged[j] = twisted(row, j, factors(j));
      fftw_execute_dft(forward.get(), staged.raw(), spectrum.raw());
    };
    for (Index row = begin; row < end; ++row) {
      transform(work.a.data() + row * 2 * points, left);
      transform(work.b.data() + row * 2 * points, right);
      for (int j = 0; j < points; ++j) left[j] *= right[j];
      fftw_execute_dft(inverse.get(), left.raw(), staged.raw());
      for (int j = 0; j < points; ++j)
        untwist(staged[j], factors(j), work.c.data() + row * 2 * points, j);
    }
  };
  return {[&work, multiply] { split_between_threads(work.shape.batch, std::cref(multiply)); },
          [&work] { return work.error(); }, IntegerProducts::inexact_tolerance};
}

const bool fftw_added = add_peer<IntegerProducts>("fftw", suits_twist, prepare_fftw);

}  // namespace
}  // namespace karyon::perf
