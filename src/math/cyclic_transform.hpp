// The cyclic FFT, in place, on the bits of an index.
//
// It walks down a tree of factors, as math/transform.hpp does, from X^N - 1. Node k of any level
// has the children 2k and 2k + 1, and the root exp(-i pi f), where f is the binary fraction whose
// digits are those of k in reverse. So the butterflies on one bit of an index take their node from
// the bits above it, and the spectrum of a shorter transform is the start of a longer one's.
//
// The index may hold several axes side by side. Each is then a tree of its own.
#pragma once

#include "math/complex_ring.hpp"

namespace karyon::detail::math {

/// A table has the roots of the even nodes, and so this many for a transform of 2^bits points.
inline Index cyclic_root_count(int bits) { return Index{1} << larger(bits - 2, 0); }

/// The f of a slot of that table.
KOKKOS_INLINE_FUNCTION double cyclic_root_angle(Index slot) {
  double angle = 0;
  for (double digit = 0.25; slot != 0; slot /= 2, digit /= 2) angle += slot % 2 != 0 ? digit : 0;
  return angle;
}

template <class T>
struct CyclicRoots {
  const ComplexPoint<T>* table;
  unsigned axis_tops;  ///< the highest bit of each axis

  /// The root on `bit` of the points from `index` on. `block` is added to their node, and either it
  /// is 0 or that is even.
  [[nodiscard]] KARYON_INLINE ComplexPoint<T> at(unsigned index, int bit, unsigned block,
                                                 bool node_is_even) const {
    const unsigned tops = axis_tops >> bit;
    const unsigned nodes = (tops & (0 - tops)) - 1;
    const unsigned node = index >> (bit + 1);
    const ComplexPoint<T> even = table[(node / 2 + block / 2) & nodes / 2];
    return ((node_is_even ? block : node) & nodes & 1) != 0 ? ComplexRing<T, T>::sibling(even)
                                                            : even;
  }
};

/// The butterflies on those bits of a group's own index that are set in `levels`. `root(bit,
/// block)` serves the points whose higher bits are `block`. The inverse leaves a factor of 2 for
/// each level.
template <Direction Way, int Bits, int Step = 0, class Real, class Root>
KARYON_INLINE void transform_bits(ComplexPoint<Real> (&x)[1 << Bits], unsigned levels,
                                  const Root& root) {
  constexpr int bit = Way == Direction::forward ? Bits - 1 - Step : Step;
  constexpr int half = 1 << bit;
  if ((levels & half) != 0) {
    KARYON_UNROLL
    for (int block = 0; block < 1 << (Bits - 1 - bit); ++block) {
      const auto w = root(bit, block);
      using Ring = ComplexRing<Real, decltype(w.re)>;
      KARYON_UNROLL
      for (int k = 0; k < half; ++k) {
        if constexpr (Way == Direction::forward) {
          Ring::split(x[2 * half * block + k], x[2 * half * block + half + k], w);
        } else {
          Ring::join(x[2 * half * block + k], x[2 * half * block + half + k], w);
        }
      }
    }
  }
  if constexpr (Step + 1 < Bits) transform_bits<Way, Bits, Step + 1>(x, levels, root);
}

/// The same for a group whose first point has `index`, and whose points differ from bit `low` on.
template <Direction Way, int Bits, class Real, class T>
KARYON_INLINE void transform_bits(ComplexPoint<Real> (&x)[1 << Bits], unsigned levels,
                                  const CyclicRoots<T>& roots, unsigned index, int low) {
  transform_bits<Way, Bits>(x, levels, [&](int bit, int block) {
    return roots.at(index, low + bit, block, bit < Bits - 1);
  });
}

}  // namespace karyon::detail::math
