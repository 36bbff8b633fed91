// Writes that pass the host's caches by, and so need not read each line first.
#pragma once

#include <cstring>

#include "backend/vector.hpp"

namespace karyon::detail {

/// A result of more bytes would leave the caches before anyone reads it.
inline constexpr Index streamed_bytes = Index{32} << 20;

/// While it lives, this thread's streamed writes may be in any order.
class Streaming {
 public:
  Streaming() = default;
  Streaming(const Streaming&) = delete;
  Streaming& operator=(const Streaming&) = delete;

#ifdef KARYON_X86
  ~Streaming() { _mm_sfence(); }

  /// `to` is aligned as a vector.
  template <class V>
  static void write(void* to, V vector) {
    KARYON_X86(stream_ps)(static_cast<float*>(to), same_bits<Vector<float>>(vector));
  }
#else
  template <class V>
  static void write(void* to, V vector) {
    std::memcpy(to, &vector, sizeof vector);
  }
#endif
};

}  // namespace karyon::detail
