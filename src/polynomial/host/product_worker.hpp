// One host thread's buffers, and the steps that take items through them. The lanes of a vector run
// `Along` one item, or else have one each. Those then share the schedule for their largest norm.
#pragma once

#include <utility>

#include "polynomial/host/domain_lanes.hpp"
#include "polynomial/host/rows.hpp"
#include "polynomial/host/sources.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Scheme, bool Along>
class ProductWorker {
  using Lanes = typename Scheme::Lanes;
  using Word = typename Scheme::Word;
  using Words = typename Scheme::Words;
  using Sum = typename Scheme::Sum;
  using Point = typename Scheme::Point;
  using PreparedPoint = typename Scheme::PreparedPoint;
  using Input = Polynomials<const Word>;
  using Output = Polynomials<Word>;
  static constexpr int fold = Scheme::fold;
  static constexpr int width = Along ? Lanes::count : 1;

 public:
  using Transform = RowTransform<typename Scheme::Ring, width>;
  static constexpr int items = Along ? 1 : Lanes::count;

  static Index bytes(const Scheme& scheme, int terms, bool prepared) {
    const Index spectra = larger(prepared ? terms * scheme.max_pieces() : 1,
                                 has_limbs(scheme) ? 2 * scheme.max_pieces() : 1);
    const auto point_bytes = static_cast<Index>(
        fold * (sum_count(scheme) * sizeof(Sum) + larger(terms, 2) * sizeof(Words)) +
        (1 + spectra) * sizeof(Point));
    return round_up((point_bytes << scheme.log_size) / width, plan_alignment);
  }

  ProductWorker(const Scheme& scheme, int terms, std::byte* memory)
      : any_prime_(scheme),
        scheme_(scheme),
        size_((1 << scheme.log_size) / width),
        length_(fold * size_ * Lanes::count),
        sums_(reinterpret_cast<Sum*>(memory)),
        words_(reinterpret_cast<Word*>(sums_ + sum_count(scheme) * fold * size_)),
        points_(reinterpret_cast<Point*>(words_ + Index{larger(terms, 2)} * length_)),
        spectra_(points_ + size_) {}

  void multiply(const Input& left, const Input& right, const Output& product,
                ItemGroups::Group group) {
    start(left, group);
    ask_for(right, group.first + items);
    ask_for(product, group.first);
    const Word* a = gather(left, 0, 0);
    const Word* b = gather(right, 0, 1);
    Schedule schedule = scheme_.schedule({largest(norms(a)), largest(norms(b))});
    if (takes_all_limbs(schedule)) return multiply_all_limbs(a, b, product);
    // A piece of b is transformed once, and a piece of a once for each partner.
    if (schedule.pieces_of_a < schedule.pieces_of_b) {
      std::swap(a, b);
      std::swap(schedule.pieces_of_a, schedule.pieces_of_b);
    }
    for (int j = 0; j < schedule.pieces_of_b; ++j) {
      transform(j, spectra_).keep(source(b, {j, schedule.pieces_of_b}));
      const PieceRange partners = scheme_.partners(schedule, j);
      for (int i = partners.begin; i < partners.end; ++i)
        transform(j, points_for(product, 0))
            .multiply(source(a, {i, schedule.pieces_of_a}), spectra_,
                      sink(schedule, i, j, product, 0));
    }
    scatter(product, 0);
  }

  /// The entries are (slot, row, column, point). Returns the largest square of a row's norm.
  [[nodiscard]] double prepare(const Input& matrix, ItemGroups::Group group,
                               PreparedPoint* entries) {
    start(matrix, group);
    const auto [rows, columns, length] = matrix.extent;
    Many<Lanes, double> norm{};
    for (Index column = 0; column < columns; ++column) {
      const Word* const words = gather(matrix, column, 0);
      norm += norms(words);
      for (int slot = 0; slot < scheme_.slots(); ++slot) {
        const auto entry = [&](int lane) {
          return entries +
                 (((slot * rows + group.first + lane) * columns + column) << scheme_.log_size);
        };
        transform(slot, Along ? reinterpret_cast<Point*>(entry(0)) : spectra_)
            .keep(source(words, scheme_.piece_in(slot)));
        if constexpr (!Along) {
          for (int lane = 0; lane < group.size; ++lane) {
            for (int k = 0; k < size_; ++k) entry(lane)[k] = lane_of_point(spectra_[k], lane);
          }
        }
      }
    }
    return largest(norm);
  }

