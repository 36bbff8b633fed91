// Launching the GPU products that are too long for scratch, some items at a time.
#pragma once

#include <utility>

#include "polynomial/device/multiply_whole.hpp"
#include "polynomial/device/norms.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {

/// The workspace of as many items as are taken at once.
template <class Scheme>
class LongChunk {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Input = Polynomials<const Word>;
  using Output = Polynomials<Word>;
  static constexpr int max_top_levels = HasOwnPrimes<Scheme> ? 5 : 4;

  /// The norms of several chunks are measured at once, since one has too few rows to fill a GPU.
  static constexpr Index max_measured_items = 1024;

 public:
  static constexpr Index norm_bytes = 2 * max_measured_items * sizeof(double);

  static Index polynomial_bytes(const ProductSetup& setup) {
    return setup.length() * scheme_of<Scheme>(setup).max_pieces() * Index{sizeof(Point)};
  }

  /// Each item has the residues of its terms, and of some of its `rows` of results.
  LongChunk(const ProductCall& call, Index batch, Index rows = 1)
      : exec_(call.exec),
        scheme_(scheme_of<Scheme>(call.setup, call.memory)),
        polynomials_((call.setup.workspace.count - norm_bytes) / polynomial_bytes(call.setup)),
        rows_(equal_part(rows, most_rows(polynomials_, call.setup.terms, batch))),
        room_(polynomials_ / (call.setup.terms + rows_)),
        capacity_(equal_part(batch, smaller(room_, max_measured_items))),
        norms_(reinterpret_cast<double*>(call.workspace())),
        spare_(
            residues_at(reinterpret_cast<Point*>(call.workspace() + norm_bytes), capacity_, rows_)),
        terms_(spare_.data + capacity_ * spare_.stride[0]) {}

  void multiply(Input a, Input b, Output c) const {
    if constexpr (sizeof(Point) == 4) {
      if (is_held_whole<Point>(exec_, scheme_.log_size, c.extent[0]))
        return take_whole<MultiplyWhole>(a, b, c, spare_);
    }
    for (Index first = 0; first < c.extent[0]; first += capacity_) {
      const LongItems<Scheme> items{scheme_, part_of(c, first).turns, norms_of(a, first, 0),
                                    norms_of(b, first, 1)};
      split(items, {to_split(part_of(a, first), terms_), to_split(part_of(b, first), spare_.data)});
      finish<false>(items, residues_at<const Point>(spare_.data, capacity_, 1), 0, 0,
                    part_of(c, first), 0);
    }
  }

  /// The entries are (row, column, prime, point).
  void prepare(Input matrix, PreparedMatrix<std::byte> prepared) const {
    if (scheme_.max_pieces() > 1)
      measure_rows(exec_, scheme_, matrix, prepared.rows, prepared.norm());
    transform({scheme_, matrix.turns}, matrix, prepared.entries<Point>());
  }

  /// A multiprocessor that had only one team would wait for memory.
  [[nodiscard]] bool can_apply_whole(Index batch) const {
    return room_ >= 2 * device_limits(exec_).multiprocessors &&
           is_held_whole<Point>(exec_, scheme_.log_size, batch);
  }

  void apply_whole(PreparedMatrix<const std::byte> prepared, Input x, Output y) const {
    take_whole<ApplyWhole>(prepared, x, y, residues_at(terms_, capacity_, prepared.columns),
                           spare_);
  }

  void apply(PreparedMatrix<const std::byte> prepared, Input x, Output y) const {
    for (Index first = 0; first < y.extent[0]; first += capacity_) {
      const LongItems<Scheme> items{
          scheme_, part_of(x, first).turns, norms_of(x, first, 0), {prepared.norm(), 1, 0}};
      transform(items, part_of(x, first), terms_);
      auto entries = residues_at(prepared.entries<Point>(), 1, prepared.columns);
      const Index row_size = std::exchange(entries.stride[0], 0);
      for (int row = 0; row < prepared.rows; row += rows_, entries.data += rows_ * row_size)
        finish<true>(items, entries, prepared.rows * row_size, row_size, part_of(y, first), row);
    }
  }

 private:
  /// Rows share the spectra of an item, and items share those of a row, so neither should be few.
  static Index most_rows(Index polynomials, Index terms, Index batch) {
    return smaller(larger<Index>(polynomials / batch - terms, 8), polynomials - terms);
  }

  template <template <class, int> class Kernel, class... Members>
  void take_whole(const Members&... members) const {
    with_constant<1, max_held_levels>(scheme_.log_size - log_block_size<Point>, [&](auto levels) {
      using Functor = Kernel<Scheme, levels>;
      constexpr int team_size = Functor::Transform::team_size;
      const Index teams = device_limits(exec_).resident_teams(team_size, Functor::resident_teams);
      for_each_team<team_size, Functor::resident_teams>(
          exec_, Functor::label,
          {smaller(teams, capacity_), team_size, Functor::Transform::scratch_bytes},
          Functor{scheme_, members...});
    });
  }

  template <class T>
  [[nodiscard]] Strided<T, 4> residues_at(T* data, Index items, Index terms) const {
    const Index length = Index{1} << scheme_.log_size;
    const Index term_size = scheme_.max_pieces() * length;
    return {data,
            {items, terms, scheme_.max_pieces(), length},
            {terms * term_size, term_size, length, 1}};
  }

