// From the setup of a product to its scheme.
#pragma once

#include "polynomial/limb_scheme.hpp"
#include "polynomial/multiplication.hpp"
#include "polynomial/own_prime_scheme.hpp"
#include "polynomial/residue_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

/// Without memory, it only tells sizes.
template <class Scheme>
Scheme scheme_of(const ProductSetup& setup, std::byte* memory = nullptr) {
  const std::byte* const tables = memory != nullptr ? setup.roots.in(memory) : nullptr;
  if constexpr (Scheme::fold == 2) {
    return {reinterpret_cast<const ComplexPoint<double>*>(tables), setup.log_length - 1,
            FftBound(setup.log_length, setup.terms), setup.method == ProductMethod::fft};
  } else if constexpr (sizeof(typename Scheme::PreparedPoint) == 8) {
    return {tables, setup.log_length, setup.target.modulus()};
  } else {
    return {memory != nullptr ? setup.basis_copy.in(memory) : nullptr,
            reinterpret_cast<const Multiplier<std::uint32_t>*>(tables), setup.log_length,
            setup.basis->size, setup.target};
  }
}

/// An algorithm whose prepared polynomials are a spectrum for each slot of its scheme.
template <class Scheme>
class ByScheme : public Multiplication<typename Scheme::Word> {
  [[nodiscard]] Index prepared_bytes(const ProductSetup& setup) const override {
    const auto scheme = scheme_of<Scheme>(setup);
    return scheme.slots() * Index{sizeof(typename Scheme::PreparedPoint)} << scheme.log_size;
  }
};

}  // namespace karyon::detail::polynomial_kernels
