#pragma once

#include <array>

#include "backend/vector.hpp"

namespace karyon::detail::math {

/// Asks for the rows that come after a transform, a few lines at a time while it runs. Gathering
/// and scattering them would otherwise wait for memory.
class Lookahead {
 public:
  /// A larger block could not wait in the cache, and is left to the hardware.
  static constexpr Index max_bytes = 256 << 10;

  Lookahead() = default;
  /// Each pass of a transform takes a step for each group of its vectors.
  explicit Lookahead(int lines_per_step) : lines_(lines_per_step) {}

  void add(const void* block, Index bytes) {
    if (bytes > max_bytes) return;
    spans_[count_++] = {static_cast<const char*>(block), static_cast<const char*>(block) + bytes};
  }

  KARYON_INLINE void step() {
    const Index lines = lines_;
    if (count_ == 0) return;
    Span& span = spans_[count_ - 1];
    if (span.end - span.next < lines * cache_line_bytes) {
      --count_;
      return;
    }
    for (Index line = 0; line < lines; ++line) prefetch(span.next + line * cache_line_bytes);
    span.next += lines * cache_line_bytes;
  }

 private:
  struct Span {
    const char* next;
    const char* end;
  };

  std::array<Span, 3> spans_{};
  int count_ = 0;
  int lines_ = 3;
};

}  // namespace karyon::detail::math
