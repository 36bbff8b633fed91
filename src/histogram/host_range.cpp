// The range of one host thread's finite samples.
#include "histogram/host_samples.hpp"
#include "support/vector.hpp"

namespace karyon::detail::histogram_kernels {

template <class T>
Range<T> range_of_share(Samples<T> samples, Share share) {
  constexpr int chains = 4;  // hides the latency of min and max
  constexpr T infinity = std::numeric_limits<T>::infinity();
  Vector<T> lo[chains];
  Vector<T> hi[chains];
  std::fill_n(lo, chains, broadcast(infinity));
  std::fill_n(hi, chains, broadcast(-infinity));
  for_each_chunk(samples, share, [&](const T* chunk) {
    for (int i = 0; i < chunk_size; i += chains * lanes<T>) {
      KARYON_UNROLL
      for (int chain = 0; chain < chains; ++chain) {
        const Vector<T> sample = load(chunk + i + chain * lanes<T>);
        const Vector<T> x = sample * T{0} + sample;  // an infinity becomes NaN, and loses below
        lo[chain] = x < lo[chain] ? x : lo[chain];
        hi[chain] = x > hi[chain] ? x : hi[chain];
      }
    }
  });
  Range<T> range{infinity, -infinity};
  for (int chain = 0; chain < chains; ++chain) {
    for (int lane = 0; lane < lanes<T>; ++lane) {
      range = {smaller<T>(range.lo, lo[chain][lane]), larger<T>(range.hi, hi[chain][lane])};
    }
  }
  return range;
}

template Range<float> range_of_share(Samples<float>, Share);
template Range<double> range_of_share(Samples<double>, Share);

}  // namespace karyon::detail::histogram_kernels
