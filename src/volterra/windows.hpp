// The lags whose samples the row kernels stage. One window holds those of a whole series, if they
// lie together. If not, each level of the nested sums has its own, which follows the blocks.
#pragma once

#include "volterra/series_layout.hpp"

namespace karyon::detail::volterra_kernels {

/// By level: i, l and j. A term has as many as its order. Each window has the series' window_lags.
class StagedLags {
 public:
  [[nodiscard]] KARYON_INLINE bool serves(const SeriesLayout& series, const TermLayout& term,
                                          const Block& block) const {
    if (series.has_one_staging()) return ends_[0] > 0;
    return holds(series, 0, block.inner) && (term.order < 2 || holds(series, 1, block.outer)) &&
           (term.order < 3 || holds(series, 2, block.middle));
  }

  /// Calls stage(level, lags) for each window that must change for the block.
  template <class Stage>
  KARYON_INLINE void move_to(const SeriesLayout& series, const TermLayout& term, const Block& block,
                             const Stage& stage) {
    if (series.has_one_staging()) {
      for (int& end : ends_) end = series.span;
      return stage(0, Lags{0, series.span});
    }
    const bool is_turned = term.is_turned(block.middle);
    KARYON_UNROLL
    for (int level = 0; level < 3; ++level) {
      const Lags needed = level == 0 ? block.inner : level == 1 ? block.outer : block.middle;
      if (level >= term.order || holds(series, level, needed)) continue;
      const Lags all = level == 2                  ? term.middle
                       : (level == 0) != is_turned ? term.inner
                                                   : term.outer;
      ends_[level] = smaller(all.end, needed.begin + series.window_lags);
      stage(level, Lags{ends_[level] - series.window_lags, ends_[level]});
    }
  }

  /// Where output 0 has its sample at lag 0 of a level, for windows that lie `pitch` apart.
  template <class Value>
  [[nodiscard]] KARYON_INLINE const Value* newest(int level, const Value* windows,
                                                  int pitch) const {
    return windows + (level * pitch + ends_[level] - 1);
  }

 private:
  [[nodiscard]] KARYON_INLINE bool holds(const SeriesLayout& series, int level, Lags needed) const {
    return Lags{ends_[level] - series.window_lags, ends_[level]}.holds(needed);
  }

  int ends_[3] = {};
};

}  // namespace karyon::detail::volterra_kernels
