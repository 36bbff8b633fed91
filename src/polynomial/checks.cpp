#include "polynomial/checks.hpp"

#include <bit>

#include "polynomial/limb_scheme.hpp"

namespace karyon::detail::polynomial_kernels {

namespace {

void check_method(const Checks& check, const ProductOptions& options, int log_length, int bits) {
  const ProductMethod method = options.method;
  check.require(method >= ProductMethod::automatic && method <= ProductMethod::inexact_fft,
                "method is ", static_cast<int>(method),
                "; expected one of the values of karyon::ProductMethod");
  if (method == ProductMethod::automatic || method == ProductMethod::ntt) return;

  const char* const name = method == ProductMethod::fft ? "fft" : "inexact_fft";
  check.require(!options.modulus, "method is ", name,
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

int checked_log_length(const Checks& check, Index length, int least, const char* before,
                       const char* after) {
  check.require(
      length >= least && length <= max_length && std::has_single_bit(static_cast<unsigned>(length)),
      before, length, after, "; expected a power of two from ", least, " to ", max_length);
  return std::countr_zero(static_cast<unsigned>(length));
}

void check_modulus(const Checks& check, Modulus modulus, int log_length) {
  const std::uint64_t q = modulus.value;
  const std::uint64_t order = std::uint64_t{2} << log_length;
  check.require(is_prime(q), "modulus is ", q, "; expected a prime");
  check.require(q % order == 1, "modulus is ", q, ", which is ", q % order, " modulo 2N = ", order,
                "; expected 1");
  if (modulus.root == 0) return;
  check.require(modulus.root < q, "root is ", modulus.root, "; expected one below the modulus ", q);
  const std::uint64_t power = power_mod(modulus.root, order / 2, q);
  check.require(power == q - 1, "root is ", modulus.root, ", whose power N = ", order / 2, " is ",
                power, " modulo ", q, "; expected ", q - 1, ", which is -1");
}

void check_options(const Checks& check, const ProductOptions& options, int log_length,
                   ElementType type) {
  check.require(options.terms >= 1 && options.terms <= max_row_size >> log_length, "terms is ",
                options.terms, "; expected 1 to ", max_row_size >> log_length,
                " for N = ", 1 << log_length);
  check_method(check, options, log_length, type.bits);
  if (!options.modulus) return;
  const std::uint64_t q = options.modulus->value;
  check.require(!type.is_signed, "modulus is ", q,
                ", with signed elements; expected std::uint32_t or std::uint64_t");
  check.require(q <= ~std::uint64_t{0} >> (64 - type.bits), "modulus is ", q,
                "; expected one that fits the ", type.bits, "-bit elements");
  check.require(q >= 2, "modulus is ", q, "; expected 2 or more, or none for a product that wraps");
  const std::uint64_t root = options.modulus->root;
  if (root == 0) return;
  check.require(splits_negacyclic(q, std::uint64_t{1} << log_length), "root is ", root,
                ", but the modulus ", q, " is not a prime that is 1 modulo 2N = ", 2 << log_length,
                "; expected no root, since a product needs none");
  check_modulus(check, *options.modulus, log_length);
}

void check_rows(const Checks& check, Index length, const Footprint& a, const Footprint& b,
                const Footprint& c) {
  const Index batch = a.extent[0];
  check.input("a", a, {batch, length});
  check.input("b", b, {batch, length});
  check.output("c", c, {batch, length});
  check.disjoint("c", c, "a", a);
  check.disjoint("c", c, "b", b);
}

void check_prepared_by(const Checks& check, const PreparedSetup& prepared,
                       const ProductSetup& plan) {
  const ProductSetup& own = prepared.plan;
  check.require(own.log_length == plan.log_length && own.terms == plan.terms &&
                    own.method == plan.method && own.target.modulus() == plan.target.modulus(),
                "the operand was prepared with another length or other options (N = ", own.length(),
                ", terms = ", own.terms, "); expected this plan's (N = ", plan.length(),
                ", terms = ", plan.terms, "), and its method and modulus");
}

}  // namespace karyon::detail::polynomial_kernels
