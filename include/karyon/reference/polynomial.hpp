#pragma once

#include <karyon/polynomial/options.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

namespace karyon::reference {
namespace detail {

__extension__ using Wide = unsigned __int128;

/// Coefficient k of the product of the polynomials whose coefficients are a(i) and b(i).
template <class A, class B>
Wide coefficient(const A& a, const B& b, std::size_t n, std::size_t k, Wide modulus) {
  Wide sum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const Wide term = Wide{static_cast<std::uint64_t>(a(i))} *
                      static_cast<std::uint64_t>(b((k + n - i) % n)) % modulus;
    sum += i <= k ? term : modulus - term;  // X^N = -1
  }
  return sum % modulus;
}

template <class A, class B, class C>
void schoolbook(const A& a, const B& b, const C& c, Wide modulus) {
  const std::size_t n = a.extent(1);
  for (std::size_t row = 0; row < a.extent(0); ++row) {
    for (std::size_t k = 0; k < n; ++k) {
      c(row, k) = static_cast<typename C::value_type>(
          coefficient([&](std::size_t i) { return a(row, i); },
                      [&](std::size_t i) { return b(row, i); }, n, k, modulus));
    }
  }
}

template <class Matrix, class X, class Y>
void schoolbook_sums(const Matrix& matrix, const X& x, const Y& y, Wide modulus) {
  const std::size_t n = x.extent(2);
  for (std::size_t item = 0; item < x.extent(0); ++item) {
    for (std::size_t row = 0; row < matrix.extent(0); ++row) {
      for (std::size_t k = 0; k < n; ++k) {
        Wide sum = 0;
        for (std::size_t j = 0; j < matrix.extent(1); ++j) {
          sum += coefficient([&](std::size_t i) { return matrix(row, j, i); },
                             [&](std::size_t i) { return x(item, j, i); }, n, k, modulus);
        }
        y(item, row, k) = static_cast<typename Y::value_type>(sum % modulus);
      }
    }
  }
}

/// The digits of a word, most significant first.
template <class Word>
void signed_digits(Word word, int levels, int base_bits, Word* digits, std::size_t stride) {
  const int dropped = static_cast<int>(8 * sizeof(Word)) - levels * base_bits;
  const Wide base = Wide{1} << base_bits;
  Wide rest = (word + (Wide{1} << dropped) / 2) >> dropped;
  for (int level = levels - 1; level >= 0; --level) {
    const Wide digit = ((rest + base / 2) & (base - 1)) - base / 2;
    digits[level * stride] = static_cast<Word>(digit);
    rest = (rest - digit) >> base_bits;
  }
}

/// Adds factor X^power times a polynomial to another. The power is below 2 n.
template <class Word>
void add_turned(Word factor, std::size_t power, const Word* from, Word* to, std::size_t n) {
  if (factor == 0) return;
  if (power >= n) factor = 0 - factor;
  power %= n;
  for (std::size_t k = 0; k < power; ++k) to[k] -= factor * from[k + n - power];
  for (std::size_t k = power; k < n; ++k) to[k] += factor * from[k - power];
}

}  // namespace detail

/// The loops that define karyon::negacyclic_multiply, in 128 bits, on host Views. They check
/// nothing.
template <class A, class B, class C>
void negacyclic_multiply(const A& a, const B& b, const C& c) {
  detail::schoolbook(a, b, c, detail::Wide{1} << 64);
}

template <class A, class B, class C>
void negacyclic_multiply(const A& a, const B& b, const C& c, Modulus modulus) {
  detail::schoolbook(a, b, c, modulus.value);
}

/// The loops that define the product of a prepared (rows, columns, N) matrix with (batch, columns,
/// N) vectors.
template <class Matrix, class X, class Y>
void negacyclic_matrix_multiply(const Matrix& matrix, const X& x, const Y& y) {
  detail::schoolbook_sums(matrix, x, y, detail::Wide{1} << 64);
}

