#pragma once

#include <array>

#include "backend/vector.hpp"

namespace karyon::detail::math {

/// Asks for the rows that come after a transform, a few lines at a time while it runs. Gathering
/// and scattering them would otherwise wait for memory.
class Lookahead {
 public:
  /// A block that is too large to wait in the cache is left to the hardware.
  void add(const void* block, Index bytes) {
    constexpr Index max_bytes = 256 << 10;
    if (bytes > max_bytes) return;
    spans_[count_++] = {static_cast<const char*>(block), static_cast<const char*>(block) + bytes};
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
