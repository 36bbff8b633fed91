// Storing the coefficients of a memory polynomial in the order of its steps.
#include "backend/spaces.hpp"
#include "volterra/envelope_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
struct PackEnvelopes {
  const int* sources;
  Strided<const T, 2> c;
  Strided<T, 2> slots;

  KOKKOS_FUNCTION void operator()(Index channel) const {
    const Index slot = pop_digit(channel, slots.extent[1]);
    T sum = {};
    for (int k = sources[slot]; k < sources[slot + 1]; ++k) sum = sum + c(channel, sources[k]);
    slots(channel, slot) = sum;
  }
};

}  // namespace

template <class T>
void pack_envelopes(Executor exec, const int* sources, const Strided<const T, 2>& c,
                    const Strided<T, 2>& slots) {
  if (slots.size() == 0) return;
  for_each_index(exec, "karyon::volterra::pack", slots.size(), PackEnvelopes<T>{sources, c, slots});
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, pack_envelopes)

}  // namespace karyon::detail::volterra_kernels
