// A term of a convolution is an output, a tap, and the cell that they meet. A table lists the terms
// of one axis by whichever of the three a call writes. It settles the boundary, the stride and the
// dilation, so that no field needs padding.
#pragma once

#include <algorithm>
#include <span>

#include "conv2d/across.hpp"

namespace karyon::detail::conv2d_kernels {

/// Where the two factors of a term lie along one axis. In an adjoint, the cell is an output. In a
/// filter gradient, the weight is one.
struct AxisTerm {
  int cell;  ///< or ImageAxis::constant_cell
  int weight;
};

struct TermList {
  std::span<const AxisTerm> terms;
  Index shift;  ///< of all their cells
};

class AxisTerms {
 public:
  AxisTerms() = default;

  AxisTerms(const ImageAxis& axis, Index outputs, Written written)
      : axis_(axis), outputs_(outputs), written_(written) {
    const Index before = axis.padding_before;
    if (written == Written::output) {
      results_ = outputs;
      passed_ = windows_within({0, axis.size});
      passed_.begin = smaller(passed_.begin + 1, passed_.end);
      repeated_ = passed_;
    } else if (written == Written::input) {
      results_ = axis.size;
      period_ = axis.stride;
      const Index after = axis.span(outputs) - before - axis.size;
      const Index shown = axis.boundary == Boundary::constant ? 0 : larger(before, after) + 1;
      const Index end = std::min({axis.size, axis.size - shown, axis.position<Index>(outputs, 0)});
      const Index begin = std::max({Index{0}, shown, axis.reach() - 1 - before}) + period_;
      if (begin < end) repeated_ = {begin, end};
      passed_ = windows_within(repeated_);
    } else {
      results_ = axis.taps;
    }
  }

  [[nodiscard]] Index results() const { return results_; }
  /// At most. An adjoint has none in a constant's padding.
  [[nodiscard]] Index all_terms() const {
    const bool drops = written_ == Written::input && axis_.boundary == Boundary::constant;
    return outputs_ *
           (drops ? smaller(axis_.taps, ceil_div<Index>(axis_.size, axis_.dilation)) : axis_.taps);
  }
  [[nodiscard]] Index listed_terms() const { return (outputs_ - passed_.size()) * axis_.taps; }
  [[nodiscard]] Index bytes() const {
    return listed_terms() * Index{sizeof(AxisTerm)} + (lists() + 2) * Index{sizeof(int)};
  }

  /// In cycles, roughly.
  [[nodiscard]] double cost_of_writing() const {
    return 20 * static_cast<double>(listed_terms() + 50);
  }

  /// Writes the table there, and returns where it ends.
  std::byte* write(std::byte* memory) {
    // A counting sort. Each start runs on to the next, so they are kept one place ahead.
    starts_ = reinterpret_cast<int*>(memory);
    terms_ = reinterpret_cast<AxisTerm*>(starts_ + lists() + 2);
    std::fill_n(starts_, lists() + 2, 0);
    for_each_term([&](Index list, AxisTerm) { ++starts_[list + 2]; });
    std::partial_sum(starts_, starts_ + lists() + 2, starts_);
    for_each_term([&](Index list, AxisTerm term) { terms_[starts_[list + 1]++] = term; });
    return memory + bytes();
  }

  KARYON_INLINE TermList operator[](Index result) const {
    Index shift = 0;
    if (repeated_.holds(result)) {
      shift = result - (repeated_.begin - period_);
      result = repeated_.begin - period_ + (period_ == 1 ? 0 : pop_digit(shift, period_));
      if (written_ == Written::output) shift *= axis_.stride;
    }
    const int* const start = starts_ + list_of(result);
    return {{terms_ + start[0], terms_ + start[1]}, shift};
  }

  /// In a forward call, the results from this one up to there have its terms, shifted.
  [[nodiscard]] Index end_of_repeats(Index result) const {
    return repeated_.holds(result + 1) ? repeated_.end : result + 1;
  }

 private:
  struct Range {
    Index begin = 0;
    Index end = 0;

    [[nodiscard]] Index size() const { return end - begin; }
    [[nodiscard]] bool holds(Index index) const { return index >= begin && index < end; }
  };

  [[nodiscard]] Range windows_within(Range cells) const {
    const Index first = larger<Index>(cells.begin + axis_.padding_before, 0);
    const Index last = cells.end + axis_.padding_before - axis_.reach();
    if (last < first) return {};
    const Index end = smaller(last / axis_.stride + 1, outputs_);
    return {smaller(ceil_div(first, axis_.stride), end), end};
  }

  [[nodiscard]] Index lists() const { return results_ - repeated_.size(); }
  [[nodiscard]] Index list_of(Index result) const {
    return result < repeated_.begin ? result : result - repeated_.size();
  }

  template <class Visit>
  void for_each_term(const Visit& visit) const {
    for (const Range outputs : {Range{0, passed_.begin}, Range{passed_.end, outputs_}}) {
      for (auto output = static_cast<int>(outputs.begin); output < outputs.end; ++output) {
        for (int tap = 0; tap < axis_.taps; ++tap) {
          const auto cell = static_cast<int>(axis_.source(axis_.position<Index>(output, tap)));
          if (written_ == Written::output) visit(list_of(output), {cell, tap});
          if (written_ == Written::filter) visit(tap, {cell, output});
          if (written_ == Written::input && cell != ImageAxis::constant_cell &&
              !repeated_.holds(cell))
            visit(list_of(cell), {output, tap});
        }
      }
    }
  }

  ImageAxis axis_;
  Index outputs_ = 0;
  Written written_ = Written::output;
  Index results_ = 0;
  Index period_ = 1;
  Range repeated_;  ///< results that have the terms of the one a period earlier, shifted
  Range passed_;    ///< outputs whose terms are all of those
  int* starts_ = nullptr;
  AxisTerm* terms_ = nullptr;
};

}  // namespace karyon::detail::conv2d_kernels
