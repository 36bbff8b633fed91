// Products modulo a 64-bit prime, through the NTT modulo that prime. A GPU takes one such transform
// quicker than five of 32 bits; host vectors do not.
#pragma once

#include "polynomial/domains.hpp"
#include "polynomial/scheme.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Domain>
struct OwnPrimeScheme {
  using Word = std::uint64_t;
  using Point = Word;
  using PreparedPoint = Word;
  using Sum = Word;
  using Ring = decltype(Domain::ring);

  static constexpr const char* label = "karyon::polynomial::multiply_by_own_ntt";
  static constexpr int fold = 1;

  Domain domain;
  int log_size;

  /// The inverse transform leaves a factor of N, and the pointwise product one of 2^-64.
  OwnPrimeScheme(const std::byte* roots, int log_length, std::uint64_t prime)
      : domain(prime, multiply_mod(inverse_of_length(prime, log_length), 0 - prime, prime)),
        log_size(log_length) {
    domain.ring.roots = reinterpret_cast<const typename Ring::Root*>(roots);
  }

  [[nodiscard]] KARYON_INLINE static int max_pieces() { return 1; }
  [[nodiscard]] KARYON_INLINE Ring ring(int /*piece*/) const { return domain.ring; }
  [[nodiscard]] KARYON_INLINE static double value(Word /*word*/) { return 0; }
  [[nodiscard]] KARYON_INLINE static Schedule schedule(Norms /*norms*/) { return {1, 1}; }
  [[nodiscard]] KARYON_INLINE static PieceRange partners(Schedule /*schedule*/, int /*j*/) {
    return {0, 1};
  }

  struct Reader {
    Domain domain;

    KARYON_INLINE Point operator()(const Word (&words)[fold]) const {
      return domain.template enter<Direction::forward>(words[0]);
    }
  };

  [[nodiscard]] KARYON_INLINE Reader reader(Piece /*piece*/) const { return {domain}; }

  struct Adder {
    KARYON_INLINE void settle(Point (&/*x*/)[radix]) const {}
    KARYON_INLINE void operator()(Sum& sum, Point x, int /*part*/) const { sum = x; }
  };

  [[nodiscard]] KARYON_INLINE static Adder adder(Schedule /*schedule*/, int /*i*/, int /*j*/) {
    return {};
  }
  [[nodiscard]] KARYON_INLINE Word result(Schedule /*schedule*/, Sum sum) const {
    return domain.template leave<Direction::inverse>(sum);
  }

  [[nodiscard]] KARYON_INLINE static int slots() { return 1; }
  [[nodiscard]] KARYON_INLINE static int slot(Piece /*piece*/) { return 0; }
  [[nodiscard]] KARYON_INLINE static Piece piece_in(int /*slot*/) { return {0, 1}; }
};

}  // namespace karyon::detail::polynomial_kernels