  void apply(PreparedMatrix<const std::byte> matrix, const Input& x, const Output& y,
             ItemGroups::Group group) {
    start(x, group);
    ask_for(y, group.first);
    Many<Lanes, double> norm{};
    for (int column = 0; column < matrix.columns; ++column)
      norm += norms(gather(x, column, column));
    const Schedule schedule =
        scheme_.schedule({largest(norm), scheme_.max_pieces() > 1 ? *matrix.norm() : 0});
    const Index row_size = Index{matrix.columns} * size_;
    for (int i = 0; i < schedule.pieces_of_a; ++i) {
      for (int column = 0; column < matrix.columns; ++column)
        transform(i, spectra_ + i * row_size + column * size_)
            .keep(source(place_of(x, column, column), {i, schedule.pieces_of_a}));
    }
    for (int row = 0; row < matrix.rows; ++row) {
      const auto entries_of = [&](int j) {
        const Index entry = scheme_.slot({j, schedule.pieces_of_b}) * matrix.rows + row;
        return matrix.entries<Entry>() + entry * row_size;
      };
      if (takes_all_limbs(schedule)) {
        sum_by_weight(entries_of, matrix.columns, y, row);
        continue;
      }
      for (int j = 0; j < schedule.pieces_of_b; ++j) {
        const PieceRange partners = scheme_.partners(schedule, j);
        for (int i = partners.begin; i < partners.end; ++i) {
          const RowProducts<typename Scheme::Ring, Entry> products{
              scheme_.ring(j), spectra_ + i * row_size, {entries_of(j)}, 1, size_, row_size};
          transform(j, points_for(y, row)).inverse_of_kept(products, sink(schedule, i, j, y, row));
        }
      }
      scatter(y, row);
    }
  }

 private:
  using Entry = std::conditional_t<Along, Point, PreparedPoint>;
  using Source = FoldedWords<typename Scheme::Reader, Word, Lanes, fold>;

  /// The first pair of pieces starts the sums, and the last turns them into words.
  struct Sink {
    typename Scheme::Adder adder;
    typename Scheme::Finisher finisher;
    Sum* sums;
    Word* words;
    bool is_first;
    bool is_last;

    KARYON_INLINE void write(int first, int step, Point (&x)[radix]) const {
      adder.settle(x);
      KARYON_UNROLL
      for (int k = 0; k < fold * radix; ++k) {
        const Index at = first + k * step;
        Sum sum{};
        if (!HasOwnPrimes<Scheme> && !is_first) sum = sums[at];
        adder(sum, x[k % radix], k / radix);
        if (HasOwnPrimes<Scheme> || is_last) {
          Lanes::store(words + at * Lanes::count, finisher(sum));
        } else {
          sums[at] = sum;
        }
      }
    }
  };

  static int sum_count(const Scheme& scheme) { return scheme.max_pieces() > 1 ? 1 : 0; }

  static bool has_limbs(const Scheme& scheme) { return fold == 2 && scheme.max_pieces() > 1; }

  [[nodiscard]] bool takes_all_limbs(Schedule schedule) const {
    return has_limbs(scheme_) &&
           smaller(schedule.pieces_of_a, schedule.pieces_of_b) == scheme_.max_pieces();
  }

  void multiply_all_limbs(const Word* a, const Word* b, const Output& product) {
    if constexpr (fold == 2) {
      constexpr int limbs = Scheme::max_limbs;
      const auto spectrum_of_b = [&](int j) { return spectra_ + (limbs + j) * size_; };
      for (int i = 0; i < limbs; ++i) {
        transform(i, spectra_ + i * size_).keep(source(a, {i, limbs}));
        transform(i, spectrum_of_b(i)).keep(source(b, {i, limbs}));
      }
      sum_by_weight(spectrum_of_b, 1, product, 0);
    }
  }

  /// The spectra of all limbs, times `entries_of(j)` for limb j of the other operand. Pairs of
  /// limbs that have one weight share an inverse transform, as far as their sum stays exact.
  template <class EntriesOf>
  void sum_by_weight(const EntriesOf& entries_of, int columns, const Output& rows, int term) {
    if constexpr (fold == 2) {
      constexpr int limbs = Scheme::max_limbs;
      int most = limbs;
      while (most > 1 && !FftBound(scheme_.log_size + 1, most * columns).holds_for_any_limbs())
        --most;
      const Index row_size = Index{columns} * size_;
      for (int weight = 0; weight < limbs; ++weight) {
        for (int i = weight / most * most; i >= 0; i -= most) {
          RowProducts<typename Scheme::Ring, std::remove_cvref_t<decltype(*entries_of(0))>> pairs{
              scheme_.ring(0), spectra_ + i * row_size, {}, smaller(most, weight + 1 - i), size_,
              row_size};
          for (int k = 0; k < pairs.rows; ++k) pairs.entries[k] = entries_of(weight - i - k);
          transform(0, points_)
              .inverse_of_kept(pairs, sink({limbs, limbs}, i, weight - i, rows, term));
        }
      }
      scatter(rows, term);
    }
  }

