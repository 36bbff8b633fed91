// Storing the folded kernels. It all runs on the execution space, so that nothing waits.
#include <utility>

#include "core/copy.hpp"
#include "volterra/fold.hpp"
#include "volterra/kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
struct Pack {
  Packed<T> series;
  Sources<T> sources;
  Index per_block[4];  ///< threads, by order
  Index threads[4];

  KOKKOS_FUNCTION void operator()(Index thread) const {
    int order = 0;
    for (; thread >= threads[order]; ++order) thread -= threads[order];
    const Source<T> source = sources.terms[order];
    const TermLayout term = series.terms[order];
    const Index first = pop_digit(thread, per_block[order]);
    const Block block = series.table[term.first_block + pop_digit(thread, term.blocks)];
    const Index channel = thread;

    T* const packed = series.coefficients_of(term, channel) + block.offset;
    for (Index place = first, size = term.size_of(block); place < size; place += per_block[order])
      packed[place] = source.packed(term, block, channel, static_cast<int>(place));
  }
};

}  // namespace

/// The host lists blocks far faster than a GPU thread.
void write_table(Executor exec, const SeriesLayout& layout, Block* table) {
  WriteElements<Block> kernel{table, {}};
  int count = 0;
  const auto send = [&] {
    for_each_index(exec, "karyon::volterra::write_table", count, kernel);
    kernel.to += std::exchange(count, 0);
  };
  const auto append = [&](const Block& block) {
    if (count == WriteElements<Block>::capacity) send();
    kernel.elements[count++] = block;
  };
  for (const TermLayout& term : layout.terms) {
    if (term.blocks > 0) term.for_each_block(append);
  }
  send();
}

template <class T>
void pack(Executor exec, const VolterraTerms<T>& terms, const Packed<T>& series) {
  Pack<T> kernel{series, Sources<T>(terms, series), {}, {}};
  Index threads = 0;
  for (int order = 0; order <= 3; ++order) {
    const TermLayout& term = series.terms[order];
    if (term.blocks == 0) continue;
    kernel.per_block[order] =
        exec.kind == Executor::Kind::device ? ceil_div(term.size, term.blocks) : 1;
    kernel.threads[order] =
        terms[order].coefficients.extent[0] * term.blocks * kernel.per_block[order];
    threads += kernel.threads[order];
  }
  for_each_index(exec, "karyon::volterra::pack", threads, kernel);
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, pack)

}  // namespace karyon::detail::volterra_kernels
