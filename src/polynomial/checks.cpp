#include "polynomial/checks.hpp"

#include <algorithm>
#include <bit>

#include "polynomial/limb_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

void check_method(const Checks& check, const ProductOptions& options, int log_length, int bits) {
  const ProductMethod method = options.method;
  check_is_method(check, method);
  if (method == ProductMethod::automatic || method == ProductMethod::ntt) return;

  const char* const name = method == ProductMethod::fft ? "fft" : "inexact_fft";
  check.require(!options.modulus && !options.basis, "method is ", name,
                ", with a modulus; expected automatic or ntt");
  check.require(log_length <= max_fft_log_length, "method is ", name, ", with ", bits,
                "-bit elements and N = ", 1 << log_length, "; expected N up to ",
                1 << max_fft_log_length);
  check.require(method == ProductMethod::fft || bits == 32,
                "method is inexact_fft, with 64-bit elements; expected 32-bit elements");
  check.require(method == ProductMethod::inexact_fft ||
                    FftBound(log_length, options.terms).holds_for_any_limbs(),
                "method is fft, with ", options.terms, " terms of N = ", 1 << log_length,
                ", whose sum it cannot keep exact; expected fewer terms, automatic or ntt");
}

}  // namespace

int checked_log_length(const Checks& check, Index length, int least, int most, const char* before,
                       const char* after) {
  check.require(
      length >= least && length <= most && std::has_single_bit(static_cast<unsigned>(length)),
      before, length, after, "; expected a power of two from ", least, " to ", most);
  return std::countr_zero(static_cast<unsigned>(length));
}

void check_modulus(const Checks& check, Modulus modulus, int log_length, const std::string& name) {
  const std::uint64_t q = modulus.value;
  const std::uint64_t order = std::uint64_t{2} << log_length;
  check.require(is_prime(q), name, " is ", q, "; expected a prime");
  check.require(q % order == 1, name, " is ", q, ", which is ", q % order, " modulo 2N = ", order,
                "; expected 1");
  if (modulus.root == 0) return;
  check.require(modulus.root < q, "root is ", modulus.root, "; expected one below the modulus ", q);
  const std::uint64_t power = power_mod(modulus.root, order / 2, q);
  check.require(power == q - 1, "root is ", modulus.root, ", whose power N = ", order / 2, " is ",
                power, " modulo ", q, "; expected ", q - 1, ", which is -1");
}

void check_basis(const Checks& check, const RnsBasis& basis, int log_length) {
  const std::vector<std::uint64_t>& primes = basis.primes;
  check.require(!primes.empty() && primes.size() <= max_basis_size, "the basis has ", primes.size(),
                " primes; expected 1 to ", max_basis_size);
  check.require(basis.roots.empty() || basis.roots.size() == primes.size(), "the basis has ",
                basis.roots.size(), " roots; expected none, or one for each of its ", primes.size(),
                " primes");
  const NttPrimes own(basis);
  for (std::size_t i = 0; i < primes.size(); ++i) {
    const std::string name = "primes[" + std::to_string(i) + "]";
    const auto first =
        static_cast<std::size_t>(std::ranges::find(primes, primes[i]) - primes.begin());
    check.require(first == i, name, " is ", primes[i], ", which repeats primes[", first,
                  "]; expected distinct primes");
    check.require(primes[i] < wide_prime_limit, name, " is ", primes[i],
                  "; expected a prime below 2^62");
    check_modulus(check, own.moduli[i], log_length, name);
  }
}

void check_is_method(const Checks& check, ProductMethod method) {
  check.require(method >= ProductMethod::automatic && method <= ProductMethod::inexact_fft,
                "method is ", static_cast<int>(method),
                "; expected one of the values of karyon::ProductMethod");
}

void check_order(const Checks& check, SpectrumOrder order) {
  check.require(order == SpectrumOrder::natural || order == SpectrumOrder::bit_reversed,
                "order is ", static_cast<int>(order),
                "; expected one of the values of karyon::SpectrumOrder");
}

void check_primes_fit(const Checks& check, const NttPrimes& primes, ElementType type) {
  for (std::size_t i = 0; i < primes.moduli.size(); ++i) {
    const std::uint64_t q = primes.moduli[i].value;
    if (!type.is_signed && q <= ~std::uint64_t{0} >> (64 - type.bits)) continue;
    const std::string name = primes.is_basis ? "primes[" + std::to_string(i) + "]" : "modulus";
    check.require(!type.is_signed, name, " is ", q,
                  ", with signed elements; expected std::uint32_t or std::uint64_t");
    check.require(false, name, " is ", q, "; expected one that fits the ", type.bits,
                  "-bit elements");
  }
}

void check_options(const Checks& check, const ProductOptions& options, int log_length,
                   ElementType type) {
  check.require(options.terms >= 1 && options.terms <= max_row_size >> log_length, "terms is ",
                options.terms, "; expected 1 to ", max_row_size >> log_length,
                " for N = ", 1 << log_length);
  check_method(check, options, log_length, type.bits);
  if (options.basis) {
    check.require(!options.modulus, "there is a modulus and a basis; expected one of them at most");
    check_basis(check, *options.basis, log_length);
    check_primes_fit(check, NttPrimes(*options.basis), type);
  }
  if (!options.modulus) return;
  const std::uint64_t q = options.modulus->value;
  check_primes_fit(check, NttPrimes(*options.modulus), type);
  check.require(1 << log_length <= max_length || is_ntt_prime(q, log_length), "N is ",
                1 << log_length, ", with the modulus ", q, "; expected N up to ", max_length,
                ", or a prime below 2^62 that is 1 modulo 2N");
  check.require(q >= 2, "modulus is ", q, "; expected 2 or more, or none for a product that wraps");
  const std::uint64_t root = options.modulus->root;
  if (root == 0) return;
  check.require(splits_negacyclic(q, std::uint64_t{1} << log_length), "root is ", root,
                ", but the modulus ", q, " is not a prime that is 1 modulo 2N = ", 2 << log_length,
                "; expected no root, since a product needs none");
  check_modulus(check, *options.modulus, log_length);
}

void check_prepared_by(const Checks& check, const PreparedSetup& prepared,
                       const ProductSetup& plan) {
  const ProductSetup& maker = prepared.plan;
  const auto same_prime = [](Modulus a, Modulus b) {
    return a.value == b.value && a.root == b.root;
  };
  check.require(
      maker.log_length == plan.log_length && maker.terms == plan.terms &&
          maker.method == plan.method && maker.modulus == plan.modulus &&
          maker.own.is_basis == plan.own.is_basis &&
          std::ranges::equal(maker.own.moduli, plan.own.moduli, same_prime),
      "the operand was prepared with another length or other options (N = ", maker.length(),
      ", terms = ", maker.terms, "); expected this plan's (N = ", plan.length(),
      ", terms = ", plan.terms, "), and its method and modulus");
}

}  // namespace karyon::detail::polynomial_kernels
