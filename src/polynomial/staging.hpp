// A GPU team reads a polynomial quickly only if its coefficients are neighbours. Where the items
// are neighbours instead, as in LayoutLeft, products take some at a time through a buffer.
#pragma once

#include <array>

#include "polynomial/multiplication.hpp"
#include "support/arrays.hpp"
#include "support/has_device.hpp"

namespace karyon::detail::polynomial_kernels {

/// Fewer neighbours than this do not fill a sector of memory.
inline constexpr Index min_staged_items = 8;

/// With less, the gaps between launches cost as much as the copies.
inline Index max_staging_bytes(Executor exec) { return on_device(exec) ? Index{48} << 20 : 0; }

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
Strided<Word, 3> axes_reversed(const Strided<Word, 3>& rows) {
  const auto& [data, extent, stride] = rows;
  return {data, {extent[2], extent[1], extent[0]}, {stride[2], stride[1], stride[0]}};
}

/// Calls `body(inputs, output)` on all items, in one go or in parts.
template <class Word, std::size_t Inputs, class Body>
void with_staged_rows(const ProductCall& call,
                      const std::array<Strided<const Word, 3>, Inputs>& inputs,
                      const Strided<Word, 3>& output, const Body& body) {
  Index item_bytes = staged_bytes(output);
  for (const auto& input : inputs) item_bytes += staged_bytes(input);
  const Index runs = item_bytes == 0 ? 0 : call.setup.staging_bytes / item_bytes / min_staged_items;
  if (runs == 0 || !call.setup.transforms()) return body(inputs, output);

  if constexpr (has_device) {
    const Index batch = output.extent[0];
    const Index items = equal_part(ceil_div(batch, min_staged_items), runs) * min_staged_items;
    for (Index first = 0; first < batch; first += items) {
      auto* unused = reinterpret_cast<Word*>(call.workspace + call.setup.workspace_bytes);
      const auto room_for = [&](const auto& rows) {
        const Strided<Word, 3> room = contiguous_like(unused, rows);
        unused += room.size();
        return room;
      };
      auto operands = inputs;
      for (auto& operand : operands) {
        const bool staged = staged_bytes(operand) > 0;
        operand = some_items(operand, first, items);
        if (!staged) continue;
        const auto room = room_for(operand);
        transpose_on_device(call.exec, operand, room);
        operand = read_only(room);
      }
      const auto results = some_items(output, first, items);
      if (staged_bytes(output) == 0) {
        body(operands, results);
        continue;
      }
      const auto room = room_for(results);
      body(operands, room);
      transpose_on_device(call.exec, read_only(axes_reversed(room)), axes_reversed(results));
    }
  }
}

}  // namespace karyon::detail::polynomial_kernels
