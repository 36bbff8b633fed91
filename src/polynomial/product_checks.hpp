// From the arguments of a product to its setup.
#pragma once

#include <limits>

#include "polynomial/checks.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {

/// The most coefficients that a row of a prepared matrix has, and the most rows.
inline constexpr Index max_row_size = 1 << 20;
inline constexpr Index max_matrix_rows = 1 << 10;

struct PreparedSetup {
  ProductSetup plan;
  int rows;
  int columns;
};

template <class T>
ProductMethod checked_method(const Checks& check, int log_length, const ProductOptions& options) {
  const ProductMethod method = options.method;
  check.require(method >= ProductMethod::automatic && method <= ProductMethod::inexact_fft,
                "method is ", static_cast<int>(method),
                "; expected one of the values of karyon::ProductMethod");
  const bool short_enough = log_length <= max_fft_log_length;
  const bool bounded = FftBound(log_length, options.terms).holds_for_any_limbs();
  if (method == ProductMethod::automatic)
    return !options.modulus && short_enough && bounded ? ProductMethod::fft : ProductMethod::ntt;
  if (method == ProductMethod::ntt) return method;

  const char* const name = method == ProductMethod::fft ? "fft" : "inexact_fft";
  check.require(!options.modulus, "method is ", name,
                ", with a modulus; expected automatic or ntt");
  check.require(short_enough, "method is ", name, ", with ", 8 * sizeof(T),
                "-bit elements and N = ", 1 << log_length, "; expected N up to ",
                1 << max_fft_log_length);
  check.require(method == ProductMethod::fft || sizeof(T) == 4,
                "method is inexact_fft, with 64-bit elements; expected 32-bit elements");
  check.require(method == ProductMethod::inexact_fft || bounded, "method is fft, with ",
                options.terms, " terms of N = ", 1 << log_length,
                ", whose sum it cannot keep exact; expected fewer terms, automatic or ntt");
  return method;
}

template <class T>
ProductSetup checked_setup(const Checks& check, Executor exec, int log_length,
                           const ProductOptions& options) {
  check.require(options.terms >= 1 && options.terms <= max_row_size >> log_length, "terms is ",
                options.terms, "; expected 1 to ", max_row_size >> log_length,
                " for N = ", 1 << log_length);
  ProductSetup setup{
      log_length, options.terms, checked_method<T>(check, log_length, options), {}, {}};
  if (options.modulus) {
    const std::uint64_t q = options.modulus->value;
    check.require(std::is_unsigned_v<T>, "modulus is ", q,
                  ", with signed elements; expected std::uint32_t or std::uint64_t");
    check.require(q <= std::numeric_limits<std::make_unsigned_t<T>>::max(), "modulus is ", q,
                  "; expected one that fits the ", 8 * sizeof(T), "-bit elements");
    check_modulus(check, *options.modulus, log_length);
    setup.target = TargetRing(q);
  }
  const std::uint64_t prime = setup.target.prime();
  const bool own_prime = on_device(exec) && sizeof(T) == 8 && prime >= 1 << 30 && has_domain(prime);
  if (setup.method == ProductMethod::ntt && setup.transforms() && !own_prime)
    setup.basis.emplace(setup.target, 8 * sizeof(T), log_length, options.terms);
  return setup;
}

template <class T>
void check_rows(const Checks& check, Index length, Strided<const T, 2> a, Strided<const T, 2> b,
                Strided<T, 2> c) {
  const Index batch = a.extent[0];
  check.input("a", a, {batch, length});
  check.input("b", b, {batch, length});
  check.output("c", c, {batch, length});
  check.disjoint("c", c, "a", a);
  check.disjoint("c", c, "b", b);
}

inline void check_prepared_by(const Checks& check, const PreparedSetup& prepared,
                              const ProductSetup& plan) {
  const ProductSetup& own = prepared.plan;
  check.require(own.log_length == plan.log_length && own.terms == plan.terms &&
                    own.method == plan.method && own.target.prime() == plan.target.prime(),
                "the operand was prepared with another length or other options (N = ", own.length(),
                ", terms = ", own.terms, "); expected this plan's (N = ", plan.length(),
                ", terms = ", plan.terms, "), and its method and modulus");
}

}  // namespace karyon::detail::polynomial_kernels
