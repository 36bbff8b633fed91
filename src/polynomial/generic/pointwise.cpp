// Products of spectra, on any back end.
#include <bit>

#include "backend/spaces.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Number>
struct MultiplyPointwise {
  TargetRing ring;
  Strided<const Number, 2> a;
  Strided<const Number, 2> b;
  Strided<Number, 2> c;
  bool accumulate;
  int log_size;

  KOKKOS_FUNCTION void operator()(Index index) const {
    // Neighbouring threads take neighbouring results, in either layout.
    const bool by_rows = c.stride[1] <= c.stride[0];
    const Index row = by_rows ? index >> log_size : index % c.extent[0];
    const Index k = by_rows ? index - (row << log_size) : index / c.extent[0];
    if constexpr (is_complex<Number>) {
      c(row, k) = accumulate ? add_product(c(row, k), a(row, k), b(row, k)) : a(row, k) * b(row, k);
    } else {
      Number sum = accumulate ? c(row, k) : 0;
      if (sum >= ring.modulus()) sum %= ring.modulus();
      c(row, k) = ring.multiply_add(sum, a(row, k), ring.factor(b(row, k)));
    }
  }
};

}  // namespace

template <class Number>
void multiply_pointwise(Executor exec, const TargetRing& ring, Strided<const Number, 2> a,
                        Strided<const Number, 2> b, Strided<Number, 2> c, bool accumulate) {
  const int log_size = std::countr_zero(static_cast<unsigned>(c.extent[1]));
  for_each_index(exec, "karyon::polynomial::multiply_pointwise", c.size(),
                 MultiplyPointwise<Number>{ring, a, b, c, accumulate, log_size});
}

KARYON_INSTANTIATE(KARYON_SPECTRUM_NUMBERS, multiply_pointwise)

}  // namespace karyon::detail::polynomial_kernels
