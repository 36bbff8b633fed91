// Exact wrapping products through a double FFT, on as few 16-bit limbs as the operands allow.
// docs/polynomial.md derives the bound.
#pragma once

#include "math/complex_ring.hpp"
#include "polynomial/scheme.hpp"

namespace karyon::detail::polynomial_kernels {

using namespace math;

/// When a sum of `terms` FFT products rounds to the exact integer. It works on squares of norms.
struct FftBound {
  double most;  ///< of the product of the two
  double limb;  ///< the largest that a limb can have

  FftBound(int log_length, int terms) : limb(0x1p30 * terms * (1 << log_length)) {
    const double growth = 3 * (log_length - 1) + terms;
    most = 0x1p98 / (growth * growth);
  }

  [[nodiscard]] bool holds_for_any_limbs() const { return limb * limb <= most; }
};

template <class WordType, class LanesType = OneLane>
struct LimbScheme {
  using Lanes = LanesType;
  using Word = WordType;
  using Words = Many<Lanes, Word>;
  using Sum = Words;
  using Ring = ComplexRing<Many<Lanes, double>>;
  using Point = typename Ring::Point;
  using PreparedPoint = ComplexPoint<double>;

  static constexpr const char* label = "karyon::polynomial::multiply_by_fft";
  static constexpr int fold = 2;
  static constexpr int bits = 8 * sizeof(Word);
  static constexpr int max_limbs = bits / 16;

  const ComplexPoint<double>* roots;
  int log_size;
  FftBound bound;
  bool exact;
  Word mask;

  [[nodiscard]] KARYON_INLINE const LimbScheme& of_prime(int /*number*/) const { return *this; }
  [[nodiscard]] KARYON_INLINE int max_pieces() const { return exact ? max_limbs : 1; }
  [[nodiscard]] KARYON_INLINE Ring ring(int /*piece*/) const { return {roots}; }

  [[nodiscard]] KARYON_INLINE Many<Lanes, double> value(Words words) const {
    return Lanes::template cast<double>(same_bits<Many<Lanes, std::make_signed_t<Word>>>(words));
  }

  /// The smaller operand is cut only if even limbs of the larger are too large for it.
  [[nodiscard]] KARYON_INLINE Schedule schedule(Norms norms) const {
    const double large = larger(norms.a, norms.b);
    double small = smaller(norms.a, norms.b);
    const int of_small = cut(small, smaller(large, bound.limb));
    double top = large;
    const int of_large = cut(top, of_small > 1 ? larger(small, bound.limb) : small);
    return norms.a < norms.b ? Schedule{of_small, of_large} : Schedule{of_large, of_small};
  }

  /// Higher pairs lie past the top of a word.
  [[nodiscard]] KARYON_INLINE static PieceRange partners(Schedule schedule, int j) {
    return {0, smaller(schedule.pieces_of_a, max_limbs - j)};
  }

  /// A lower limb is in [-2^15, 2^15), whatever follows it. The top limb is all that remains.
  struct Reader {
    Word carries;
    int raise;
    int lower;

    [[nodiscard]] KARYON_INLINE Many<Lanes, double> limb(Words words) const {
      using Signed = Many<Lanes, std::make_signed_t<Word>>;
      return Lanes::template cast<double>(same_bits<Signed>((words + carries) << raise) >> lower);
    }
    KARYON_INLINE Point operator()(const Words (&words)[fold]) const {
      return {limb(words[0]), -limb(words[1])};
    }
  };

  [[nodiscard]] KARYON_INLINE static Reader reader(Piece piece) {
    const int shift = 16 * piece.index;
    const int raise = piece.index + 1 < piece.count ? bits - 16 - shift : 0;
    return {static_cast<Word>(0x800080008000 & ((std::uint64_t{1} << shift) - 1)), raise,
            raise + shift};
  }

  struct Adder {
    double scale;   // undoes the transforms' factor
    double period;  // 2^32, before that
    int shift;
    bool exact;

    /// Brings a group within the range of nearest_words(), where no bound has done so.
    KARYON_INLINE void settle(Point* x) const {
      if (exact) return;
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = {wrapped(x[k].re, period), wrapped(x[k].im, period)};
    }
    KARYON_INLINE void operator()(Sum& sum, const Point& x, int part) const {
      sum += nearest_words<Word, Lanes>((part == 0 ? x.re : -x.im) * scale) << shift;
    }
  };

  [[nodiscard]] KARYON_INLINE Adder adder(Schedule /*schedule*/, int i, int j) const {
    return {power_of_two(-log_size), power_of_two(32 + log_size), 16 * (i + j), bits > 32 || exact};
  }

  struct Finisher {
    Word mask;

    KARYON_INLINE Words operator()(const Sum& sum) const { return sum & mask; }
  };

  [[nodiscard]] KARYON_INLINE Finisher finisher(Schedule /*schedule*/) const { return {mask}; }

  // The top limbs of each count come first, and then the lower ones.
  [[nodiscard]] KARYON_INLINE int slots() const { return 2 * max_pieces() - 1; }
  [[nodiscard]] KARYON_INLINE static int slot(Piece piece) {
    return piece.index + 1 < piece.count ? max_limbs + piece.index : piece.index;
  }
  [[nodiscard]] KARYON_INLINE static Piece piece_in(int slot) {
    return slot < max_limbs ? Piece{slot, slot + 1} : Piece{slot - max_limbs, max_limbs};
  }

 private:
  /// How many limbs keep the top one within the bound beside `other`. `norm` becomes that limb's.
  KARYON_INLINE int cut(double& norm, double other) const {
    int limbs = 1;
    for (; limbs < max_pieces() && norm * other > bound.most; ++limbs) norm *= 0x1p-32;
    return limbs;
  }
};

}  // namespace karyon::detail::polynomial_kernels
