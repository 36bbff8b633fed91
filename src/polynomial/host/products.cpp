// The host products, with an item in each vector lane. The items of a vector share the schedule for
// the largest of their norms.
#include <utility>

#include "math/host/transform.hpp"
#include "polynomial/host/rows.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// One thread's buffers, and the steps that take a vector of items through them.
template <class Scheme, int Lanes>
class LaneWorker {
  using Word = typename Scheme::Word;
  using Words = typename Scheme::Words;
  using Sum = typename Scheme::Sum;
  using Point = typename Scheme::Point;
  using PreparedPoint = typename Scheme::PreparedPoint;
  using Input = Strided<const Word, 3>;
  using Output = Strided<Word, 3>;
  static constexpr int fold = Scheme::fold;

 public:
  static Index bytes(const Scheme& scheme, int terms, bool prepared) {
    const Index spectra = prepared ? terms * scheme.max_pieces() : 1;
    const auto point_bytes = static_cast<Index>(
        fold * (sizeof(Sum) + larger(terms, 2) * sizeof(Words)) + (1 + spectra) * sizeof(Point));
    return round_up(point_bytes << scheme.log_size, plan_alignment);
  }

  LaneWorker(const Scheme& scheme, int terms, std::byte* memory)
      : scheme_(scheme),
        size_(1 << scheme.log_size),
        length_(fold * size_),
        sums_(reinterpret_cast<Sum*>(memory)),
        words_(reinterpret_cast<Words*>(sums_ + length_)),
        points_(reinterpret_cast<Point*>(words_ + larger(terms, 2) * length_)),
        spectra_(points_ + size_) {}

  void multiply(Input left, Input right, Output product, Index first) {
    lookahead_ = {};
    lookahead_.add(left, first + Lanes, Lanes);
    lookahead_.add(right, first + Lanes, Lanes);
    lookahead_.add(product, first, Lanes);
    Words* a = words_;
    Words* b = words_ + length_;
    Schedule schedule = scheme_.schedule({gather(left, first, a), gather(right, first, b)});
    // A piece of b is transformed once, and a piece of a once for each partner.
    if (schedule.pieces_of_a < schedule.pieces_of_b) {
      std::swap(a, b);
      std::swap(schedule.pieces_of_a, schedule.pieces_of_b);
    }
    std::fill_n(sums_, length_, Sum{});
    for (int j = 0; j < schedule.pieces_of_b; ++j) {
      transform(j, spectra_).forward(source(b, {j, schedule.pieces_of_b}));
      const PieceRange partners = scheme_.partners(schedule, j);
      for (int i = partners.begin; i < partners.end; ++i) {
        transform(j, points_)
            .multiply(source(a, {i, schedule.pieces_of_a}), spectra_, sink(schedule, i, j));
      }
    }
    scatter(schedule, product, first, 0);
  }

  /// The entries are (slot, row, column, point). Returns the largest square of a row's norm.
  [[nodiscard]] double prepare(Input matrix, Index first, PreparedPoint* entries) {
    const double norm = gather(matrix, first, words_);
    const auto [rows, columns, length] = matrix.extent;
    for (int slot = 0; slot < scheme_.slots(); ++slot) {
      for (Index column = 0; column < columns; ++column) {
        transform(slot, points_).forward(source(words_ + column * length, scheme_.piece_in(slot)));
        for (int lane = 0; lane < smaller<Index>(Lanes, rows - first); ++lane) {
          PreparedPoint* const entry =
              entries + ((slot * rows + first + lane) * columns + column) * size_;
          for (int k = 0; k < size_; ++k) entry[k] = lane_of_point(points_[k], lane);
        }
      }
    }
    return norm;
  }

  void apply(PreparedMatrix<const std::byte> matrix, Input x, Output y, Index first) {
    lookahead_ = {};
    lookahead_.add(x, first + Lanes, Lanes);
    lookahead_.add(y, first, Lanes);
    const Index row_size = Index{matrix.columns} * size_;
    const Schedule schedule = scheme_.schedule({gather(x, first, words_), *matrix.norm()});
    for (int i = 0; i < schedule.pieces_of_a; ++i) {
      for (int column = 0; column < matrix.columns; ++column) {
        transform(i, spectra_ + i * row_size + column * size_)
            .forward(source(words_ + column * length_, {i, schedule.pieces_of_a}));
      }
    }
    for (int row = 0; row < matrix.rows; ++row) {
      std::fill_n(sums_, length_, Sum{});
      for (int j = 0; j < schedule.pieces_of_b; ++j) {
        const Index entry = scheme_.slot({j, schedule.pieces_of_b}) * matrix.rows + row;
        const PieceRange partners = scheme_.partners(schedule, j);
        for (int i = partners.begin; i < partners.end; ++i) {
          add_row(scheme_.ring(j), spectra_ + i * row_size,
                  matrix.entries<PreparedPoint>() + entry * row_size, row_size);
          transform(j, points_).inverse(sink(schedule, i, j));
        }
      }
      scatter(schedule, y, first, row);
    }
  }

 private:
  struct Source {
    typename Scheme::Reader reader;
    const Words* words;

