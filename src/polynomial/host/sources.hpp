// What the host transforms of a product read.
#pragma once

#include <array>

#include "math/transform.hpp"

namespace karyon::detail::polynomial_kernels {

/// A contiguous polynomial, of which `reader` makes one point of each `Fold` coefficients.
template <class Reader, class Word, class Lanes, int Fold>
struct FoldedWords {
  Reader reader;
  const Word* words;

  template <class Point>
  KARYON_INLINE void read(int first, int step, Point (&x)[math::radix]) const {
    KARYON_UNROLL
    for (int k = 0; k < math::radix; ++k) {
      math::Many<Lanes, Word> parts[Fold];
      for (int part = 0; part < Fold; ++part)
        parts[part] =
            Lanes::load(words + Index{first + (k + part * math::radix) * step} * Lanes::count);
      x[k] = reader(parts);
    }
  }
};

/// The spectrum of a row of a matrix times a vector, or of the sum of a few such products. Their
/// vectors follow each other.
template <class Ring, class Entry>
struct RowProducts {
  using Point = typename Ring::Point;

  Ring ring;
  const Point* spectra;
  std::array<const Entry*, 4> entries;
  int rows;
  int size;
  Index row_size;

  template <int Count>
  KARYON_INLINE void read(int first, int step, Point (&x)[Count]) const {
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k)
      x[k] = ring.multiply(spectra[first + k * step], entries[0][first + k * step]);
    for (int row = 0; row < rows; ++row) {
      const Point* const vector = spectra + row * row_size;
      for (Index at = row == 0 ? first + size : first; at < row_size; at += size) {
        KARYON_UNROLL
        for (int k = 0; k < Count; ++k)
          x[k] = ring.multiply_add(x[k], vector[at + k * step], entries[row][at + k * step]);
      }
    }
  }
};

}  // namespace karyon::detail::polynomial_kernels
