// The steps around a library's plain FFT that make a negacyclic product of it. One double FFT is
// not always exact, so these peers may be off by one or two.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdint>

#include "perf/peer.hpp"
#include "polynomial/spectra_workloads.hpp"

namespace karyon::perf {

using Complex = Kokkos::complex<double>;

using IntegerProducts = check::ProductWorkload<int>;

inline constexpr int points = 512;

/// With a full-range b, one FFT's results are far off, so those are compared with its time for a
/// small b.
inline bool suits_twist(const check::ProductShape& shape) {
  return shape.length == 2 * points && shape.options.method != ProductMethod::ntt &&
         shape.small_b && !shape.prepared() && shape.layout == Layout::right;
}

inline check::Buffer<Complex> twist_factors() {
  auto factors = check::make_buffer<Complex>(points);
  const auto host = Kokkos::create_mirror_view(factors);
  for (int j = 0; j < points; ++j)
    host(j) = Kokkos::polar(1.0, -Kokkos::numbers::pi * j / (2 * points));
  Kokkos::deep_copy(factors, host);
  return factors;
}

KOKKOS_INLINE_FUNCTION Complex twisted(const int* row, int j, Complex factor) {
  return Complex(row[j], -static_cast<double>(row[j + points])) * factor;
}

KOKKOS_INLINE_FUNCTION void untwist(Complex point, Complex factor, int* row, int j) {
  const Complex z = point * Kokkos::conj(factor) * (1.0 / points);
  row[j] = static_cast<int>(static_cast<std::int64_t>(rint(z.real())));
  row[j + points] = static_cast<int>(static_cast<std::int64_t>(rint(-z.imag())));
}

}  // namespace karyon::perf
