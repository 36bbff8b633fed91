// The steps around a library's plain FFT that make a negacyclic product of it. One double FFT is
// not always exact, so these peers may be off by one or two.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdint>

#include "check/workloads/spectra.hpp"
#include "peer.hpp"

namespace karyon::perf {

using Complex = Kokkos::complex<double>;

using IntegerProducts = check::ProductWorkload<int>;

inline constexpr int points = 512;

/// The peer for int32 products of 1024 coefficients. With a full-range b, one FFT's results are far
/// off, so those are compared with its time for a small b.
inline Peer twist_peer(const char* name, Contender (*prepare)(check::Workload&)) {
  return {"polynomial",
          name,
          prepare,
          {"ntt", "uint64", "full_range", "matrix", "layout_left", "_forward", "_inverse"},
          "N=1024,"};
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
