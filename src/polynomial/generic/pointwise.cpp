// Products of spectra, on any back end.
#include "backend/spaces.hpp"
#include "polynomial/spectra.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain>
struct MultiplyPointwise {
  PointwiseCall call;
  bool by_rows = !call.c.is_interleaved();

  KOKKOS_FUNCTION void operator()(Index index) const {
    // Neighbouring threads take neighbouring results, in either layout.
    const Index item = by_rows ? index >> call.log_size : index % call.batch;
    const Index k = by_rows ? index - (item << call.log_size) : index / call.batch;
    if constexpr (Domain::fold == 2) {
      multiply<Complex<double>>(item, k);
    } else {
      call.c.cell == CellKind::word ? multiply<std::uint32_t>(item, k)
                                    : multiply<std::uint64_t>(item, k);
    }
  }

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(Index item, Index k) const {
    const int prime = call.turns.prime_of(item);
    const auto* const a =
        reinterpret_cast<const Number*>(call.a.row(item, prime)) + k * call.a.stride;
    const auto* const b =
        reinterpret_cast<const Number*>(call.b.row(item, prime)) + k * call.b.stride;
    auto* const c = reinterpret_cast<Number*>(call.c.row(item, prime)) + k * call.c.stride;
    if constexpr (is_complex<Number>) {
      *c = call.accumulate ? add_product(*c, *a, *b) : *a * *b;
    } else {
      multiply_points<OneLane>(call.domain_of<Domain>(prime), a, b, c, call.accumulate);
    }
  }
};

}  // namespace

void multiply_pointwise(Executor exec, const PointwiseCall& call) {
  with_domain<ComplexDomain, Domain52>(
      call.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
        for_each_index(exec, "karyon::polynomial::multiply_pointwise", call.batch << call.log_size,
                       MultiplyPointwise<Domain>{call});
      });
}

}  // namespace karyon::detail::polynomial_kernels
