// The GPU products of polynomials too long for scratch, by NTTs in passes, a few items at a time.
#include "polynomial/device_norms.hpp"
#include "polynomial/device_passes.hpp"
#include "polynomial/device_rows.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

using Residue = std::uint32_t;

/// Some items, whose polynomials are (item, prime). A prime that an item does not need is skipped.
template <class Word>
struct Residues {
  using Point = Residue;
  static constexpr const char* label = "karyon::polynomial::ntt_pass";

  ResidueScheme<Word> scheme;
  const double* a_norms = nullptr;  // null if every prime is needed
  const double* b_norms = nullptr;
  int b_norm_step = 0;

  [[nodiscard]] KOKKOS_FUNCTION Schedule schedule(int item) const {
    if (a_norms == nullptr) return {scheme.primes, scheme.primes};
    return scheme.schedule({a_norms[item], b_norms[item * b_norm_step]});
  }
  [[nodiscard]] KOKKOS_FUNCTION bool skips(int polynomial) const {
    return polynomial % scheme.primes >= schedule(polynomial / scheme.primes).pieces_of_a;
  }
  [[nodiscard]] KOKKOS_FUNCTION auto ring(int polynomial) const {
    return scheme.ring(polynomial % scheme.primes);
  }
};

/// The second axis of `spectra` is the prime.
template <class Word>
struct ToSpectra : Residues<Word> {
  Strided<const Word, 3> rows;
  int term;
  Strided<Residue, 3> spectra;

  KOKKOS_FUNCTION void read(int item, int first, int step, Residue (&x)[radix]) const {
    const int prime = pop_digit(item, this->scheme.primes);
    ThreadRow<const Word, 1>(rows, item, term, first, step).read(this->scheme, {prime, 0}, x);
  }
  KOKKOS_FUNCTION void write(int item, int first, int step, const Residue (&x)[radix]) const {
    const int prime = pop_digit(item, this->scheme.primes);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) spectra(item, prime, first + k * step) = x[k];
  }
};

/// From spectra, as (term, item, prime, point), to the residues of the sums of their products.
template <class Word>
struct ToProducts : Residues<Word> {
  Strided<const Residue, 4> a;
  Strided<const Residue, 4> b;
  Residue* products;

  KOKKOS_FUNCTION void read(int item, int first, int step, Residue (&x)[radix]) const {
    const int prime = pop_digit(item, this->scheme.primes);
    const auto field = this->scheme.ring(prime);
    for (Residue& point : x) point = 0;
    for (Index term = 0; term < a.extent[0]; ++term) {
      const Residue* const left = &a(term, item, prime, first);
      const Residue* const right = &b(term, item, prime, first);
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k)
        x[k] = field.multiply_add(x[k], left[k * step], right[k * step]);
    }
  }
  KOKKOS_FUNCTION void write(int polynomial, int first, int step, const Residue (&x)[radix]) const {
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k)
      products[(polynomial << this->scheme.log_size) + first + k * step] = x[k];
  }
};

template <class Word>
struct Recombine : Residues<Word> {
  const Residue* products;
  Strided<Word, 3> results;
  int row;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const ResidueScheme<Word>& way = this->scheme;
    const int groups = 1 << (way.log_size - 3);
    auto item = static_cast<int>(index);
    const int group = pop_digit(item, groups);
    const Schedule needed = this->schedule(item);
    ThreadSums sums(way, needed);
    for (int i = 0; i < needed.pieces_of_a; ++i) {
      Residue x[radix];
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k)
        x[k] = products[((item * way.primes + i) << way.log_size) + group + k * groups];
      sums.add(i, i, x);
    }
    sums.write({results, item, row, group, groups});
  }
};

/// The workspace of as many items as are taken at once.
template <class Word>
class Chunk {
 public:
  /// Two norms; and for each prime, the terms' spectra, b's, the product, and the passes' buffers.
  static Index item_bytes(const ProductSetup& setup) {
    return part_alignment + (setup.terms + 4) * setup.basis->size * setup.length() * 4;
  }

  explicit Chunk(const ProductCall& call)
      : call_(call),
        scheme_(scheme_of<ResidueScheme<Word>>(call.setup, call.tables)),
        capacity_(call.setup.workspace_bytes / item_bytes(call.setup)),
        part_(capacity_ * scheme_.primes << scheme_.log_size),
        norms_(reinterpret_cast<double*>(call.workspace)),
        buffers_(reinterpret_cast<Residue*>(call.workspace + capacity_ * part_alignment)) {}

