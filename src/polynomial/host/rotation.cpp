// Blind rotations on the host. A thread takes a few accumulators through each step together, so
// that they share one reading of its key.
#include "polynomial/rotation.hpp"

#include "polynomial/host/domain_lanes.hpp"
#include "polynomial/host/sources.hpp"
#include "polynomial/multiplication.hpp"
#include "polynomial/roots.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Word>
class RotationWorker {
  using Lanes = VectorLanes<lanes<double>>;
  using Arithmetic = RotationWords<Word, Lanes>;
  using Ring = ComplexRing<Vector<double>>;
  using Point = typename Ring::Point;
  using Transform = RowTransform<Ring, Lanes::count>;
  template <class Reader>
  using Source = FoldedWords<Reader, Word, Lanes, 2>;

 public:
  /// So many accumulators stay in the second-level cache beside a step's key.
  static int items_at_once(const Rotation& rotation) {
    return std::clamp<int>((256 << 10) / (rotation.parts * rotation.length() * sizeof(Word)), 2,
                           16);
  }

  static Index bytes(const Rotation& rotation) {
    const Index polynomials = items_at_once(rotation) * rotation.parts + 1;
    return round_up(Index{8} * rotation.length() * (rotation.rows() + rotation.outputs()) +
                        polynomials * pitch_of(rotation) * Index{sizeof(Word)},
                    plan_alignment);
  }

  RotationWorker(const RotationCall& call, int worker)
      : rotation_(call.setup.rotation),
        ring_{call.setup.roots.in(call.memory)},
        key_(reinterpret_cast<Point*>(call.setup.key.in(call.memory))),
        size_(rotation_.length() / 2 / Lanes::count),
        offset_(Arithmetic::digit_offset(rotation_)),
        sums_(reinterpret_cast<Point*>(call.setup.workspace.in(call.memory) +
                                       worker * bytes(rotation_))),
        spectra_(sums_ + rotation_.outputs() * size_),
        words_(reinterpret_cast<Word*>(spectra_ + Index{rotation_.rows()} * size_)) {}

  void prepare(const Strided<const Word, 4>& key, Index spectrum) {
    const typename Arithmetic::KeyLimb limb(rotation_, key, spectrum);
    for (int k = 0; k < rotation_.length(); ++k) words_[k] = limb.coefficients[k * key.stride[3]];
    transform(sums_).keep(Source<typename Arithmetic::KeyLimb>{limb, words_});
    const Index count = rotation_.spectra_per_step();
    Point* const entries = key_ + spectrum / count * count * size_ + spectrum % count * tile;
    for (int first = 0; first < size_; first += tile)
      std::copy_n(sums_ + first, tile, entries + first * count);
  }

  void rotate(const Strided<const int, 2>& exponents, const Strided<Word, 3>& accumulators,
              Index first, int items) {
    const auto for_each_word = [&](const auto& visit) {
      for (int item = 0; item < items; ++item) {
        for (int part = 0; part < rotation_.parts; ++part) {
          Word* const own = accumulator(item, part);
          for (int k = 0, length = rotation_.length(); k < length; ++k)
            visit(own[k], accumulators(first + item, part, k));
        }
      }
    };
    for_each_word([](Word& own, Word given) { own = given; });
    const Index step_size = Index{rotation_.spectra_per_step()} * size_;
    for (int step = 0; step < rotation_.steps; ++step) {
      const Point* const step_key = key_ + step * step_size;
      if (step + 1 < rotation_.steps) ask_for(step_key + step_size, step_size, items);
      for (int item = 0; item < items; ++item) {
        transform_digits(item, exponents(first + item, step));
        multiply(step_key);
        add_sums(item);
      }
    }
    for_each_word([](Word own, Word& result) { result = own; });
  }

 private:
  /// A step's key is one stream, with so many vectors of each of its spectra in turn.
  static constexpr int tile = radix / 2;

  struct Sink {
    Rotation rotation;
    int limb;
    Word* words;

    KARYON_INLINE void write(int first, int step, Point (&x)[radix]) const {
      Arithmetic::add_products(rotation, limb, x, [&](int k, typename Arithmetic::Words terms) {
        Word* const sums = words + Index{first + k * step} * Lanes::count;
        Lanes::store(sums, Lanes::load(sums) + terms);
      });
    }
  };

  /// A line follows each polynomial, for a vector that wraps around.
  static Index pitch_of(const Rotation& rotation) {
    return rotation.length() + cache_line_bytes / Index{sizeof(Word)};
  }

  [[nodiscard]] Word* accumulator(int item, int part) const {
    return words_ + (1 + item * rotation_.parts + part) * pitch_of(rotation_);
  }

  [[nodiscard]] Transform transform(Point* points) {
    return {ring_, rotation_.log_length - 1, points, lookahead_};
  }

