// The range of the finite samples, on the host.
#include <algorithm>
#include <limits>
#include <mutex>

#include "backend/vector.hpp"
#include "histogram/range.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

template <class T>
Range range_of(const Strided<const T, 2>& samples, WorkerRange own) {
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
  Index i = own.begin;
  for (; samples.stride[1] == 1 && i + block <= own.end; i += block) {
    KARYON_UNROLL
    for (int chain = 0; chain < chains; ++chain) {
      widen(lows[chain], highs[chain], load(samples.data + i + chain * lanes<T>));
    }
  }
  for (; i < own.end; ++i) widen(lo, hi, samples(0, i));
  for (int chain = 0; chain < chains; ++chain) {
    for (int lane = 0; lane < lanes<T>; ++lane) {
      lo = smaller<T>(lo, lows[chain][lane]);
      hi = larger<T>(hi, highs[chain][lane]);
    }
  }
  return range_around(lo, hi);
}

}  // namespace

Range range_on_host(Executor exec, const Column& samples) {
  constexpr Index min_samples_per_worker = 1 << 14;
  const Index line = samples.extent[Column::last];
  const int workers = worker_count(exec, samples.size(), min_samples_per_worker);
  Range range{HUGE_VAL, -HUGE_VAL};
  std::mutex mutex;
  for_each_worker(
      exec, "karyon::histogram::find_range", samples.size(), workers, [&](WorkerRange own) {
        with_type(samples, [&]<class T>(const Strided<const T, 2>& /*typed*/) {
          Range found{HUGE_VAL, -HUGE_VAL};
          for (Index first = own.begin; first < own.end; first += line - first % line) {
            const Index end = smaller(line, first % line + own.end - first);
            found =
                joined(found, range_of(line_of<T>(samples, first / line), {0, first % line, end}));
          }
          const std::lock_guard lock(mutex);
          range = joined(range, found);
        });
      });
  return range;
}

}  // namespace karyon::detail::histogram_kernels
