// Sums with a field in each lane. Their arrays are (lane, channel, plane, row, column).
#pragma once

#include "conv2d/host/axis_terms.hpp"
#include "conv2d/host/lanes.hpp"

namespace karyon::detail::conv2d_kernels {

/// The filters whose sums the registers hold.
inline constexpr int lane_filters = vector_bytes == 64 ? 4 : 2;

/// The hardware does not foresee the lines of interleaved fields, so they are asked for this early.
inline constexpr int results_ahead = 8;

/// The tables of all three axes.
struct FieldTerms {
  std::array<AxisTerms, 3> axes;
  std::array<int, 3> depth{};  ///< of their loops: the longest lists make the innermost

  template <class T>
  FieldTerms(const Images<T>& problem, Written written) {
    const auto& outputs = written == Written::input ? problem.input.extent : problem.output.extent;
    for (int along = 0; along < 3; ++along)
      axes[along] = {problem.axis(along), outputs[2 + along], written};
    const auto length = [&](int along) {
      return std::pair(axes[along].all_terms() / axes[along].results(), along);
    };
    for (int along = 0; along < 3; ++along) {
      for (int other = 0; other < 3; ++other) depth[along] += length(other) < length(along) ? 1 : 0;
    }
  }

  [[nodiscard]] Triple results() const {
    return {axes[0].results(), axes[1].results(), axes[2].results()};
  }
  [[nodiscard]] Index bytes() const { return axes[0].bytes() + axes[1].bytes() + axes[2].bytes(); }

  std::byte* write(std::byte* memory) {
    for (AxisTerms& axis : axes) memory = axis.write(memory);
    return memory;
  }

  /// In cycles, roughly, for so many vectors of fields.
  [[nodiscard]] double cost(int vectors, Index channels, Index filters) const {
    double count = 1;
    double terms = 1;
    for (const AxisTerms& axis : axes) {
      count *= static_cast<double>(axis.results());
      terms *= static_cast<double>(axis.all_terms());
    }
    const auto tiles = [&](Index number, int size) {
      const double each = 3 + vectors * (size + 0.5);
      return static_cast<double>(number) *
             ((50 + 10 * size * vectors) * count + terms * static_cast<double>(channels) * each);
    };
    return tiles(filters / lane_filters, lane_filters) + tiles(filters % lane_filters, 1);
  }

  [[nodiscard]] double cost_of_writing() const {
    return axes[0].cost_of_writing() + axes[1].cost_of_writing() + axes[2].cost_of_writing();
  }
};

/// `Weight` is T where the lanes share their weights, and otherwise Vector<T>.
template <class T, class Weight>
struct LaneSums {
  const FieldTerms& tables;
  Strided<const T, 5> cells;    ///< with the lanes innermost
  Strided<const T, 5> weights;  ///< of the first filter
  Index filter_stride;
  T fill;

  /// Calls `finish(result, filter, vectors of sums)` for results [first, end), counted row by row.
  template <class Finish>
  void for_each_sum(Index filters, Index first, Index end, const Finish& finish) const {
    const auto vectors = static_cast<int>(ceil_div(cells.extent[0], lanes<T>));
    with_constant<1, max_lane_vectors>(vectors, [&](auto count) {
      Index k = 0;
      for (; k + lane_filters <= filters; k += lane_filters)
        sum_tiles<count(), lane_filters>(k, first, end, finish);
      for (; k < filters; ++k) sum_tiles<count(), 1>(k, first, end, finish);
    });
  }

 private:
  /// An axis, for one result.
  struct Loop {
    std::span<const AxisTerm> terms;
    Index cell_stride;
    Index weight_stride;
  };

