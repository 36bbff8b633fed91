// Complex numbers as the kernels see them, and the few functions that let one formula serve real
// and complex numbers alike. Kokkos::complex cannot hold host vectors, and its alignment varies.
#pragma once

#include <karyon/detail/compiler.hpp>

#include <type_traits>

namespace karyon::detail {

template <class Real>
struct Complex {
  Real re;
  Real im;

  KARYON_INLINE Complex operator-() const { return {-re, -im}; }
  KARYON_INLINE Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  KARYON_INLINE Complex operator*(const Real& scale) const { return {re * scale, im * scale}; }
  KARYON_INLINE Complex operator*(const Complex& z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
};

template <class T>
struct Parts {
  using Real = T;
};

template <class T>
struct Parts<Complex<T>> {
  using Real = T;
};

template <class T>
using RealOf = typename Parts<T>::Real;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, RealOf<T>>;

template <class T>
KARYON_INLINE RealOf<T> real_part(const T& z) {
  if constexpr (is_complex<T>) {
    return z.re;
  } else {
    return z;
  }
}

template <class T>
KARYON_INLINE T from_real(const RealOf<T>& x) {
  if constexpr (is_complex<T>) {
    const RealOf<T> zero{};
    return {x, zero};
  } else {
    return x;
  }
}

template <class T>
KARYON_INLINE T in_each_part(const RealOf<T>& x) {
  if constexpr (is_complex<T>) {
    return {x, x};
  } else {
    return x;
  }
}

template <class T>
KARYON_INLINE T conjugate(T z) {
  if constexpr (is_complex<T>) z.im = -z.im;
  return z;
}

/// sum + a b, in an order that compiles to fused multiply-adds.
template <class T>
KARYON_INLINE T add_product(const T& sum, const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
  } else {
    return sum + a * b;
  }
}

/// sum + conj(a) b, likewise.
template <class T>
KARYON_INLINE T add_conjugate_product(const T& sum, const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return {sum.re + a.re * b.re + a.im * b.im, sum.im + a.re * b.im - a.im * b.re};
  } else {
    return sum + a * b;
  }
}

template <class T>
KARYON_INLINE T add_to_each_part(const T& z, const RealOf<T>& addend) {
  if constexpr (is_complex<T>) {
    return {z.re + addend, z.im + addend};
  } else {
    return z + addend;
  }
}

/// Kokkos::complex, std::complex, or any type like them.
template <class Element>
concept ComplexElement = requires(const Element& z) {
  typename Element::value_type;
  z.imag();
};

template <class Element>
struct Arithmetic {
  using Scalar = Element;
};

template <ComplexElement Element>
struct Arithmetic<Element> {
  using Scalar = Complex<typename Element::value_type>;
};

/// The type in which kernels compute with a user's `Element`. It has the same bytes.
template <class Element>
using ScalarOf = typename Arithmetic<std::remove_cvref_t<Element>>::Scalar;

}  // namespace karyon::detail
