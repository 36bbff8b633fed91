// How a host thread empties its buffer into a filler's copy of the cells.
#include "histogram/host/parts.hpp"

namespace karyon::detail {

namespace histogram_kernels {
namespace {

template <bool Atomic>
void add_to_copy(const FillerCopies& filler, std::uint64_t* copy, const Chunk chunk) {
  const Index bytes = filler.pitch * Index{sizeof *copy};
  if (!filler.weighted) {
    prefetch_tallies(chunk, copy, bytes);
    for (int i = 0; i < chunk.count; ++i) add_to<Atomic>(copy[chunk.cells[i]], 1);
  } else if (filler.exact) {
    auto* const tallies = reinterpret_cast<ExactWeighing::Tally*>(copy);
    prefetch_tallies(chunk, tallies, bytes);
    if (!Atomic) return add_chunk<ExactWeighing>(chunk, tallies, 0);
    for (int i = 0; i < chunk.count; ++i) {
      auto& tally = tallies[chunk.cells[i]];
      ExactWeighing::add_weight<true>(tally.plane(0), tally.plane(1), chunk.weights[i]);
    }
  } else {
    auto* const tallies = reinterpret_cast<Weighing::Tally*>(copy);
    prefetch_tallies(chunk, tallies, bytes);
    if (!Atomic) return add_chunk<Weighing>(chunk, tallies, 0);
    for (int i = 0; i < chunk.count; ++i) {
      add_to<true>(tallies[chunk.cells[i]].sum, chunk.weights[i]);
      add_to<true>(tallies[chunk.cells[i]].squares, chunk.weights[i] * chunk.weights[i]);
    }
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
  (is_shared ? add_to_copy<true> : add_to_copy<false>)(*this, copy, chunk);
}

}  // namespace karyon::detail
