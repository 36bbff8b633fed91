// Writes that pass the host's caches by, and so need not read each line first.
#pragma once

#include <cstring>

#include "backend/vector.hpp"

namespace karyon::detail {

/// A result of more bytes would leave the caches before anyone reads it.
inline constexpr Index streamed_bytes = Index{32} << 20;

/// A copy of vectors that is made a few at a time, so that memory takes them while the core works.
/// All are written, and seen by other threads, once it is destroyed.
template <class T>
class StreamedCopy {
 public:
  StreamedCopy() = default;
  StreamedCopy(const StreamedCopy&) = delete;
  StreamedCopy& operator=(const StreamedCopy&) = delete;
  ~StreamedCopy() {
    finish();
#ifdef KARYON_X86
    _mm_sfence();
#endif
  }

  /// After finish(). `to` is aligned as a vector.
  void start(T* to, const Vector<T>* from, int count) {
    to_ = to;
    from_ = from;
    left_ = count;
  }

  KARYON_INLINE void advance(int most) {
    const int count = smaller(most, left_);
    T* const to = to_;
    const Vector<T>* const from = from_;
    for (int k = 0; k < count; ++k) write(to + k * lanes<T>, from[k]);
    start(to + count * lanes<T>, from + count, left_ - count);
  }

  void finish() { advance(left_); }

 private:
  KARYON_INLINE static void write(void* to, Vector<T> vector) {
#ifdef KARYON_X86
    KARYON_X86(stream_ps)(static_cast<float*>(to), same_bits<Vector<float>>(vector));
#else
    std::memcpy(to, &vector, sizeof vector);
#endif
  }

  T* to_ = nullptr;
  const Vector<T>* from_ = nullptr;
  int left_ = 0;
};

}  // namespace karyon::detail
