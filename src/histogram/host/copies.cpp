// The host histogram in which each thread has a copy of all cells.
#include <cstring>

#include "histogram/host/parts.hpp"
#include "histogram/merging.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// One for each part of each row. Without memory, samples go straight to the totals.
template <class Kind>
struct Copies {
  Totals totals;
  std::byte* memory;
  Index bytes_of_one;
  int parts;

  [[nodiscard]] CopiedCell<Kind>* of(Index row, int part) const {
    return reinterpret_cast<CopiedCell<Kind>*>(memory + (row * parts + part) * bytes_of_one);
  }

  void clear(Index row, int part) const {
    if (memory != nullptr) std::memset(of(row, part), 0, bytes_of_one);
  }

  void add(Index row, int part, const Chunk chunk) const {
    if (memory == nullptr)
      return parts == 1 ? add_directly<false>(row, chunk) : add_directly<true>(row, chunk);
    CopiedCell<Kind>* const copy = of(row, part);
    if constexpr (is_counting<Kind>) {
      KARYON_UNROLL_BY(8)
      for (int i = 0; i < chunk.count; ++i) {
        const Cell cell = chunk.cells[i];
        if (++copy[cell] == 0) [[unlikely]]
          carry(row, cell);
      }
    } else {
      prefetch_tallies(chunk, copy, bytes_of_one);
      add_chunk<Kind>(chunk, copy, 0);
    }
  }

  void merge_into_totals(Executor exec, Index rows) const {
    if (memory == nullptr) return;
    const int mergers = worker_count(exec, rows * parts * totals.kept, min_items_per_worker);
    for_each_worker(
        exec, "karyon::histogram::merge_copies", totals.kept, mergers, [&](WorkerRange own) {
          for (Index row = 0; row < rows; ++row) {
            for (Index first = own.begin; first < own.end; first += chunk_size)
              merge_cells(row, static_cast<Cell>(first),
                          static_cast<int>(smaller<Index>(chunk_size, own.end - first)));
          }
        });
  }

 private:
  template <bool Atomic>
  void add_directly(Index row, const Chunk chunk) const {
    const Totals local = totals;  // which no sum can be taken to overwrite
    for (int i = 0; i < chunk.count; ++i) {
      if (chunk.cells[i] < local.kept)
        add_entry<Kind, Atomic>(local, row, chunk.cells[i], chunk.entry<Kind>(i));
    }
  }

  void carry(Index row, Cell cell) const {
    if (cell < totals.kept)
      merge(parts == 1 ? Merge::add : Merge::atomic_add, {256}, totals, row, cell);
  }

  void merge_cells(Index row, Cell first, int count) const {
    const Totals local = totals;
    if constexpr (is_counting<Kind>) {
      std::uint32_t sums[chunk_size] = {};
      for (int part = 0; part < parts; ++part) {
        const std::uint8_t* copy = of(row, part) + first;
        for (int i = 0; i < count; ++i) sums[i] += copy[i];
      }
      for (int i = 0; i < count; ++i) local.count(row, first + i) += sums[i];
    } else {
      for (int part = 0; part < parts; ++part) {
        for (Cell cell = first; cell < first + count; ++cell)
          merge<Kind>(Merge::add, of(row, part)[cell], local, row, cell);
      }
    }
  }
};

}  // namespace

template <class Kind>
void count_in_copies(Executor exec, const Problem& problem, int parts, std::byte* memory) {
  const Points& points = problem.points;
  const Copies<Kind> copies{problem.totals, memory, copy_bytes<Kind>(points.nowhere()), parts};
  for_each_part(exec, "karyon::histogram::count_in_copies", points, parts, 0,
                [&](Index row, WorkerRange part) {
                  copies.clear(row, part.worker);
                  for_each_chunk<Kind>(points, row, part.begin, part.end, [&](const Chunk& chunk) {
                    copies.add(row, part.worker, chunk);
                  });
                });
  copies.merge_into_totals(exec, points.rows);
}

template <class Kind>
void count_from_buffers(Executor exec, const Grid& grid, const Totals& totals, Index count,
                        const std::function<void(Index, Index, LoopBuffer&)>& loop, int parts,
                        std::byte* memory) {
  const Copies<Kind> copies{totals, memory, copy_bytes<Kind>(totals.kept), parts};
  for_each_worker(exec, "karyon::histogram::count_in_loop", count, parts, [&](WorkerRange own) {
    alignas(64) LoopBuffer buffer;
    const auto flush = [&](int samples) {
      alignas(64) Cell cells[chunk_size];
      find_cells(grid, buffer, samples, cells);
      copies.add(0, own.worker, {samples, cells, buffer.weights, buffer.values});
    };
    buffer.flush = std::cref(flush);
    copies.clear(0, own.worker);
    loop(own.begin, own.end, buffer);
  });
  copies.merge_into_totals(exec, 1);
}

void bin_samples_on_host(Executor exec, const Points& points, Cell* cells) {
  const int parts = host_parts(concurrency(exec), 1, points.size);
  for_each_part(
      exec, "karyon::histogram::bin_samples", points, parts, 0, [&](Index row, WorkerRange part) {
        Cell* next = cells + part.begin;
        for_each_chunk<Counting>(points, row, part.begin, part.end, [&](const Chunk& chunk) {
          next = std::copy_n(chunk.cells, chunk.count, next);
        });
      });
}

KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_in_copies)
KARYON_INSTANTIATE(KARYON_HISTOGRAM_KINDS, count_from_buffers)

}  // namespace karyon::detail::histogram_kernels