    KARYON_INLINE void read(int first, int step, Point (&x)[radix]) const {
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k) {
        Words parts[fold];
        for (int part = 0; part < fold; ++part)
          parts[part] = words[first + (k + part * radix) * step];
        x[k] = reader(parts);
      }
    }
  };

  struct Sink {
    typename Scheme::Adder adder;
    Sum* sums;

    KARYON_INLINE void write(int first, int step, Point (&x)[radix]) const {
      adder.settle(x);
      KARYON_UNROLL
      for (int k = 0; k < fold * radix; ++k) adder(sums[first + k * step], x[k % radix], k / radix);
    }
  };

  [[nodiscard]] Source source(const Words* words, Piece piece) const {
    return {scheme_.reader(piece), words};
  }
  [[nodiscard]] Sink sink(Schedule schedule, int i, int j) const {
    return {scheme_.adder(schedule, i, j), sums_};
  }
  [[nodiscard]] HostTransform<typename Scheme::Ring> transform(int piece, Point* points) {
    return {scheme_.ring(piece), scheme_.log_size, points, lookahead_};
  }

  static PreparedPoint lane_of_point(const Point& point, int lane) {
    if constexpr (fold == 2) {
      return {point.re[lane], point.im[lane]};
    } else {
      return point[lane];
    }
  }

  /// Takes every term. Returns the largest square of an item's norm.
  [[gnu::noinline]] double gather(Input rows, Index first, Words* words) const {
    const Scheme scheme = scheme_;
    Vector<double, Lanes> norms[4] = {};
    for (Index term = 0; term < rows.extent[1]; ++term, words += length_) {
      LaneRows<const Word, Lanes>(rows, first, term).gather([&](int run, int k, const Words& x) {
        words[run + k] = x;
        norms[k % 4] += scheme.value(x) * scheme.value(x);
      });
    }
    const Vector<double, Lanes> sums = norms[0] + norms[1] + norms[2] + norms[3];
    double largest = 0;
    for (int lane = 0; lane < Lanes; ++lane) largest = larger(largest, sums[lane]);
    return largest;
  }

  void add_row(typename Scheme::Ring ring, const Point* spectra, const PreparedPoint* entries,
               Index row_size) const {
    for (int k = 0, size = size_; k < size; ++k) {
      Point sum{};
      for (Index at = k; at < row_size; at += size)
        sum = ring.multiply_add(sum, spectra[at], entries[at]);
      points_[k] = sum;
    }
  }

  [[gnu::noinline]] void scatter(Schedule schedule, Output rows, Index first, int term) const {
    const LaneRows<Word, Lanes> items(rows, first, term);
    items.scatter([scheme = scheme_, schedule, sums = sums_](int k) {
      return scheme.result(schedule, sums[k]);
    });
  }

  Scheme scheme_;
  int size_;
  int length_;
  Sum* sums_;
  Words* words_;
  Point* points_;
  Point* spectra_;
  Lookahead lookahead_;
};

template <template <class, class> class AnyScheme, class Word, int Lanes>
class ByLanes final : public ByScheme<AnyScheme<Word, VectorLanes<Lanes>>> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  using Scheme = AnyScheme<Word, VectorLanes<Lanes>>;
  using Worker = LaneWorker<Scheme, Lanes>;

  [[nodiscard]] Index workspace_bytes(Executor exec, const ProductSetup& setup,
                                      WorkspaceNeed need) const override {
    return lane_workers(exec, ceil_div(need.batch, Lanes), setup.length()) *
           Worker::bytes(scheme_of<Scheme>(setup), setup.terms, need.prepared);
  }

  /// Calls `body(worker, first item)` for each vector of items.
  template <class Body>
  static void for_each_vector(const ProductCall& call, const char* label, WorkspaceNeed need,
                              const Body& body) {
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    const Index bytes = Worker::bytes(scheme, call.setup.terms, need.prepared);
    const Index vectors = ceil_div(need.batch, Lanes);
    const auto workers = static_cast<int>(smaller<Index>(
        lane_workers(call.exec, vectors, call.setup.length()), call.setup.workspace.count / bytes));
    for_each_worker(call.exec, label, vectors, workers, [&](WorkerRange own) {
      Worker worker(scheme, call.setup.terms, call.workspace() + own.worker * bytes);
      for (Index vector = own.begin; vector < own.end; ++vector) body(worker, vector * Lanes);
    });
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    for_each_vector(call, Scheme::label, {c.extent[0], false},
                    [&](Worker& worker, Index first) { worker.multiply(a, b, c, first); });
  }

  /// One thread does it all, since the rows share their norm.
  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    for_each_vector(call, "karyon::polynomial::prepare_matrix", {1, false},
                    [&](Worker& worker, Index) {
                      auto* const entries = prepared.entries<typename Scheme::PreparedPoint>();
                      double norm = 0;
                      for (Index first = 0; first < prepared.rows; first += Lanes)
                        norm = larger(norm, worker.prepare(matrix, first, entries));
                      *prepared.norm() = norm;
                    });
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    for_each_vector(call, "karyon::polynomial::apply_matrix", {y.extent[0], true},
                    [&](Worker& worker, Index first) { worker.apply(prepared, x, y, first); });
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_lanes(ProductMethod method) {
  if (method == ProductMethod::ntt)
    return instance_of<ByLanes<ResidueScheme, Word, lanes<std::uint32_t>>>();
  return instance_of<ByLanes<LimbScheme, Word, lanes<double>>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, by_lanes)

}  // namespace karyon::detail::polynomial_kernels
