#pragma once

#include <karyon/polynomial/options.hpp>

#include <algorithm>
#include <cmath>

#include "common/catalogue.hpp"

namespace karyon::check {

inline constexpr std::uint64_t prime59 = 576460752300015617;

/// How many different rows the reference loops can answer for quickly. It is odd.
inline Index distinct_rows(Index terms_per_row) {
  return std::clamp<Index>((Index{1} << 24) / terms_per_row, 1, 13) | 1;
}

/// The multiply-adds of an FFT for N coefficients, at six for each butterfly.
inline double fft_multiply_adds(int length) {
  return 1.5 * length * std::log2(std::max(length / 2, 1));
}

struct ProductShape {
  Index batch;
  int length = 1024;
  ProductOptions options = {};
  bool small_b = true;  ///< within 1000; a has the full range
  bool planned = false;
  int matrix_rows = 0;  ///< if any, a is one prepared matrix, with options.terms columns
  Layout layout = Layout::right;
  int spacing = 1;  ///< a is a polynomial in X to this power, which shortens the reference loops

  [[nodiscard]] bool prepared() const { return matrix_rows > 0; }
  [[nodiscard]] Index rows() const { return std::max(matrix_rows, 1); }
  [[nodiscard]] Index terms() const { return options.terms; }
  /// Those of an item that are read or written. Each takes one transform.
  [[nodiscard]] double polynomials() const {
    return prepared() ? static_cast<double>(rows() + terms()) : 3;
  }
  [[nodiscard]] double multiply_adds() const {
    return polynomials() * fft_multiply_adds(length) +
           2 * static_cast<double>(rows() * terms() * length);
  }
};

struct SpectraShape {
  Index batch;
  int length;
  bool inverse = false;
  std::uint64_t prime = 0;  ///< of an NTT; 0 for the FFT
  Layout layout = Layout::right;
  int spacing = 1;  ///< as for a product
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry product_entry(Size size, const ProductShape& shape);

WorkloadEntry spectra_entry(Size size, const SpectraShape& shape);

}  // namespace karyon::check
