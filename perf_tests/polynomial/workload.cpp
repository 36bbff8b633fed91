// Unless its name says otherwise, a product is a one-shot call on int32, with a over the full range
// and b within 1000.
#include <bit>

#include "math/modular.hpp"
#include "polynomial/spectra_workloads.hpp"

#define KARYON_COEFFICIENTS(EACH, name) EACH(name, std::int32_t) KARYON_WORDS(EACH, name)

namespace karyon::check {

std::vector<std::uint64_t> ntt_primes(int bits, int count, int length) {
  std::vector<std::uint64_t> primes;
  const std::uint64_t step = 2 * static_cast<std::uint64_t>(length);
  for (std::uint64_t n = (std::uint64_t{1} << bits) - step + 1; std::ssize(primes) < count;
       n -= step) {
    if (detail::math::is_prime(n)) primes.push_back(n);
  }
  return primes;
}

Cost ProductShape::cost(double word_bytes) const {
  const double transforms = polynomials() * static_cast<double>(primes());
  Cost own{transforms * length * word_bytes};
  const std::uint64_t q = modulus();
  if (detail::math::splits_negacyclic(q, length)) {
    own.word_products = transforms * ntt_word_products(length, q);
  } else {
    own.multiply_adds =
        transforms * fft_multiply_adds(length) + 2 * static_cast<double>(rows() * terms() * length);
  }
  return own;
}

template <class T>
WorkloadEntry product_entry(Size size, const ProductShape& shape) {
  constexpr std::array methods{"automatic", "fft", "ntt", "inexact_fft"};
  const ProductOptions& options = shape.options;
  const std::string name = text(
      "N=", shape.length, ",", methods.at(static_cast<int>(options.method)), ",batch=", shape.batch,
      std::is_unsigned_v<T> ? text(",uint", 8 * sizeof(T)) : "",
      options.modulus ? text(",modulus=", options.modulus->value) : "",
      options.basis
          ? text(",basis=", shape.primes(), "x", std::bit_width(options.basis->primes[0]), "bits")
          : "",
      shape.small_b ? "" : ",full_range", shape.planned ? ",plan" : "",
      shape.layout == Layout::left ? ",layout_left" : word_for(shape.layout),
      shape.prepared() ? text(",matrix=", shape.matrix_rows, "x", options.terms) : "");
  return entry_of<ProductWorkload<T>>("polynomial", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_COEFFICIENTS, product_entry)

WorkloadEntry spectra_entry(Size size, const SpectraShape& shape) {
  const std::string kind = shape.prime == 0 ? "complex"
                           : shape.prime == Goldilocks::modulus
                               ? "goldilocks"
                               : text("prime", std::bit_width(shape.prime));
  const std::string name =
      text("N=", shape.length, ",", kind, shape.inverse ? "_inverse" : "_forward",
           ",batch=", shape.batch, word_for(shape.layout),
           shape.order == SpectrumOrder::natural ? "" : ",bit_reversed");
  return (shape.prime == 0 ? entry_of<FftWorkload> : entry_of<NttWorkload>)("polynomial", name,
                                                                            size, shape);
}

}  // namespace karyon::check
