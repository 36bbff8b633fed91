// The FFT's table of roots.
#include "polynomial/fft.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// exp(-i pi t) for t in [0, 1]. Only the first octant is evaluated, where the angle's own rounding
/// costs least.
KOKKOS_FUNCTION Complex<double> turn_clockwise(double t) {
  const bool obtuse = t > 0.5;
  const double acute = obtuse ? 1 - t : t;
  const bool steep = acute > 0.25;
  const double angle = Kokkos::numbers::pi * (steep ? 0.5 - acute : acute);
  const double cosine = steep ? Kokkos::sin(angle) : Kokkos::cos(angle);
  const double sine = steep ? Kokkos::cos(angle) : Kokkos::sin(angle);
  return {obtuse ? -cosine : cosine, -sine};
}

struct FillFftRoots {
  Complex<double>* roots;
  int log_size;

  KOKKOS_FUNCTION void operator()(Index node) const {
    const NodePlace place(static_cast<int>(node));
    roots[root_slot(static_cast<int>(node), log_size)] =
        turn_clockwise((place.reversed + 0.25) / (1 << place.level));
  }
};

}  // namespace

FftRoots::FftRoots(Executor exec, int log_size)
    : roots_(exec, "karyon::polynomial::fft_roots", Index{1} << log_size), log_size_(log_size) {
  for_each_index(exec, "karyon::polynomial::fill_fft_roots", Index{1} << log_size,
                 FillFftRoots{roots_.data(), log_size});
}

}  // namespace karyon::detail::polynomial_kernels