  /// Evenly over the transforms of one step, but no faster than memory answers: a core drops what
  /// it has no room to wait for.
  void ask_for(const Point* key, Index size, int items) {
    constexpr Index most_lines = 8;
    const int passes = Pass::count(rotation_.log_length - 1);
    const Index groups = Index{rotation_.rows() + rotation_.outputs()} * size_ / radix;
    const Index bytes = smaller<Index>(size * Index{sizeof(Point)}, Lookahead::max_bytes);
    lookahead_ = Lookahead(static_cast<int>(
        smaller(ceil_div(bytes / cache_line_bytes, items * passes * groups), most_lines)));
    lookahead_.add(key, bytes);
  }

  void transform_digits(int item, int exponent) {
    Point* spectrum = spectra_;
    for (int part = 0; part < rotation_.parts; ++part) {
      write_difference(accumulator(item, part), exponent);
      for (int level = 0; level < rotation_.levels; ++level) {
        for (int piece = 0; piece < rotation_.pieces.count; ++piece, spectrum += size_)
          transform(spectrum).keep(
              Source<typename Arithmetic::Digits>{{rotation_, level, piece}, words_});
      }
    }
  }

  /// (X^exponent - 1) times the polynomial, with the offset of its digits.
  void write_difference(Word* polynomial, int exponent) const {
    const unsigned length = rotation_.length();
    Word* const difference = words_;
    const Word offset = offset_;
    store(polynomial + length, 0 - load(polynomial));
    for (unsigned k = 0; k < length; k += lanes<Word>) {
      const unsigned from = k - exponent;
      const Vector<Word> turned = load(polynomial + (from & (length - 1)));
      store(difference + k,
            ((from & length) == 0 ? turned : 0 - turned) - load(polynomial + k) + offset);
    }
  }

  void multiply(const Point* entries) {
    const int size = size_;
    const Point* const spectra = spectra_;
    const Point* const end = spectra + Index{rotation_.rows()} * size;
    for (int first = 0; first < size; first += tile) {
      for (Point* sums = sums_ + first; sums < spectra; sums += size) {
        Point y[tile] = {};
        for (const Point* x = spectra + first; x < end; x += size, entries += tile) {
          KARYON_UNROLL
          for (int k = 0; k < tile; ++k) y[k] = Ring::multiply_add(y[k], x[k], entries[k]);
        }
        InPlace<Point>{sums}.write(0, 1, y);
      }
    }
  }

  void add_sums(int item) {
    Point* sums = sums_;
    for (int limb = 0; limb < rotation_.limbs.count; ++limb) {
      for (int part = 0; part < rotation_.parts; ++part, sums += size_)
        transform(sums).inverse_of_kept(InPlace<Point>{sums},
                                        Sink{rotation_, limb, accumulator(item, part)});
    }
  }

  Rotation rotation_;
  Ring ring_;
  Point* key_;
  int size_;  ///< of a spectrum, in vectors
  Word offset_;
  Point* sums_;
  Point* spectra_;
  Word* words_;  ///< one polynomial, and then the accumulators
  Lookahead lookahead_;
};

template <class Word>
class RotatorByVectors final : public Rotator<Word> {
  using Worker = RotationWorker<Word>;

  /// Calls `body(worker, range)` on each thread, for its share of the items.
  template <class Body>
  static void share_out(const RotationCall& call, const char* label, Index items,
                        const Body& body) {
    const auto workers = static_cast<int>(
        smaller<Index>(worker_count(call.exec, items),
                       call.setup.workspace.count / Worker::bytes(call.setup.rotation)));
    for_each_worker(call.exec, label, items, workers, [&](WorkerRange own) {
      Worker worker(call, own.worker);
      body(worker, own);
    });
  }

  [[nodiscard]] Index workspace_bytes(Executor exec, const Rotation& rotation) const override {
    return concurrency(exec) * Worker::bytes(rotation);
  }

  void prepare(const RotationCall& call, Strided<const Word, 4> key) const override {
    const Rotation& rotation = call.setup.rotation;
    fill_complex_roots(
        call.exec, fill_label,
        table_shape_for(RingKind::complex, rotation.log_length - 1, machine_of(call.exec)),
        call.setup.roots.in(call.memory));
    share_out(call, "karyon::polynomial::prepare_key",
              Index{rotation.steps} * rotation.spectra_per_step(),
              [&](Worker& worker, WorkerRange own) {
                for (Index spectrum = own.begin; spectrum < own.end; ++spectrum)
                  worker.prepare(key, spectrum);
              });
  }

  void rotate(const RotationCall& call, Strided<const int, 2> exponents,
              Strided<Word, 3> accumulators) const override {
    share_out(call, "karyon::polynomial::rotate_in_vectors", accumulators.extent[0],
              [&](Worker& worker, WorkerRange own) {
                const Index most =
                    equal_part(own.end - own.begin, Worker::items_at_once(call.setup.rotation));
                for (Index first = own.begin; first < own.end; first += most)
                  worker.rotate(exponents, accumulators, first,
                                static_cast<int>(smaller(own.end - first, most)));
              });
  }
};

}  // namespace

template <class Word>
const Rotator<Word>& rotator_by_host_vectors() {
  return instance_of<RotatorByVectors<Word>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, rotator_by_host_vectors)

}  // namespace karyon::detail::polynomial_kernels
