// What the fft method needs before its first pass.
#include "conv2d/fourier_pass.hpp"
#include "core/copy.hpp"
#include "math/unit_circle.hpp"

namespace karyon::detail::conv2d_kernels {
namespace {

template <class T>
struct FillCyclicRoots {
  math::ComplexPoint<T>* table;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const math::ComplexPoint<double> root = math::turn_clockwise(math::cyclic_root_angle(slot));
    table[slot] = {static_cast<T>(root.re), static_cast<T>(root.im)};
  }
};

template <class T>
struct SpreadTaps {
  Strided<const T, 6> taps;
  Index steps[3];
  int tile_bits;
  int lane_bits;
  T* tiles;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index s = pop_digit(index, taps.extent[5]);
    const Index r = pop_digit(index, taps.extent[4]);
    const Index t = pop_digit(index, taps.extent[3]);
    const Index point = (index << tile_bits) + t * steps[0] + r * steps[1] + s * steps[2];
    const Index c = pop_digit(index, taps.extent[2]);
    const Index k = pop_digit(index, taps.extent[1]);
    tiles[point + (point >> lane_bits << lane_bits)] = taps(index, k, c, t, r, s);
  }
};

}  // namespace

template <class T>
void fill_cyclic_roots(Executor exec, std::span<math::ComplexPoint<T>> table) {
  for_each_index(exec, "karyon::conv2d::fill_roots", std::ssize(table),
                 FillCyclicRoots<T>{table.data()});
}

template <class T>
void spread_taps(Executor exec, const Strided<const T, 6>& taps, const std::array<Index, 3>& steps,
                 int tile_bits, int lane_bits, std::span<T> tiles) {
  clear_elements(exec, "karyon::conv2d::clear_spectra", tiles);
  for_each_index(
      exec, "karyon::conv2d::spread_taps", taps.size(),
      SpreadTaps<T>{taps, {steps[0], steps[1], steps[2]}, tile_bits, lane_bits, tiles.data()});
}

KARYON_INSTANTIATE(KARYON_REALS, fill_cyclic_roots)
KARYON_INSTANTIATE(KARYON_REALS, spread_taps)

}  // namespace karyon::detail::conv2d_kernels