  template <int Vectors, int Filters, class Finish>
  void sum_tiles(Index filter, Index first, Index end, const Finish& finish) const {
    const Triple results = tables.results();
    T constant[Vectors * lanes<T>];
    std::ranges::fill(constant, fill);
    Loop loops[3];
    for (int along = 0; along < 3; ++along)
      loops[tables.depth[along]] = {{}, cells.stride[2 + along], weights.stride[2 + along]};
    Triple at{first / results[2], 0, first % results[2]};
    at[1] = pop_digit(at[0], results[1]);
    Triple shifts{};
    for (int changed = 0; first < end; ++first) {
      for (int along = changed; along < 3; ++along) {
        const TermList list = tables.axes[along][at[along]];
        loops[tables.depth[along]].terms = list.terms;
        shifts[along] = list.shift * cells.stride[2 + along];
      }
      const Index shift = shifts[0] + shifts[1] + shifts[2];
      if (cells.stride[4] > cells.extent[0]) prefetch_last_cells<Vectors>(loops, shift);
      Vector<T> tile[Filters * Vectors];
      sum_tile<Vectors, Filters>(loops, shift, constant, weights.data + filter * filter_stride,
                                 tile);
      for (int k = 0; k < Filters; ++k)
        finish(at, filter + k, std::span<const Vector<T>>(tile + k * Vectors, Vectors));
      for (changed = 2; wraps(at[changed], results[changed]) && changed > 0;) --changed;
    }
  }

  /// Those of a later result, where the fields are read in place, between others.
  template <int Vectors>
  KARYON_INLINE void prefetch_last_cells(const Loop (&loops)[3], Index shift) const {
    Index last = shift + results_ahead * cells.stride[4];
    for (const Loop& loop : loops) {
      if (!loop.terms.empty()) last += loop.terms.back().cell * loop.cell_stride;
    }
    for (Index c = 0; c < cells.extent[1]; ++c, last += cells.stride[1]) {
      for (int v = 0; v < Vectors; ++v) prefetch_ahead(cells.data, last + v * lanes<T>);
    }
  }

  /// Kept out of line, so that its sums have every register to themselves.
  template <int Vectors, int Filters>
  [[gnu::noinline]] void sum_tile(const Loop (&loops)[3], Index shift, const T* constant,
                                  const T* first_weight, Vector<T>* __restrict totals) const {
    constexpr int size = Filters * Vectors;
    const auto& [outer, middle, inner] = loops;
    const auto last_lanes = static_cast<int>(cells.extent[0]) - (Vectors - 1) * lanes<T>;
    Vector<T> sums[size];
    KARYON_UNROLL
    for (int i = 0; i < size; ++i) totals[i] = sums[i] = Vector<T>{};
    Index room = block_terms;
    for (Index c = 0; c < cells.extent[1]; ++c) {
      for (const AxisTerm& plane : outer.terms) {
        for (const AxisTerm& row : middle.terms) {
          const Index row_cell = shift + c * cells.stride[1] + plane.cell * outer.cell_stride +
                                 row.cell * middle.cell_stride;
          const T* const row_weights = first_weight + c * weights.stride[1] +
                                       plane.weight * outer.weight_stride +
                                       row.weight * middle.weight_stride;
          const int outside = plane.cell | row.cell;  // a constant cell is negative
          for (const AxisTerm& term : inner.terms) {
            const T* const cell = (outside | term.cell) < 0
                                      ? constant
                                      : cells.data + (row_cell + term.cell * inner.cell_stride);
            const T* const weight = row_weights + term.weight * inner.weight_stride;
            Vector<T> x[Vectors];
            KARYON_UNROLL
            for (int v = 0; v < Vectors; ++v)
              x[v] = load_first(cell + v * lanes<T>, v + 1 < Vectors ? lanes<T> : last_lanes);
            KARYON_UNROLL
            for (int i = 0; i < size; ++i)
              sums[i] +=
                  weight_of(weight + i / Vectors * filter_stride, i % Vectors) * x[i % Vectors];
            if (!std::is_same_v<T, float> || --room > 0) [[likely]]
              continue;
            room = block_terms;
            KARYON_UNROLL
            for (int i = 0; i < size; ++i) end_block(totals[i], sums[i]);
          }
        }
      }
    }
    KARYON_UNROLL
    for (int i = 0; i < size; ++i) totals[i] += sums[i];
  }

  KARYON_INLINE static Weight weight_of(const T* first, [[maybe_unused]] int vector) {
    if constexpr (std::is_same_v<Weight, T>) {
      return *first;
    } else {
      return load(first + vector * lanes<T>);
    }
  }
};

}  // namespace karyon::detail::conv2d_kernels
