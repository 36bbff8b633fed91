// Products modulo an NTT prime, or each prime of a basis, through that prime's own NTT.
#pragma once

#include "polynomial/domains.hpp"
#include "polynomial/scheme.hpp"

namespace karyon::detail::polynomial_kernels {

template <class DomainType, class WordType, class LanesType = OneLane>
struct OwnPrimeScheme {
  using Domain = DomainType;
  using Lanes = LanesType;
  using Word = WordType;
  using Words = Many<Lanes, Word>;
  using Ring = typename Domain::template Ring<Lanes>;
  using Point = typename Ring::Point;
  using PreparedPoint = typename Domain::Point;
  using Sum = Point;

  static constexpr const char* label = "karyon::polynomial::multiply_by_own_ntt";
  static constexpr int fold = 1;

  const Domain* domain;
  const typename Domain::Root* roots;
  int log_size;
  int prime = 0;

  [[nodiscard]] KARYON_INLINE OwnPrimeScheme of_prime(int number) const {
    return {domain + number, roots + (Index{number} << log_size), log_size, number};
  }

  [[nodiscard]] KARYON_INLINE static int max_pieces() { return 1; }
  [[nodiscard]] KARYON_INLINE Ring ring(int /*piece*/) const {
    return domain->template ring<Lanes>(roots);
  }
  [[nodiscard]] KARYON_INLINE static Many<Lanes, double> value(const Words& /*words*/) {
    return Many<Lanes, double>{};
  }
  [[nodiscard]] KARYON_INLINE static Schedule schedule(Norms /*norms*/) { return {1, 1}; }
  [[nodiscard]] KARYON_INLINE static PieceRange partners(Schedule /*schedule*/, int /*j*/) {
    return {0, 1};
  }

  struct Reader {
    Domain domain;

    KARYON_INLINE Point operator()(const Words (&words)[fold]) const {
      return domain.template enter<Direction::forward, Lanes>(words[0]);
    }
  };

  [[nodiscard]] KARYON_INLINE Reader reader(Piece /*piece*/) const { return {*domain}; }

  struct Adder {
    KARYON_INLINE void settle(Point* /*x*/) const {}
    KARYON_INLINE void operator()(Sum& sum, Point x, int /*part*/) const { sum = x; }
  };

  [[nodiscard]] KARYON_INLINE static Adder adder(Schedule /*schedule*/, int /*i*/, int /*j*/) {
    return {};
  }

  struct Finisher {
    Domain domain;

    KARYON_INLINE Words operator()(Sum sum) const {
      return domain.template leave<Word, Lanes>(sum, domain.after_product);
    }
  };

  [[nodiscard]] KARYON_INLINE Finisher finisher(Schedule /*schedule*/) const { return {*domain}; }

  // The items of a prepared matrix have the primes in turn, so each has one slot.
  [[nodiscard]] KARYON_INLINE static int slots() { return 1; }
  [[nodiscard]] KARYON_INLINE int slot(Piece /*piece*/) const { return prime; }
  [[nodiscard]] KARYON_INLINE static Piece piece_in(int /*slot*/) { return {0, 1}; }
};

}  // namespace karyon::detail::polynomial_kernels
