// The folded coefficients, from the caller's kernels.
#pragma once

#include "volterra/series_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// A term with its axes in the order of its layout's levels.
template <class T>
class Source {
 public:
  Source() = default;

  Source(const VolterraTerm<T>& given, const TermLayout& term, int least_delay)
      : kernels_(given.coefficients), value_(given.value) {
    for (int level = 0; level < 3; ++level) {
      const int axis = term.axes[level];
      kernels_.extent[level + 1] = given.coefficients.extent[axis + 1];
      kernels_.stride[level + 1] = given.coefficients.stride[axis + 1];
      const int delay = axis < term.order ? given.delay[axis] - least_delay : 0;
      lags_[level] = {delay, delay + static_cast<int>(kernels_.extent[level + 1])};
    }
  }

  /// Coefficient number `place` of a block. `IsCube` promises that the kernel has the lags of the
  /// block in any order.
  template <bool IsCube = false>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T packed(const TermLayout& term, const Block& block,
                                                     Index channel, int place) const {
    LagTriple lags = term.lags_at(block, place);
    const bool inside =
        block.inner.holds(lags.i) && block.middle.holds(lags.j) && block.outer.holds(lags.l);
    if (!inside) return {};
    if constexpr (is_complex<T>) {
      if (term.is_by_pairs()) {
        const auto [i, j, l] = lags;
        const T of_q = folded<IsCube>(Fold::i_j, channel, lags);
        if (i == l) return of_q;
        const T of_conjugate = folded<IsCube>(Fold::i_j, channel, {j, l, i});
        if (place % 2 == 0) return of_q + of_conjugate;
        return {of_conjugate.im - of_q.im, of_q.re - of_conjugate.re};
      }
    }
    if (term.is_turned(block.middle)) lags = {lags.l, lags.j, lags.i};
    return kernels_.data == nullptr ? value_ : folded<IsCube>(term.fold, channel, lags);
  }

 private:
  /// It has no branch, so that a GPU waits once for all the entries of a sum.
  template <bool IsCube>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T entry(Index channel, int i, int j, int l) const {
    const bool inside = IsCube || (lags_[0].holds(i) && lags_[1].holds(j) && lags_[2].holds(l));
    const T found = kernels_(channel, inside ? i - lags_[0].begin : 0,
                             inside ? j - lags_[1].begin : 0, inside ? l - lags_[2].begin : 0);
    return inside ? found : T{};
  }

  template <bool IsCube>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T folded(Fold fold, Index channel,
                                                     LagTriple lags) const {
    const auto [i, j, l] = lags;
    const auto k = [&](int a, int b, int c) { return entry<IsCube>(channel, a, b, c); };
    if (fold == Fold::none) return k(i, j, l);
    if (fold == Fold::i_l) return i > l ? T{} : i == l ? k(i, j, l) : k(i, j, l) + k(l, j, i);
    if (fold == Fold::i_j) return i > j ? T{} : i == j ? k(i, j, l) : k(i, j, l) + k(j, i, l);
    if (i > j || j > l) return {};
    const T own = k(i, j, l);
    const T rotations = own + k(j, l, i) + k(l, i, j);
    const T reflections = k(l, j, i) + k(j, i, l) + k(i, l, j);
    return i == l ? own : i == j || j == l ? rotations : rotations + reflections;
  }

  Strided<const T, 4> kernels_ = {};
  Lags lags_[3];
  T value_ = {};  ///< of a constant that is in no View
};

template <class T>
struct Sources {
  Source<T> terms[4];  ///< by order

  Sources() = default;

  Sources(const VolterraTerms<T>& given, const SeriesLayout& layout) {
    for (int order = 0; order <= 3; ++order)
      terms[order] = Source<T>(given[order], layout.terms[order], layout.least_delay);
  }
};

}  // namespace karyon::detail::volterra_kernels
