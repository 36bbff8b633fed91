#pragma once

#include "backend/vector.hpp"

namespace karyon::detail::volterra_kernels {

/// Numbers that have their real and their imaginary parts apart.
template <class T>
struct Planes {
  RealOf<T>* re;
  RealOf<T>* im;

  KARYON_INLINE Planes operator+(Index cells) const { return {re + cells, im + cells}; }

  KARYON_INLINE void set(Index cell, T x) const {
    re[cell] = real_part(x);
    if constexpr (is_complex<T>) im[cell] = x.im;
  }
  [[nodiscard]] KARYON_INLINE T at(Index cell) const {
    if constexpr (is_complex<T>) return {re[cell], im[cell]};
    return from_real<T>(re[cell]);
  }
  [[nodiscard]] KARYON_INLINE Lanes<T> vector(Index cell) const {
    if constexpr (is_complex<T>) return {load(re + cell), load(im + cell)};
    return from_real<Lanes<T>>(load(re + cell));
  }
  KARYON_INLINE void set_vector(Index cell, const Lanes<T>& x) const {
    store(re + cell, real_part(x));
    if constexpr (is_complex<T>) store(im + cell, x.im);
  }
};

}  // namespace karyon::detail::volterra_kernels
