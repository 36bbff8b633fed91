// Storing the folded kernels. It all runs on the execution space, so that nothing waits.
#include "support/spaces.hpp"
#include "volterra/algorithms.hpp"
#include "volterra/fold.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

struct WriteTable {
  Outline outline;
  Block* table;

  struct Append {
    Block* next;

    KOKKOS_FUNCTION void operator()(const Block& block) { *next++ = block; }
  };

  KOKKOS_FUNCTION void operator()(Index order) const {
    const Nest nest = outline.nests[order];
    Append append{table + nest.first_block};
    if (nest.blocks > 0) nest.for_each_block(append);
  }
};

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
    const Nest nest = series.nests[order];
    const Index first = pop_digit(thread, per_block[order]);
    const Block block = series.table[nest.first_block + pop_digit(thread, nest.blocks)];
    const Index channel = thread;

    T* const packed = series.coefficients_of(nest, channel) + block.offset;
    for (Index place = first, size = nest.size_of(block); place < size; place += per_block[order])
      packed[place] = source.packed(nest, block, channel, static_cast<int>(place));
  }
};

}  // namespace

template <class T>
void write_table(Executor exec, const Packed<T>& series) {
  for_each_index(exec, "karyon::volterra::write_table", 4, WriteTable{series, series.table});
}

template <class T>
void pack(Executor exec, const VolterraTerms<T>& terms, const Packed<T>& series) {
  Pack<T> kernel{series, Sources<T>(terms, series), {}, {}};
  Index threads = 0;
  for (int order = 0; order <= 3; ++order) {
    const Nest& nest = series.nests[order];
    if (nest.blocks == 0) continue;
    kernel.per_block[order] =
        exec.kind == Executor::Kind::device ? ceil_div(nest.size, nest.blocks) : 1;
    kernel.threads[order] =
        terms[order].coefficients.extent[0] * nest.blocks * kernel.per_block[order];
    threads += kernel.threads[order];
  }
  for_each_index(exec, "karyon::volterra::pack", threads, kernel);
}

#define KARYON_INSTANTIATE(T)                            \
  template void write_table(Executor, const Packed<T>&); \
  template void pack(Executor, const VolterraTerms<T>&, const Packed<T>&);
KARYON_FOR_EACH_VOLTERRA_NUMBER(KARYON_INSTANTIATE)
#undef KARYON_INSTANTIATE

}  // namespace karyon::detail::volterra_kernels
