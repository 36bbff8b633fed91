#pragma once

#include <array>

#include "backend/vector.hpp"

namespace karyon::detail::math {

/// Asks for the rows that come after a transform, a few lines at a time while it runs. Gathering
/// and scattering them would otherwise wait for memory.
class Lookahead {
 public:
  /// Items that are not one block of memory are left to the hardware.
  template <class Word>
  void add(const Strided<Word, 3>& rows, Index first_item, Index items) {
    const Index item_size = rows.extent[1] * rows.extent[2];
    if (first_item >= rows.extent[0] || rows.stride[2] != 1 || rows.stride[0] != item_size) return;
    const Word* const first = &rows(first_item, 0, 0);
    const Word* const last = first + smaller(items, rows.extent[0] - first_item) * item_size;
    spans_[count_++] = {reinterpret_cast<const char*>(first), reinterpret_cast<const char*>(last)};
  }

  KARYON_INLINE void step() {
    constexpr int lines = 8;
    if (count_ == 0) return;
    Span& span = spans_[count_ - 1];
    if (span.end - span.next < lines * cache_line_bytes) {
      --count_;
      return;
    }
    for (int line = 0; line < lines; ++line) prefetch(span.next + line * cache_line_bytes);
    span.next += lines * cache_line_bytes;
  }

 private:
  struct Span {
    const char* next;
    const char* end;
  };

  std::array<Span, 3> spans_{};
  int count_ = 0;
};

}  // namespace karyon::detail::math
