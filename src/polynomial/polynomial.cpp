// negacyclic_multiply: check the arguments, and choose an algorithm.
#include <karyon/polynomial/options.hpp>

#include <limits>
#include <type_traits>

#include "polynomial/algorithms.hpp"
#include "support/checks.hpp"

namespace karyon::detail {

using namespace polynomial_kernels;

namespace {

constexpr Checks check_product("karyon::negacyclic_multiply");

/// Wrapping arithmetic is the same for signed and unsigned words.
template <class T>
auto as_unsigned(const Strided<T, 2>& view) {
  using Word = std::make_unsigned_t<T>;
  return Strided<Word, 2>{reinterpret_cast<Word*>(view.data),
                          {view.extent[0], view.extent[1]},
                          {view.stride[0], view.stride[1]}};
}

template <class T>
void check_views(Strided<const T, 2> a, Strided<const T, 2> b, Strided<T, 2> c) {
  const auto [batch, length] = a.extent;
  check_product.input("a", a);
  check_product.require(
      (batch == 0 && length == 0) ||
          (length <= max_length && std::has_single_bit(static_cast<unsigned>(length))),
      "a holds polynomials of N = ", length, " coefficients; expected a power of two up to ",
      max_length);
  check_product.input("b", b, {batch, length});
  check_product.output("c", c, {batch, length});
  check_product.disjoint("c", c, "a", a);
  check_product.disjoint("c", c, "b", b);
}

template <class Word>
void multiply(Executor exec, const Product<Word>& product, bool by_fft) {
  if (product.batch() == 0) return;
  const Region region("karyon::polynomial::multiply");
  const int length = product.length();
  if (length < (on_device(exec) ? min_device_transform_length : min_host_transform_length)) {
    return multiply_by_schoolbook(exec, product);
  }
  if constexpr (sizeof(Word) == 4) {
    if (by_fft && !on_device(exec)) return multiply_by_fft_on_host(exec, product);
    if constexpr (has_device) {
      if (by_fft) return multiply_by_fft_on_device(exec, product);
    }
  }
  if (!on_device(exec)) return multiply_by_ntt_on_host(exec, product);
  if constexpr (has_device) {
    if (length <= max_fused_length) return multiply_by_ntt_on_device(exec, product);
    multiply_by_ntt_in_passes(exec, product);
  }
}

}  // namespace

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, ProductMethod method) {
  check_views(a, b, c);
  check_product.require(method >= ProductMethod::automatic && method <= ProductMethod::ntt,
                        "method is ", static_cast<int>(method),
                        "; expected one of the values of karyon::ProductMethod");
  const bool fft_applies = sizeof(T) == 4 && a.extent[1] <= max_fused_length;
  check_product.require(method != ProductMethod::fft || fft_applies, "method is fft, with ",
                        8 * sizeof(T), "-bit elements and N = ", a.extent[1],
                        "; expected 32-bit elements and N up to ", max_fused_length);
  multiply(exec,
           Product<std::make_unsigned_t<T>>{as_unsigned(a), as_unsigned(b), as_unsigned(c), {}},
           fft_applies && method != ProductMethod::ntt);
}

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, Modulus modulus) {
  check_views(a, b, c);
  const std::uint64_t q = modulus.value;
  const auto order = 2 * static_cast<std::uint64_t>(larger<Index>(a.extent[1], 1));
  check_product.require(q <= std::numeric_limits<T>::max(), "modulus is ", q,
                        "; expected one that fits the ", 8 * sizeof(T), "-bit elements");
  check_product.require(is_prime(q), "modulus is ", q, "; expected a prime");
  check_product.require(q % order == 1, "modulus is ", q, ", which is ", q % order,
                        " modulo 2N = ", order, "; expected 1");
  multiply(exec, Product<T>{a, b, c, TargetRing(q)}, false);
}

template <class T>
using In = Strided<const T, 2>;
template <class T>
using Out = Strided<T, 2>;
template void negacyclic_multiply(Executor, In<std::int32_t>, In<std::int32_t>, Out<std::int32_t>,
                                  ProductMethod);
template void negacyclic_multiply(Executor, In<std::uint32_t>, In<std::uint32_t>,
                                  Out<std::uint32_t>, ProductMethod);
template void negacyclic_multiply(Executor, In<std::uint64_t>, In<std::uint64_t>,
                                  Out<std::uint64_t>, ProductMethod);
template void negacyclic_multiply(Executor, In<std::uint32_t>, In<std::uint32_t>,
                                  Out<std::uint32_t>, Modulus);
template void negacyclic_multiply(Executor, In<std::uint64_t>, In<std::uint64_t>,
                                  Out<std::uint64_t>, Modulus);

}  // namespace karyon::detail
