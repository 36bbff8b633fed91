// From the setup of a product to its scheme.
#pragma once

#include "polynomial/limb_scheme.hpp"
#include "polynomial/multiplication.hpp"
#include "polynomial/own_prime_scheme.hpp"
#include "polynomial/residue_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Scheme>
concept HasOwnPrimes = requires {
  typename Scheme::Domain;
};

/// Without memory, it only tells sizes.
template <class Scheme>
Scheme scheme_of(const ProductSetup& setup, std::byte* memory = nullptr) {
  using Word = typename Scheme::Word;
  const std::byte* const tables = memory != nullptr ? setup.roots.in(memory) : nullptr;
  if constexpr (Scheme::fold == 2) {
    return {reinterpret_cast<const ComplexPoint<double>*>(tables), setup.log_length - 1,
            FftBound(setup.log_length, setup.terms), setup.method == ProductMethod::fft,
            static_cast<Word>(setup.mask())};
  } else if constexpr (HasOwnPrimes<Scheme>) {
    using Domain = typename Scheme::Domain;
    return {
        reinterpret_cast<const Domain*>(memory != nullptr ? setup.own.domains.in(memory) : nullptr),
        reinterpret_cast<const typename Domain::Root*>(tables), setup.log_length};
  } else {
    return {memory != nullptr ? setup.basis_copy.in(memory) : nullptr,
            reinterpret_cast<const Multiplier<std::uint32_t>*>(tables),
            setup.log_length,
            setup.basis->size,
            static_cast<Word>(setup.target.modulus()),
            static_cast<Word>(setup.mask())};
  }
}

/// What choose(domain) gives for the domain of an arithmetic. `Middle` is the one for primes of up
/// to 50 bits.
template <class Word, class Middle, class Choose>
const Multiplication<Word>& for_own_primes(RingKind arithmetic, const Choose& choose) {
  if (arithmetic == RingKind::narrow_words) return choose(std::type_identity<NarrowDomain>());
  if constexpr (sizeof(Word) == 8) {
    if (arithmetic == RingKind::goldilocks) return choose(std::type_identity<GoldilocksDomain>());
    if (arithmetic == RingKind::wide_words) return choose(std::type_identity<WideDomain>());
  }
  return choose(std::type_identity<Middle>());
}

/// An algorithm whose prepared polynomials are a spectrum for each slot of its scheme.
template <class Scheme>
class ByScheme : public Multiplication<typename Scheme::Word> {
  [[nodiscard]] Index prepared_bytes(const ProductSetup& setup) const override {
    const auto scheme = scheme_of<Scheme>(setup);
    return setup.own.count() * scheme.slots() * Index{sizeof(typename Scheme::PreparedPoint)}
           << scheme.log_size;
  }
};

}  // namespace karyon::detail::polynomial_kernels
