// The last levels of a host transform, which lie within its vectors.
#pragma once

#include "math/host/transform.hpp"

namespace karyon::detail::math {

/// With a Width of 1 there are no such levels, and a square is any group of points.
template <class Ring, int Width>
struct LeafSquares {
  static constexpr int count = Width == 1 ? radix : Width;
  using Point = typename Ring::Point;
  using Square = Point[count];

  Ring ring;
  int log_vectors;
  InPlace<Point> points;
  Lookahead& lookahead;

  /// From a node in each vector to one in each lane, whose leaf number reversed(k) is in x[k]. The
  /// roots of the nodes lie from `first_root` on in their level.
  KARYON_INLINE void descend(int first_root, Square& x) const {
    turn(x);
    if constexpr (Width > 1) take_last_levels<Direction::forward>(first_root, x);
  }

  KARYON_INLINE void ascend(int first_root, Square& x) const {
    if constexpr (Width > 1) take_last_levels<Direction::inverse>(first_root, x);
    turn(x);
  }

  /// Calls body(number, step, place, place_step) for each square of a spectrum in natural order. It
  /// has the vectors number + k step of that, and the points place + k place_step.
  template <class Body>
  KARYON_INLINE void for_each_natural(const Body& body) const {
    const int bits = log_vectors - levels_of<count>;
    for (int number = 0; number < 1 << bits; ++number)
      body(number, 1 << bits, reversed_bits(number, bits) * (Width == 1 ? count : 1),
           Width == 1 ? 1 : 1 << bits);
  }

  KARYON_INLINE static void turn(Square& x) {
    if constexpr (Width > 1 && HasSiblings<Ring>) {
      Vector<double> parts[2][Width];
      KARYON_UNROLL
      for (int k = 0; k < Width; ++k) {
        parts[0][k] = x[k].re;
        parts[1][k] = x[k].im;
      }
      transpose<double>(parts[0]);
      transpose<double>(parts[1]);
      KARYON_UNROLL
      for (int k = 0; k < Width; ++k) x[k] = {parts[0][k], parts[1][k]};
    } else if constexpr (Width > 1) {
      transpose<std::remove_cvref_t<decltype(x[0][0])>>(x);
    }
  }

 private:
  template <Direction Way>
  KARYON_INLINE void take_last_levels(int first_root, Square& x) const {
    constexpr bool backwards = Way == Direction::inverse && !HasSiblings<Ring>;
    const auto root_of = [&](int depth, int k) {
      const int first = first_root + (k << log_vectors) + (backwards ? Width - 1 : 0);
      return load_roots<backwards>(ring.roots + root_slot<Way, Ring>(log_vectors + depth, first));
    };
    transform_levels<Way>(ring, levels_of<Width>, root_of, x);
  }

  template <bool Backwards, class Part>
  KARYON_INLINE static auto load_roots(const Part* roots) {
    return shuffle<Part>(load(roots), load(roots),
                         [](int k) { return Backwards ? Width - 1 - k : k; });
  }

  template <bool Backwards, template <class> class Pair, class Part>
  KARYON_INLINE static Pair<Vector<Part>> load_roots(const Pair<Part>* roots) {
    return load_pairs<Pair<Vector<Part>>, Backwards>(reinterpret_cast<const Part*>(roots));
  }
};

}  // namespace karyon::detail::math
