// The range of a fit's signals, on every back end.
#include "backend/spaces.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
using Bits = std::conditional_t<sizeof(RealOf<T>) == 4, std::int32_t, std::int64_t>;

/// Of the larger part. They are in the order of the magnitudes, with the NaNs above infinity.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Bits<T> magnitude_bits(T sample) {
  if constexpr (is_complex<T>) {
    return larger(magnitude_bits(sample.re), magnitude_bits(sample.im));
  } else {
    return same_bits<Bits<T>>(sample) & Kokkos::Experimental::finite_max_v<Bits<T>>;
  }
}

/// A GPU thread takes samples that lie all threads apart, and a host's take neighbours.
template <class T, bool OnGpu>
struct MeasureSignals {
  static constexpr int count = OnGpu ? 64 / sizeof(T) : 4096;

  struct value_type {  // NOLINT(readability-identifier-naming): as Kokkos names it
    Bits<T> x = 0;
    Bits<T> y = 0;
  };

  FitSignals<T> signals;
  Index threads = ceil_div(signals.x.extent[0], count);

  KOKKOS_FUNCTION void operator()(Index thread, value_type& largest) const {
    join(largest, {largest_of(signals.x, thread), largest_of(signals.y, thread)});
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Bits<T> largest_of(const Strided<const T, 1>& signal,
                                                               Index thread) const {
    const Index first = OnGpu ? thread : thread * count;
    const Index step = OnGpu ? threads : 1;
    const Index own = OnGpu ? count : smaller<Index>(signal.extent[0] - first, count);
    Bits<T> largest = 0;
    for (Index k = 0; k < own; ++k) {
      const Index time = first + k * step;
      largest =
          larger(largest, magnitude_bits(signal(OnGpu && time >= signal.extent[0] ? first : time)));
    }
    return largest;
  }

  KOKKOS_FUNCTION void init(value_type& largest) const { largest = {}; }
  KOKKOS_FUNCTION void join(value_type& largest, const value_type& other) const {
    largest = {larger(largest.x, other.x), larger(largest.y, other.y)};
  }
};

template <class T>
struct FindFault {
  Strided<const T, 1> signal;

  KOKKOS_FUNCTION void operator()(Index time, Index& first) const {
    if (!is_finite(same_bits<RealOf<T>>(magnitude_bits(signal(time)))))
      first = smaller(first, time);
  }
};

}  // namespace

template <class T>
std::array<double, 2> measure_signals(Executor exec, const FitSignals<T>& signals) {
  return with_space(exec, [&]<class Space>(const Space& space) {
    using Functor =
        MeasureSignals<T, !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible>;
    const Functor kernel{signals};
    typename Functor::value_type largest;
    Kokkos::parallel_reduce(for_tools("karyon::volterra::measure_signals"),
                            range_policy(space, kernel.threads), kernel, largest);
    return std::array<double, 2>{same_bits<RealOf<T>>(largest.x), same_bits<RealOf<T>>(largest.y)};
  });
}

template <class T>
Index find_fault(Executor exec, const Strided<const T, 1>& signal) {
  Index first = 0;
  with_space(exec, [&](const auto& space) {
    Kokkos::parallel_reduce(for_tools("karyon::volterra::find_fault"),
                            range_policy(space, signal.extent[0]), FindFault<T>{signal},
                            Kokkos::Min<Index>(first));
  });
  return first;
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, measure_signals)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, find_fault)

}  // namespace karyon::detail::volterra_kernels
