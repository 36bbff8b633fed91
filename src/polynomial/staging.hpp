// A polynomial is quick to read only if its coefficients are neighbours. Where the items are
// neighbours instead, as in LayoutLeft, products take some at a time through a buffer.
#pragma once

#include <algorithm>

#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

/// Fewer neighbours than this do not fill a sector of memory.
inline constexpr Index min_staged_items = 8;

/// Up to this length, a GPU's warp takes whole items, and its team's neighbouring ones share lines.
inline constexpr Index max_unstaged_length = 256;

/// With less, the gaps between launches cost as much as the copies.
inline Index max_staging_bytes(const Machine& machine, const ProductSetup& setup,
                               Index word_bytes) {
  if (!setup.transforms()) return 0;
  if (machine.gpu) return setup.length() > max_unstaged_length ? Index{48} << 20 : 0;
  const Index item_bytes = (2 + setup.terms) * setup.length() * word_bytes;
  return machine.threads * std::clamp<Index>(2 * min_staged_items * item_bytes, 1 << 20, 24 << 20);
}

/// What one item takes in the buffer.
template <class Word>
Index staged_bytes(const Strided<Word, 3>& rows) {
  const bool interleaved = rows.extent[0] >= min_staged_items && rows.stride[0] < rows.stride[2];
  return interleaved ? rows.extent[1] * rows.extent[2] * Index{sizeof(Word)} : 0;
}

/// A copy that is quick where the first axis of `from` is contiguous, and the last one of `to`.
template <class Word>
void transpose_on_device(Executor exec, Strided<const Word, 3> from, Strided<Word, 3> to);

template <class Word>
void transpose_on_host(Executor exec, Strided<const Word, 3> from, Strided<Word, 3> to);

}  // namespace karyon::detail::polynomial_kernels
