// The coefficients of the nests, from the caller's kernels.
#pragma once

#include "volterra/outline.hpp"

namespace karyon::detail::volterra_kernels {

/// A term with its axes in the order of its nest's levels.
template <class T>
class Source {
 public:
  Source() = default;

  Source(const VolterraTerm<T>& term, const Nest& nest, int least_delay)
      : kernels_(term.coefficients), value_(term.value) {
    for (int level = 0; level < 3; ++level) {
      const int axis = nest.axes[level];
      kernels_.extent[level + 1] = term.coefficients.extent[axis + 1];
      kernels_.stride[level + 1] = term.coefficients.stride[axis + 1];
      const int delay = axis < nest.order ? term.delay[axis] - least_delay : 0;
      lags_[level] = {delay, delay + static_cast<int>(kernels_.extent[level + 1])};
    }
  }

  /// Coefficient number `place` of a block. `IsCube` promises that the kernel has the lags of the
  /// block in any order.
  template <bool IsCube = false>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T packed(const Nest& nest, const Block& block,
                                                     Index channel, int place) const {
    LagTriple lags = nest.lags_at(block, place);
    const bool inside =
        block.inner.holds(lags.i) && block.middle.holds(lags.j) && block.outer.holds(lags.l);
    if (!inside) return {};
    if (nest.is_turned(block.middle)) lags = {lags.l, lags.j, lags.i};
    return kernels_.data == nullptr ? value_ : folded<IsCube>(nest.fold, channel, lags);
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
    const T given = k(i, j, l);
    const T rotations = given + k(j, l, i) + k(l, i, j);
    const T reflections = k(l, j, i) + k(j, i, l) + k(i, l, j);
    return i == l ? given : i == j || j == l ? rotations : rotations + reflections;
  }

  Strided<const T, 4> kernels_ = {};
  Lags lags_[3];
  T value_ = {};  ///< of a constant that is in no View
};

template <class T>
struct Sources {
  Source<T> terms[4];  ///< by order

  Sources() = default;

  Sources(const VolterraTerms<T>& given, const Outline& outline) {
    for (int order = 0; order <= 3; ++order)
      terms[order] = Source<T>(given[order], outline.nests[order], outline.least_delay);
  }
};

}  // namespace karyon::detail::volterra_kernels