  void start(const Input& rows, ItemGroups::Group group) {
    group_ = group;
    scheme_ = any_prime_.of_prime(rows.turns.prime_of(group.first));
    lookahead_ = {};
    ask_for(rows, group.first + items);
  }

  /// Items that are not one block of memory are left to the hardware.
  template <class Element>
  void ask_for(const Polynomials<Element>& rows, Index first) {
    const Index item_size = rows.extent[1] * rows.extent[2];
    if (rows.extent[0] > 1 && first + items <= rows.extent[0] && rows.stride[2] == 1 &&
        (items * rows.extent[1] == 1 || rows.stride[0] == item_size))
      lookahead_.add(&rows(first, 0, 0), items * item_size * Index{sizeof(Word)});
  }

  [[nodiscard]] Source source(const Word* words, Piece piece) const {
    return {scheme_.reader(piece), words};
  }

  [[nodiscard]] Sink sink(Schedule schedule, int i, int j, const Output& rows, int term) const {
    const bool is_last =
        j == schedule.pieces_of_b - 1 && i == scheme_.partners(schedule, j).end - 1;
    return {scheme_.adder(schedule, i, j),
            scheme_.finisher(schedule),
            sums_,
            place_of(rows, term, 0),
            i + j == 0,
            is_last};
  }

  [[nodiscard]] Transform transform(int piece, Point* points) {
    return {scheme_.ring(piece), scheme_.log_size, points, lookahead_};
  }

  /// Only one transform of an own prime has the points of the results.
  [[nodiscard]] Point* points_for(const Output& rows, int term) const {
    if (!HasOwnPrimes<Scheme> || !Along || rows.stride[2] != 1) return points_;
    return points_in(place_of(rows, term, 0), sizeof(Words), points_);
  }

  static PreparedPoint lane_of_point(const Point& point, int lane) {
    if constexpr (fold == 2) {
      return {point.re[lane], point.im[lane]};
    } else {
      return point[lane];
    }
  }

  /// Where vectors find a term: in its own row, or in one of the buffer's.
  template <class Element>
  [[nodiscard]] Element* place_of(const Polynomials<Element>& rows, Index term, Index slot) const {
    return Along && rows.stride[2] == 1 ? &rows(group_.first, term, 0) : words_ + slot * length_;
  }

  [[nodiscard]] const Word* gather(const Input& rows, Index term, Index slot) const {
    const Word* const place = place_of(rows, term, slot);
    if (place == words_ + slot * length_)
      LaneRows<const Word, items>(rows, group_.first, group_.size, term)
          .gather(words_ + slot * length_);
    return place;
  }

  void scatter(const Output& rows, int term) const {
    if (place_of(rows, term, 0) == words_)
      LaneRows<Word, items>(rows, group_.first, group_.size, term).scatter(words_);
  }

  /// The sums of squares in each lane.
  [[nodiscard]] Many<Lanes, double> norms(const Word* words) const {
    const Scheme scheme = scheme_;
    Many<Lanes, double> sums[4] = {};
    for (int first = 0; first < length_ && scheme.max_pieces() > 1; first += 4 * Lanes::count) {
      KARYON_UNROLL
      for (int k = 0; k < 4; ++k) {
        const auto value = scheme.value(Lanes::load(words + first + k * Lanes::count));
        sums[k] += value * value;
      }
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
  }

  static double largest(const Many<Lanes, double>& norms) {
    double norm = 0;
    for (const double own : same_bits<std::array<double, Lanes::count>>(norms))
      norm = Along ? norm + own : larger(norm, own);
    return norm;
  }

  Scheme any_prime_;
  Scheme scheme_;
  int size_;    ///< in vectors of points
  int length_;  ///< in words
  Sum* sums_;
  Word* words_;
  Point* points_;
  Point* spectra_;
  ItemGroups::Group group_ = {};
  Lookahead lookahead_;
};

}  // namespace karyon::detail::polynomial_kernels
