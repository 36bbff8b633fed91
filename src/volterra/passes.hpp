// The order in which the row kernels take a series, and the samples that they stage for it.
#pragma once

#include "volterra/series_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// Some blocks of one term, and the lags whose samples are staged for them.
struct Pass {
  int order;
  int first_block;
  int end_block;
  Lags lags;
};

/// The passes share one staging if the whole series fits in it. If not, each order has its own, and
/// order 1 as many as it needs.
template <class T, int Width>
class Passes {
 public:
  KARYON_INLINE explicit Passes(const SeriesLayout& series) : series_(series) {}

  [[nodiscard]] KARYON_INLINE int count() const {
    return 2 + ceil_div(series_.terms[1].blocks, max_blocks);
  }

  KARYON_INLINE Pass operator[](int number) const {
    const TermLayout& term = series_.terms[larger(3 - number, 1)];
    Pass pass{term.order, 0, term.blocks, term.hull()};
    if (number >= 2) {
      pass.first_block = (number - 2) * max_blocks;
      pass.end_block = smaller(pass.first_block + max_blocks, term.blocks);
      pass.lags = term.inner.part(term.inner.begin + pass.first_block * Width, max_blocks * Width);
    }
    if (series_.span <= max_staged_span<T>) pass.lags = {0, series_.span};
    return pass;
  }

 private:
  static constexpr int max_blocks = max_staged_span<T> / Width;

  const SeriesLayout& series_;
};

}  // namespace karyon::detail::volterra_kernels
