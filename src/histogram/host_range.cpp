// The range of one host thread's finite samples.
#include <algorithm>
#include <limits>

#include "histogram/range.hpp"
#include "support/vector.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class T>
Range range_of(const Strided<const T, 2>& samples, Share share) {
  constexpr int chains = 4;  // hides the latency of min and max
  constexpr int block = chains * lanes<T>;
  // An infinity becomes NaN, which loses every comparison.
  const auto widen = [](auto& least, auto& greatest, auto sample) {
    if constexpr (std::is_floating_point_v<T>) sample = sample * T{0} + sample;
    least = sample < least ? sample : least;
    greatest = sample > greatest ? sample : greatest;
  };
  T lo = std::numeric_limits<T>::max();
  T hi = std::numeric_limits<T>::lowest();
  Vector<T> lows[chains];
  Vector<T> highs[chains];
  std::fill_n(lows, chains, broadcast(lo));
  std::fill_n(highs, chains, broadcast(hi));
  Index i = share.begin;
  for (; samples.stride[1] == 1 && i + block <= share.end; i += block) {
    KARYON_UNROLL
    for (int chain = 0; chain < chains; ++chain) {
      widen(lows[chain], highs[chain], load(samples.data + i + chain * lanes<T>));
    }
  }
  for (; i < share.end; ++i) widen(lo, hi, samples(0, i));
  for (int chain = 0; chain < chains; ++chain) {
    for (int lane = 0; lane < lanes<T>; ++lane) {
      lo = smaller<T>(lo, lows[chain][lane]);
      hi = larger<T>(hi, highs[chain][lane]);
    }
  }
  return range_around(lo, hi);
}

}  // namespace

Range range_of_share(const Column& samples, Share share) {
  Range range{};
  with_type(samples, [&](const auto& typed) { range = range_of(typed, share); });
  return range;
}

}  // namespace karyon::detail::histogram_kernels