template <class Matrix, class X, class Y>
void negacyclic_matrix_multiply(const Matrix& matrix, const X& x, const Y& y, Modulus modulus) {
  detail::schoolbook_sums(matrix, x, y, modulus.value);
}

/// The loops that define BlindRotationPlan::rotate. They ignore the method.
template <class Key, class Exponents, class Accumulators>
void blind_rotate(const Key& key, const BlindRotationOptions& options, const Exponents& exponents,
                  const Accumulators& accumulators) {
  using Word = typename Accumulators::value_type;
  const std::size_t parts = key.extent(2);
  const std::size_t n = key.extent(3);
  std::vector<Word> sums(parts * n);
  std::vector<Word> digits(key.extent(1) * n);
  for (std::size_t item = 0; item < accumulators.extent(0); ++item) {
    for (std::size_t k = 0; k < parts * n; ++k) sums[k] = accumulators(item, k / n, k % n);
    for (std::size_t step = 0; step < key.extent(0); ++step) {
      const std::size_t power = static_cast<unsigned>(exponents(item, step)) % (2 * n);
      for (std::size_t part = 0; part < parts; ++part) {
        std::vector<Word> turned(n);
        detail::add_turned(Word{1}, power, &sums[part * n], turned.data(), n);
        for (std::size_t k = 0; k < n; ++k)
          detail::signed_digits<Word>(turned[k] - sums[part * n + k], options.levels,
                                      options.base_bits, &digits[part * options.levels * n + k], n);
      }
      for (std::size_t row = 0; row < key.extent(1); ++row) {
        for (std::size_t part = 0; part < parts; ++part) {
          for (std::size_t k = 0; k < n; ++k)
            detail::add_turned<Word>(key(step, row, part, k), k, &digits[row * n], &sums[part * n],
                                     n);
        }
      }
    }
    for (std::size_t k = 0; k < parts * n; ++k) accumulators(item, k / n, k % n) = sums[k];
  }
}

/// The sums that define the FFT's spectra, of (batch, N/2) points z_j = a_j - i a_(j + N/2).
template <class Points, class Spectra>
void negacyclic_fft(const Points& z, const Spectra& spectra) {
  const std::size_t m = z.extent(1);
  std::vector<std::complex<long double>> powers(4 * m);
  for (std::size_t e = 0; e < 4 * m; ++e)
    powers[e] = std::polar(1.0L, -std::numbers::pi_v<long double> * e / (2 * m));
  for (std::size_t row = 0; row < z.extent(0); ++row) {
    for (std::size_t k = 0; k < m; ++k) {
      std::complex<long double> sum = 0;
      for (std::size_t j = 0; j < m; ++j) {
        sum += std::complex<long double>(z(row, j).real(), z(row, j).imag()) *
               powers[j * (4 * k + 1) % (4 * m)];
      }
      spectra(row, k) = std::complex<double>(sum);
    }
  }
}

/// The sums that define the NTT's spectra, of unsigned coefficients. The modulus names its root.
template <class Coefficients, class Spectra>
void negacyclic_ntt(const Coefficients& a, const Spectra& spectra, Modulus modulus) {
  const std::size_t n = a.extent(1);
  std::vector<detail::Wide> powers(2 * n, 1);
  for (std::size_t e = 1; e < 2 * n; ++e) powers[e] = powers[e - 1] * modulus.root % modulus.value;
  for (std::size_t row = 0; row < a.extent(0); ++row) {
    for (std::size_t k = 0; k < n; ++k) {
      detail::Wide sum = 0;
      for (std::size_t j = 0; j < n; ++j)
        sum += a(row, j) * powers[j * (2 * k + 1) % (2 * n)] % modulus.value;
      spectra(row, k) = static_cast<std::uint64_t>(sum % modulus.value);
    }
  }
}

}  // namespace karyon::reference
