// A blind rotation, as its kernels see it.
//
// The digits of (X^e - 1) acc are the rows of a vector, which the key multiplies by FFT. To keep
// that exact, the key is cut into limbs. A digit that is too wide is cut into pieces as well: each
// is a row of its own, and meets a copy of the key that is shifted as far.
#pragma once

#include <karyon/polynomial/options.hpp>

#include "backend/execution.hpp"
#include "core/instantiate.hpp"
#include "core/plan.hpp"
#include "polynomial/limb_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

inline constexpr int min_rotation_log_length = 8;
inline constexpr int max_rotation_log_length = 13;
inline constexpr int min_rotation_parts = 2;
inline constexpr int max_rotation_parts = 5;

/// A number as `count` fields, lowest first. The top one has all that is left.
struct Fields {
  int count;
  int bits;
};

struct Rotation {
  int steps;
  int parts;
  int log_length;
  int levels;
  int base_bits;
  bool exact;
  Fields pieces = {};  ///< of a digit. The top one is signed, and none exceeds 2^bits
  Fields limbs = {};   ///< of a word of the key. All are signed

  [[nodiscard]] KARYON_INLINE int length() const { return 1 << log_length; }
  [[nodiscard]] KARYON_INLINE int rows_per_part() const { return levels * pieces.count; }
  [[nodiscard]] KARYON_INLINE int rows() const { return parts * rows_per_part(); }
  [[nodiscard]] KARYON_INLINE int outputs() const { return parts * limbs.count; }
  /// The spectra of the prepared key are numbered by (step, limb, part, row).
  [[nodiscard]] KARYON_INLINE int spectra_per_step() const { return outputs() * rows(); }
  [[nodiscard]] KARYON_INLINE Index points_per_step() const {
    return Index{spectra_per_step()} << (log_length - 1);
  }
};

/// Between words and the points of a rotation.
template <class Word, class Lanes = OneLane>
struct RotationWords {
  using Words = Many<Lanes, Word>;
  using Reals = Many<Lanes, double>;
  using Point = ComplexPoint<Reals>;
  static constexpr int bits = 8 * sizeof(Word);

  /// An inexact sum keeps no more bits than a double has.
  static constexpr int inexact_bits = smaller(bits, 52);

  /// Adding this to a word rounds it, and makes each digit a field of bits, less half the base.
  static Word digit_offset(const Rotation& rotation) {
    Word offset = 0;
    for (int top = bits, level = 0; level <= rotation.levels && top > 0; ++level) {
      offset += Word{1} << (top - 1);
      top -= rotation.base_bits;
    }
    return offset;
  }

  /// One piece of one digit, from words that have the offset.
  struct Digits {
    int shift;
    std::uint32_t mask;
    double zero;

    KARYON_INLINE Digits(const Rotation& rotation, int level, int piece) {
      const int low = piece * rotation.pieces.bits;
      const bool is_top = piece + 1 == rotation.pieces.count;
      shift = bits - (level + 1) * rotation.base_bits + low;
      mask = ~0U >> (32 - (is_top ? rotation.base_bits - low : rotation.pieces.bits));
      zero = above_two_to_52(std::uint64_t{is_top ? mask / 2 + 1 : 0});
    }

    KARYON_INLINE Point operator()(const Words (&words)[2]) const {
      return {field(words[0]) - zero, zero - field(words[1])};
    }

    [[nodiscard]] KARYON_INLINE Reals field(Words words) const {
      return above_two_to_52<Reals>(Lanes::template cast<std::uint64_t>(words >> shift & mask));
    }
  };

  /// One spectrum of the prepared key, before its transform. It has the scale of the way back.
  struct KeyLimb {
    const Word* coefficients;
    int raise;
    typename LimbScheme<Word, Lanes>::Reader reader;
    double scale;

    KARYON_INLINE KeyLimb(const Rotation& rotation, const Strided<const Word, 4>& key,
                          Index spectrum) {
      const auto [count, width] = rotation.limbs;
      raise = static_cast<int>(pop_digit(spectrum, rotation.pieces.count)) * rotation.pieces.bits;
      const Index row = pop_digit(spectrum, key.extent[1]);
      const Index part = pop_digit(spectrum, rotation.parts);
      const auto limb = static_cast<int>(pop_digit(spectrum, count));
      coefficients = &key(spectrum, row, part, 0);
      const int above = limb + 1 < count ? bits - (limb + 1) * width : 0;
      reader = {0, above, above + limb * width};
      for (int lower = 1; lower <= limb; ++lower) reader.carries += Word{1} << (lower * width - 1);
      scale = power_of_two(1 - rotation.log_length - (rotation.exact ? 0 : bits - inexact_bits));
    }

    KARYON_INLINE Point operator()(const Words (&words)[2]) const {
      return {reader.limb(words[0] << raise) * scale, reader.limb(words[1] << raise) * -scale};
    }
  };

  /// Calls add(k, words) with what the products `x` with one limb add to each coefficient k. Those
  /// from `radix` on lie in the upper half of the polynomial.
  template <class Add>
  KARYON_INLINE static void add_products(const Rotation& rotation, int limb, Point (&x)[radix],
                                         const Add& add) {
    int shift = limb * rotation.limbs.bits;
    if (!rotation.exact) {
      constexpr auto period = static_cast<double>(std::uint64_t{1} << inexact_bits);
      shift = bits - inexact_bits;
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) x[k] = {wrapped(x[k].re, period), wrapped(x[k].im, period)};
    }
    KARYON_UNROLL
    for (int k = 0; k < 2 * radix; ++k)
      add(k, nearest_words<Word, Lanes>(k < radix ? x[k].re : -x[k - radix].im) << shift);
  }
};

struct RotationSetup : PlanSetup {
  Rotation rotation;
  MemoryPart<ComplexPoint<double>> roots = {};
  MemoryPart<ComplexPoint<double>> key = {};
  MemoryPart<std::byte> workspace = {};
};

struct RotationCall {
  Executor exec;
  const RotationSetup& setup;
  std::byte* memory;
};

/// The arguments are checked, and not empty.
template <class Word>
class Rotator {
 public:
  virtual ~Rotator() = default;

  [[nodiscard]] virtual Index workspace_bytes(Executor exec, const Rotation& rotation) const = 0;
  /// Fills the roots and the prepared key.
  virtual void prepare(const RotationCall& call, Strided<const Word, 4> key) const = 0;
  virtual void rotate(const RotationCall& call, Strided<const int, 2> exponents,
                      Strided<Word, 3> accumulators) const = 0;
};

template <class Word>
const Rotator<Word>& rotator_by_teams();

template <class Word>
const Rotator<Word>& rotator_by_host_vectors();

}  // namespace karyon::detail::polynomial_kernels
