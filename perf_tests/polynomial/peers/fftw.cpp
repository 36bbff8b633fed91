// The usual host product: two transforms by FFTW, a pointwise product, and back.
#include "polynomial/peers/fftw.hpp"

#include "perf/host_peer.hpp"

namespace karyon::perf {
namespace {

Contender prepare_fftw(IntegerProducts& work) {
  const auto multiply = [&work, fft = TwistedFftw()](int /*thread*/, Index begin, Index end) {
    Spectrum left;
    Spectrum right;
    for (Index row = begin; row < end; ++row) {
      fft.forward(work.a.data() + row * 2 * points, left);
      fft.forward(work.b.data() + row * 2 * points, right);
      for (int j = 0; j < points; ++j) left[j] *= right[j];
      fft.inverse(left, work.c.data() + row * 2 * points);
    }
  };
  return {[&work, multiply] { split_between_threads(work.shape.batch, std::cref(multiply)); },
          [&work] { return work.error(); }, IntegerProducts::inexact_tolerance};
}

const bool fftw_added = add_peer<IntegerProducts>("fftw", suits_twist, prepare_fftw);

}  // namespace
}  // namespace karyon::perf