  template <class T>
  [[nodiscard]] Polynomials<T> part_of(const Polynomials<T>& rows, Index first) const {
    return rows.part(first, capacity_);
  }

  /// Of the chunk at `first`. The chunks come in order.
  [[nodiscard]] SlicedNorms norms_of(Input rows, Index first, int operand) const {
    if (scheme_.max_pieces() == 1) return {};
    const Index items = max_measured_items / capacity_ * capacity_;
    double* const norms = norms_ + operand * max_measured_items;
    constexpr Index most_slices = 8;
    const Index teams = smaller<Index>(device_limits(exec_).multiprocessors, max_measured_items);
    const auto slices = static_cast<int>(std::bit_floor<std::uint64_t>(
        std::clamp<Index>(teams / smaller(rows.extent[0], items), 1, most_slices)));
    if (first % items == 0) measure_rows(exec_, scheme_, rows.part(first, items), 1, norms, slices);
    return {norms + first % items * slices, slices};
  }

  [[nodiscard]] SplitOperand<Scheme> to_split(Input rows, Point* to) const {
    return {rows, residues_at(to, rows.extent[0], rows.extent[1])};
  }

  /// One operand, or two of the same extents.
  void split(const LongItems<Scheme>& items,
             std::initializer_list<SplitOperand<Scheme>> operands) const {
    const SplitOperand<Scheme>& first = *operands.begin();
    with_top_count<Point, max_top_levels>(scheme_.log_size, [&](auto points) {
      const Index each = TopGroup<Point, points>::threads(
          scheme_.log_size, first.rows.extent[0] * first.rows.extent[1]);
      for_each_device_index(
          exec_, "karyon::polynomial::split_into_blocks", each * std::ssize(operands),
          SplitIntoBlocks<Scheme, points>{items, first, *std::prev(operands.end()), each});
    });
  }

  void transform(const LongItems<Scheme>& items, Input rows, Point* to) const {
    split(items, {to_split(rows, to)});
    TeamBlock<Point>::launch(
        exec_, "karyon::polynomial::transform_blocks", scheme_.log_size,
        rows.extent[0] * rows.extent[1] * scheme_.max_pieces(),
        TransformBlocks<Scheme>{items, residues_at(to, rows.extent[0], rows.extent[1])});
  }

  template <bool Transformed>
  void finish(const LongItems<Scheme>& items, Strided<const Point, 4> b, Index b_prime_step,
              Index b_row_step, Output results, int row) const {
    const Index count = results.extent[0];
    const Index rows = smaller(rows_, results.extent[1] - row);
    const auto products = residues_at(spare_.data, count, rows);
    TeamBlock<Point>::launch(
        exec_, "karyon::polynomial::multiply_blocks", scheme_.log_size,
        count * rows * scheme_.max_pieces(),
        MultiplyBlocks<Scheme, Transformed>{items, residues_at(terms_, count, b.extent[1]), b,
                                            b_prime_step, b_row_step, products});
    with_top_count<Point, max_top_levels>(scheme_.log_size, [&](auto points) {
      for_each_device_index(exec_, "karyon::polynomial::join_blocks",
                            TopGroup<Point, points>::threads(scheme_.log_size, count * rows),
                            JoinBlocks<Scheme, points>{items, products, results, row});
    });
  }

  Executor exec_;
  Scheme scheme_;
  Index polynomials_;  ///< that the workspace holds
  Index rows_;
  Index room_;  ///< in items
  Index capacity_;
  double* norms_;
  Residues<Scheme> spare_;
  Point* terms_;
};

template <class Scheme>
class ByBlocks final : public ByScheme<Scheme> {
  using Word = typename Scheme::Word;
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& setup,
                                      WorkspaceNeed need) const override {
    const Index item_bytes = (setup.terms + 1) * LongChunk<Scheme>::polynomial_bytes(setup);
    constexpr Index norm_bytes = LongChunk<Scheme>::norm_bytes;
    return norm_bytes +
           item_bytes *
               std::clamp<Index>((max_workspace_bytes - norm_bytes) / item_bytes, 1, need.batch);
  }
  [[nodiscard]] PreparedOrder prepared_order(const ProductSetup& setup) const override {
    return {setup.log_length - log_block_size<typename Scheme::Point>};
  }
  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    LongChunk<Scheme>(call, c.extent[0]).multiply(a, b, c);
  }
  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    LongChunk<Scheme>(call, 1).prepare(matrix, prepared);
  }
  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    if constexpr (sizeof(typename Scheme::Point) == 4) {
      const LongChunk<Scheme> chunk(call, y.extent[0]);
      if (chunk.can_apply_whole(y.extent[0])) return chunk.apply_whole(prepared, x, y);
    }
    LongChunk<Scheme>(call, y.extent[0], prepared.rows).apply(prepared, x, y);
  }
};

template <class Scheme>
const Multiplication<typename Scheme::Word>& by_blocks() {
  return instance_of<ByBlocks<Scheme>>();
}

}  // namespace karyon::detail::polynomial_kernels
