// A code for a series, so that ranks can compare theirs without sending them.
#pragma once

#include "backend/spaces.hpp"
#include "mpi/fingerprint.hpp"
#include "volterra/checks.hpp"

namespace karyon::detail::volterra_kernels {

/// Adds up a code for each coefficient that is not zero, made of its value, channel and lags.
template <class T>
struct SumCodes {
  VolterraTerm<T> term;
  int order;

  KOKKOS_FUNCTION void operator()(Index index, std::uint64_t& sum) const {
    Index at[4];
    for (int axis = 3; axis >= 0; --axis)
      at[axis] = pop_digit(index, term.coefficients.extent[axis]);
    const bool in_view = term.kind != VolterraTerm<T>::Kind::value;
    const T value = in_view ? term.coefficients(at[0], at[1], at[2], at[3]) : term.value;
    Fingerprint code;
    if constexpr (is_complex<T>) {
      if (value.re == 0 && value.im == 0) return;
      code.add(value.im);
    } else if (value == 0) {
      return;
    }
    code.add(real_part(value));
    code.add(at[0]);
    for (int axis = 0; axis < order; ++axis) code.add(term.delay[axis] + at[axis + 1]);
    sum += code.bits();
  }
};

/// For terms that are checked. It waits for `exec`.
template <class T>
double fingerprint_of(Executor exec, const VolterraTerms<T>& terms) {
  Fingerprint fingerprint;
  for (int order = 0; order <= 3; ++order) {
    std::uint64_t sum = 0;
    if (terms[order].kind != VolterraTerm<T>::Kind::absent) {
      with_space(exec, [&](const auto& space) {
        Kokkos::parallel_reduce(for_tools("karyon::volterra::fingerprint"),
                                range_policy(space, terms[order].coefficients.size()),
                                SumCodes<T>{terms[order], order}, sum);
      });
    }
    fingerprint.add(sum);
  }
  return fingerprint.value();
}

}  // namespace karyon::detail::volterra_kernels
