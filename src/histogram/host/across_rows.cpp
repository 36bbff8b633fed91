// The host histograms of rows that lie side by side in memory. A thread reads across a block of
// them, and counts in bytes that carry to the totals.
#include <cstring>
#include <utility>

#include "histogram/host/chunks.hpp"
#include "histogram/merging.hpp"
#include "histogram/passes.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

class BlockOfRows {
 public:
  BlockOfRows(const Totals& totals, Merge how, Index first, int rows, std::uint8_t* counters)
      : totals_(totals), how_(how), first_(first), rows_(rows), counters_(counters) {
    for (int i = 0; i < chunk_size; ++i) row_of_[i] = i % rows;
  }

  /// Each line of `across` has one sample of each row.
  void count(const Points& across) const {
    const Index step = chunk_size - chunk_size % rows_;
    std::uint8_t* const counters = counters_;
    for (Index first = 0; first < across.size; first += step) {
      const auto count = static_cast<int>(smaller<Index>(step, across.size - first));
      alignas(64) Cell places[chunk_size];
      find_cells(across, 0, first, count, places);
      prefetch(across, 0, first + 8 * step, static_cast<int>(rows_));
      for (int i = 0; i < count; ++i) places[i] = places[i] * rows_ + row_of_[i];
      KARYON_UNROLL_BY(8)
      for (int i = 0; i < count; ++i) {
        if (++counters[places[i]] == 0) [[unlikely]]
          carry(places[i]);
      }
    }
  }

  void merge_into_totals() const {
    const Totals totals = totals_;  // which no count can be taken to overwrite
    const auto merge_one = [&](Cell row, Cell cell) {
      merge(how_, {counters_[cell * rows_ + row]}, totals, first_ + row, cell);
    };
    if (totals.row_stride < totals.stride[2]) {
      for (Cell cell = 0; cell < totals.kept; ++cell) {
        for (Cell row = 0; row < rows_; ++row) merge_one(row, cell);
      }
    } else {
      for (Cell row = 0; row < rows_; ++row) {
        for (Cell cell = 0; cell < totals.kept; ++cell) merge_one(row, cell);
      }
    }
  }

 private:
  void carry(Cell place) const {
    const Cell row = pop_digit(place, rows_);
    if (place < totals_.kept) merge(how_, {256}, totals_, first_ + row, place);
  }

  const Totals& totals_;
  Merge how_;
  Index first_;
  Cell rows_;
  std::uint8_t* counters_;  ///< (cells, rows)
  Cell row_of_[chunk_size];
};

}  // namespace

void count_across_rows(Executor exec, const Problem& problem, std::byte* memory) {
  static_assert(RowBlocks::most_rows <= chunk_size);
  const Points& points = problem.points;
  const RowBlocks blocks(points, concurrency(exec));
  Samples across = points;
  across.by_rows = false;
  std::swap(across.column[0].extent[2], across.column[0].extent[3]);
  std::swap(across.column[0].stride[2], across.column[0].stride[3]);
  const Merge how = blocks.parts > 1 ? Merge::atomic_add : Merge::add;

  for_each_worker(exec, "karyon::histogram::count_across_rows", blocks.tasks, blocks.workers,
                  [&](WorkerRange own) {
                    auto* const counters =
                        reinterpret_cast<std::uint8_t*>(memory + own.worker * blocks.bytes);
                    for (Index task = own.begin; task < own.end; ++task) {
                      const Index first = task / blocks.parts * blocks.rows;
                      const auto rows = static_cast<int>(smaller(blocks.rows, points.rows - first));
                      const WorkerRange part = range_of_worker(
                          static_cast<int>(task % blocks.parts), blocks.parts, points.size);
                      const BlockOfRows block(problem.totals, how, first, rows, counters);
                      std::memset(counters, 0, blocks.bytes);
                      constexpr Index most_lines = Points::max_size / chunk_size;
                      for (Index line = part.begin; line < part.end; line += most_lines)
                        block.count(part_of(across, {0, 0, line, first},
                                            {1, 1, smaller(most_lines, part.end - line), rows}));
                      block.merge_into_totals();
                    }
                  });
}

}  // namespace karyon::detail::histogram_kernels
