// How a host thread empties its buffer into a filler's copy of the cells.
#include "histogram/host/parts.hpp"

namespace karyon::detail {

namespace histogram_kernels {
namespace {

template <bool Atomic>
void add_to_copy(const FillerCopies& filler, std::uint64_t* copy, const Chunk chunk) {
  if (!filler.weighted) {
    for (int i = 0; i < chunk.count; ++i) add_to<Atomic>(copy[chunk.cells[i]], 1);
  } else if (filler.exact) {
    for (int i = 0; i < chunk.count; ++i) {
      auto& tally = reinterpret_cast<ExactWeighing::Tally*>(copy)[chunk.cells[i]];
      ExactWeighing::add_weight<Atomic>(tally.plane(0), tally.plane(1), chunk.weights[i]);
    }
  } else if constexpr (Atomic) {
    for (int i = 0; i < chunk.count; ++i) {
      auto& tally = reinterpret_cast<Weighing::Tally*>(copy)[chunk.cells[i]];
      add_to<true>(tally.sum, chunk.weights[i]);
      add_to<true>(tally.squares, chunk.weights[i] * chunk.weights[i]);
    }
  } else {
    add_chunk<Weighing>(chunk, reinterpret_cast<Weighing::Tally*>(copy), 0);
  }
}

}  // namespace
}  // namespace histogram_kernels

void FillerCopies::flush(int thread) const {
  using namespace histogram_kernels;
  const KeepSubnormals subnormals;
  FillerBuffer& buffer = buffers(thread);
  alignas(64) Cell cells[chunk_size];
  const Chunk chunk{std::exchange(buffer.count, 0), cells, buffer.weights, nullptr};
  find_cells(grid, buffer, chunk.count, cells);

  const bool is_shared = count < buffers.extent[0];
  std::uint64_t* const copy = words + (is_shared ? 0 : thread * pitch);
  if (!exact && pitch * Index{sizeof *copy} > cached_copy_bytes) {
    for (int i = 0; i < chunk.count; ++i)
      __builtin_prefetch(copy + (Index{cells[i]} << weighted), 1);
  }
  (is_shared ? add_to_copy<true> : add_to_copy<false>)(*this, copy, chunk);
}

}  // namespace karyon::detail