  void multiply(Strided<const Word, 3> a, Strided<const Word, 3> b, Strided<Word, 3> c) const {
    for (Index first = 0; first < c.extent[0]; first += capacity_) {
      const Residues<Word> items{scheme_, measure(part_of(a, first), 0),
                                 measure(part_of(b, first), capacity_), 1};
      transform(items, part_of(b, first), 0, spectra(-1));
      transform(items, part_of(a, first), 0, spectra(0));
      finish(items, terms(spectra(-1), 1), part_of(c, first), 0);
    }
  }

  /// The entries are (row, column, prime, point).
  void prepare(Strided<const Word, 3> matrix, PreparedMatrix<std::byte> prepared) const {
    measure_rows(call_.exec, scheme_, matrix, prepared.rows, prepared.norm());
    for (Index first = 0; first < prepared.rows; first += capacity_) {
      for (int column = 0; column < prepared.columns; ++column) {
        Strided<Residue, 3> entries = spectra(0);
        entries.data =
            prepared.entries<Residue>() + (first * prepared.columns + column) * item_size();
        entries.stride[0] *= prepared.columns;
        transform({scheme_}, part_of(matrix, first), column, entries);
      }
    }
  }

  void apply(PreparedMatrix<const std::byte> prepared, Strided<const Word, 3> x,
             Strided<Word, 3> y) const {
    for (Index first = 0; first < y.extent[0]; first += capacity_) {
      const Residues<Word> items{scheme_, measure(part_of(x, first), 0), prepared.norm(), 0};
      for (int column = 0; column < prepared.columns; ++column)
        transform(items, part_of(x, first), column, spectra(column));
      for (int row = 0; row < prepared.rows; ++row) {
        const Residue* const entries =
            prepared.entries<Residue>() + Index{row} * prepared.columns * item_size();
        finish(items, {entries, {prepared.columns}, {item_size(), 0, call_.setup.length(), 1}},
               part_of(y, first), row);
      }
    }
  }

 private:
  [[nodiscard]] Index item_size() const { return Index{scheme_.primes} << scheme_.log_size; }

  template <class T>
  [[nodiscard]] Strided<T, 3> part_of(Strided<T, 3> rows, Index first) const {
    rows.data += first * rows.stride[0];
    rows.extent[0] = smaller(rows.extent[0] - first, capacity_);
    return rows;
  }

  /// Those of b come before the first term's.
  [[nodiscard]] Strided<Residue, 3> spectra(int term) const {
    return {buffers_ + (4 + term) * part_, {}, {item_size(), call_.setup.length(), 1}};
  }

  [[nodiscard]] Strided<const Residue, 4> terms(Strided<Residue, 3> first, Index count) const {
    return {first.data, {count}, {part_, first.stride[0], first.stride[1], 1}};
  }

  [[nodiscard]] const double* measure(Strided<const Word, 3> rows, Index offset) const {
    if (scheme_.primes == 1) return nullptr;
    measure_rows(call_.exec, scheme_, rows, 1, norms_ + offset);
    return norms_ + offset;
  }

  void transform(const Residues<Word>& items, Strided<const Word, 3> rows, int term,
                 Strided<Residue, 3> to) const {
    transform_in_passes<Direction::forward>(call_.exec, ToSpectra<Word>{items, rows, term, to},
                                            scheme_.log_size, rows.extent[0] * scheme_.primes,
                                            buffers_);
  }

  void finish(const Residues<Word>& items, Strided<const Residue, 4> b, Strided<Word, 3> results,
              int row) const {
    Residue* const products = buffers_ + 2 * part_;
    const ToProducts<Word> job{items, terms(spectra(0), b.extent[0]), b, products};
    transform_in_passes<Direction::inverse>(call_.exec, job, scheme_.log_size,
                                            results.extent[0] * scheme_.primes, buffers_);
    for_each_device_index(call_.exec, "karyon::polynomial::recombine",
                          results.extent[0] * call_.setup.length() / radix,
                          Recombine<Word>{items, products, results, row});
  }

  const ProductCall& call_;
  ResidueScheme<Word> scheme_;
  Index capacity_;
  Index part_;  // the residues of one polynomial of every item
  double* norms_;
  Residue* buffers_;
};

template <class Word>
class ByPasses final : public Multiplication<Word> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& setup,
                                      Demand demand) const override {
    const Index item_bytes = Chunk<Word>::item_bytes(setup);
    return item_bytes * std::clamp<Index>(cached_bytes / item_bytes, 1, demand.batch);
  }
  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    Chunk<Word>(call).multiply(a, b, c);
  }
  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    Chunk<Word>(call).prepare(matrix, prepared);
  }
  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    Chunk<Word>(call).apply(prepared, x, y);
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_passes() {
  static const ByPasses<Word> algorithm;
  return algorithm;
}

template const Multiplication<std::uint32_t>& by_passes();
template const Multiplication<std::uint64_t>& by_passes();

}  // namespace karyon::detail::polynomial_kernels
