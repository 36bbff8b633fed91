// Host transforms whose vectors run along one polynomial. Down to the level where a node fills one
// vector, they are a HostTransform of the vectors. Then a square of vectors is transposed, so that
// each lane has a node, and takes the last levels with a root for each lane.
//
// For a spectrum in natural order, a square has nodes with neighbouring numbers. For all others it
// has neighbouring vectors, and the table has the roots of the last levels in the order of those.
#pragma once

#include "math/host/leaf_squares.hpp"

namespace karyon::detail::math {

/// Whether a polynomial of so many points fills a square of vectors, and a group of them.
template <int Width>
bool fills_vectors(int log_size) {
  return Width > 1 && 1 << log_size >= Width * larger(Width, radix);
}

/// A point has `Width` lanes of one polynomial. A width of 1 leaves any lanes to other polynomials.
/// Sources and sinks count in vectors.
template <class Ring, int Width>
class RowTransform {
 public:
  using Point = typename Ring::Point;

  RowTransform(const Ring& ring, int log_size, Point* points, Lookahead& lookahead)
      : squares_{ring, log_size - levels_of<Width>, {points}, lookahead},
        upper_(ring, log_size - levels_of<Width>, points, lookahead) {}

  /// The points may lie where the spectrum goes, unless that is in natural order.
  template <class Source, class Sink>
  void forward(const Source& source, const Sink& spectrum, bool bit_reversed) const {
    upper_.forward(source, [&](int first, int vectors) {
      if (bit_reversed) write_reversed(squares_, spectrum, first, vectors);
    });
    if (!bit_reversed) write_natural(squares_, spectrum);
  }

  template <class Source, class Sink>
  void inverse(const Source& spectrum, const Sink& sink, bool bit_reversed) const {
    if (!bit_reversed) read_natural(squares_, spectrum);
    upper_.inverse(
        [&](int first, int vectors) {
          if (bit_reversed) read_reversed<true>(squares_, spectrum, first, vectors);
        },
        sink);
  }

  // A spectrum that stays in the library is kept bit-reversed, with each square transposed.

  /// Leaves it in the points.
  template <class Source>
  void keep(const Source& source) const {
    upper_.forward(source, [&](int first, int vectors) {
      if constexpr (Width > 1) keep_leaves(squares_, first, vectors);
    });
  }

  template <class Source, class Sink>
  void inverse_of_kept(const Source& spectrum, const Sink& sink) const {
    upper_.inverse(
        [&](int first, int vectors) { read_reversed<false>(squares_, spectrum, first, vectors); },
        sink);
  }

  template <class Source, class Sink>
  void multiply(const Source& source, const Point* kept, const Sink& sink) const {
    upper_.down_and_up(
        source, [&](int first, int vectors) { multiply_leaves(squares_, kept, first, vectors); },
        sink);
  }

 private:
  using Squares = LeafSquares<Ring, Width>;
  using Square = typename Squares::Square;
  static constexpr int count = Squares::count;

  // These take their arguments by value, as the passes do.

  template <class Sink>
  [[gnu::noinline, gnu::flatten]] static void write_reversed(const Squares squares, const Sink sink,
                                                             int first, int vectors) {
    // In one loop, the chain of dependent steps is too long for a core to overlap with the next.
    if constexpr (Width > 1) keep_leaves(squares, first, vectors);
    for (int place = first; place < first + vectors; place += count) {
      Square x;
      squares.points.read(place, 1, x);
      Squares::turn(x);
      sink.write(place, 1, x);
    }
  }

  [[gnu::noinline, gnu::flatten]] static void keep_leaves(const Squares squares, int first,
                                                          int vectors) {
    for (int place = first; place < first + vectors; place += count) {
      squares.lookahead.step();
      Square x;
      squares.points.read(place, 1, x);
      squares.descend(place, x);
      squares.points.write(place, 1, x);
    }
  }

  template <bool Turns, class Source>
  [[gnu::noinline, gnu::flatten]] static void read_reversed(const Squares squares,
                                                            const Source source, int first,
                                                            int vectors) {
    for (int place = first; place < first + vectors; place += count) {
      squares.lookahead.step();
      Square x;
      source.read(place, 1, x);
      if constexpr (Turns) Squares::turn(x);
      squares.ascend(place, x);
      squares.points.write(place, 1, x);
    }
  }

  [[gnu::noinline, gnu::flatten]] static void multiply_leaves(const Squares squares,
                                                              const Point* kept, int first,
                                                              int vectors) {
    for (int place = first; place < first + vectors; place += count) {
      squares.lookahead.step();
      Square x;
      squares.points.read(place, 1, x);
      squares.descend(place, x);
      KARYON_UNROLL
      for (int k = 0; k < count; ++k) x[k] = squares.ring.multiply(x[k], kept[place + k]);
      squares.ascend(place, x);
      squares.points.write(place, 1, x);
    }
  }

  template <class Sink>
  [[gnu::noinline, gnu::flatten]] static void write_natural(const Squares squares,
                                                            const Sink sink) {
    squares.for_each_natural([&](int number, int step, int place, int place_step) {
      Square x;
      squares.points.read(place, place_step, x);
      if constexpr (Width > 1) reverse_group(x);
      squares.descend(Width * number, x);
      reverse_group(x);
      sink.write(number, step, x);
    });
  }

  template <class Source>
  [[gnu::noinline, gnu::flatten]] static void read_natural(const Squares squares,
                                                           const Source source) {
    squares.for_each_natural([&](int number, int step, int place, int place_step) {
      Square x;
      source.read(number, step, x);
      reverse_group(x);
      squares.ascend(Width * number, x);
      if constexpr (Width > 1) reverse_group(x);
      squares.points.write(place, place_step, x);
    });
  }

  Squares squares_;
  HostTransform<Ring> upper_;
};

}  // namespace karyon::detail::math
