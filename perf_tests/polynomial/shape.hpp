#pragma once

#include <karyon/polynomial/goldilocks.hpp>
#include <karyon/polynomial/options.hpp>

#include <algorithm>
#include <cmath>

#include "common/catalogue.hpp"

namespace karyon::check {

// Both are 1 modulo 2^17.
inline constexpr std::uint64_t prime50 = 1125899903827969;
inline constexpr std::uint64_t prime59 = 576460752300015617;

/// The largest primes below 2^bits that are 1 modulo 2 length.
std::vector<std::uint64_t> ntt_primes(int bits, int count, int length);

/// How many different rows the reference loops can answer for quickly. It is odd.
inline Index distinct_rows(Index terms_per_row) {
  return std::clamp<Index>((Index{1} << 24) / terms_per_row, 1, 13) | 1;
}

/// The multiply-adds of an FFT for N coefficients, at six for each butterfly.
inline double fft_multiply_adds(int length) {
  return 1.5 * length * std::log2(std::max(length / 2, 1));
}

/// The word products of an NTT. A butterfly takes the upper half of one product and the lower
/// halves of two, in the narrowest multiplier that holds the prime; Goldilocks takes one whole
/// product.
inline double ntt_word_products(int length, std::uint64_t prime) {
  const int each = prime == Goldilocks::modulus ? 4
                   : prime >> 30 == 0           ? 2
                   : prime >> 50 == 0           ? 3
                                                : 5;
  return each * 0.5 * length * std::log2(length);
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
  /// A basis has no prepared matrix here.
  [[nodiscard]] Index primes() const {
    return options.basis ? std::ssize(options.basis->primes) : 1;
  }
  /// That of one of them, or 0 where products wrap.
  [[nodiscard]] std::uint64_t modulus(Index prime = 0) const {
    return options.basis ? options.basis->primes[prime] : options.modulus.value_or(Modulus{}).value;
  }
  /// Of one item.
  [[nodiscard]] Cost cost(double word_bytes) const;
};

struct SpectraShape {
  Index batch;
  int length;
  bool inverse = false;
  std::uint64_t prime = 0;  ///< of an NTT; 0 for the FFT
  Layout layout = Layout::right;
  int spacing = 1;  ///< as for a product
  SpectrumOrder order = SpectrumOrder::natural;
};

struct RotationShape {
  Index batch;
  int steps;
  int length;
  int parts;
  BlindRotationOptions options;
  Layout layout = Layout::right;

  [[nodiscard]] Index rows() const { return Index{parts} * options.levels; }
  /// Of one item, with one FFT for each digit and each part.
  [[nodiscard]] Cost cost(double word_bytes) const;
};

/// Instantiated for each scalar that the family takes.
template <class T>
WorkloadEntry product_entry(Size size, const ProductShape& shape);

WorkloadEntry spectra_entry(Size size, const SpectraShape& shape);

template <class Word>
WorkloadEntry rotation_entry(Size size, const RotationShape& shape);

}  // namespace karyon::check
