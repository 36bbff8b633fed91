// Launching the GPU products that are too long for scratch, some items at a time.
#include <utility>

#include "polynomial/device_long_kernels.hpp"
#include "polynomial/device_norms.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// The workspace of as many items as are taken at once.
template <class Word>
class Chunk {
  using Input = Strided<const Word, 3>;
  using Output = Strided<Word, 3>;

 public:
  /// Two norms, and the residues of the terms and of one more polynomial: b, and then the product.
  static Index item_bytes(const ProductSetup& setup) {
    return part_alignment + (setup.terms + 1) * setup.basis->size * setup.length() * 4;
  }

  explicit Chunk(const ProductCall& call)
      : exec_(call.exec),
        scheme_(scheme_of<ResidueScheme<Word>>(call.setup, call.tables)),
        capacity_(call.setup.workspace_bytes / item_bytes(call.setup)),
        norms_(reinterpret_cast<double*>(call.workspace)),
        spare_(residues_at(
            reinterpret_cast<std::uint32_t*>(call.workspace + capacity_ * part_alignment), 1)),
        terms_(spare_.data + capacity_ * spare_.stride[0]) {}

  void multiply(Input a, Input b, Output c) const {
    for (Index first = 0; first < c.extent[0]; first += capacity_) {
      const LongItems<Word> items{scheme_, measure(part_of(a, first), 0),
                                  measure(part_of(b, first), capacity_), 1};
      transform(items, part_of(a, first), terms_);
      transform(items, part_of(b, first), spare_.data);
      finish(items, residues_at<const std::uint32_t>(spare_.data, 1), part_of(c, first), 0);
    }
  }

  /// The entries are (row, column, prime, point).
  void prepare(Input matrix, PreparedMatrix<std::byte> prepared) const {
    measure_rows(exec_, scheme_, matrix, prepared.rows, prepared.norm());
    transform({scheme_}, matrix, prepared.entries<std::uint32_t>());
  }

  void apply(PreparedMatrix<const std::byte> prepared, Input x, Output y) const {
    for (Index first = 0; first < y.extent[0]; first += capacity_) {
      const LongItems<Word> items{scheme_, measure(part_of(x, first), 0), prepared.norm(), 0};
      transform(items, part_of(x, first), terms_);
      auto entries = residues_at(prepared.entries<std::uint32_t>(), prepared.columns);
      const Index row_size = std::exchange(entries.stride[0], 0);
      for (int row = 0; row < prepared.rows; ++row, entries.data += row_size)
        finish(items, entries, part_of(y, first), row);
    }
  }

 private:
  template <class T>
  [[nodiscard]] Strided<T, 4> residues_at(T* data, Index terms) const {
    const Index length = Index{1} << scheme_.log_size;
    const Index term_size = scheme_.primes * length;
    return {data, {0, terms}, {terms * term_size, term_size, length, 1}};
  }

  template <class T>
  [[nodiscard]] Strided<T, 3> part_of(Strided<T, 3> rows, Index first) const {
    rows.data += first * rows.stride[0];
    rows.extent[0] = smaller(rows.extent[0] - first, capacity_);
    return rows;
  }

  [[nodiscard]] const double* measure(Input rows, Index offset) const {
    if (scheme_.primes == 1) return nullptr;
    measure_rows(exec_, scheme_, rows, 1, norms_ + offset);
    return norms_ + offset;
  }

  void transform(const LongItems<Word>& items, Input rows, std::uint32_t* to) const {
    const Residues residues = residues_at(to, rows.extent[1]);
    const Index polynomials = rows.extent[0] * rows.extent[1];
    for_each_device_index(exec_, "karyon::polynomial::split_into_blocks",
                          ResidueGroup::threads(scheme_.log_size, polynomials),
                          SplitIntoBlocks<Word>{items, rows, residues});
    ResidueBlock::launch(exec_, "karyon::polynomial::transform_blocks", scheme_.log_size,
                         polynomials * scheme_.primes, TransformBlocks<Word>{items, residues});
  }

  void finish(const LongItems<Word>& items, Strided<const std::uint32_t, 4> b, Output results,
              int row) const {
    const Index count = results.extent[0];
    ResidueBlock::launch(exec_, "karyon::polynomial::multiply_blocks", scheme_.log_size,
                         count * scheme_.primes,
                         MultiplyBlocks<Word>{items, residues_at(terms_, b.extent[1]), b, spare_});
    for_each_device_index(exec_, "karyon::polynomial::join_blocks",
                          ResidueGroup::threads(scheme_.log_size, count),
                          JoinBlocks<Word>{items, spare_, results, row});
  }

  Executor exec_;
  ResidueScheme<Word> scheme_;
  Index capacity_;
  double* norms_;
  Residues spare_;
  std::uint32_t* terms_;
};

template <class Word>
class ByBlocks final : public Multiplication<Word> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& setup,
                                      Demand demand) const override {
    const Index item_bytes = Chunk<Word>::item_bytes(setup);
    return item_bytes * std::clamp<Index>(max_workspace_bytes / item_bytes, 1, demand.batch);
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
const Multiplication<Word>& by_blocks() {
  static const ByBlocks<Word> algorithm;
  return algorithm;
}

template const Multiplication<std::uint32_t>& by_blocks();
template const Multiplication<std::uint64_t>& by_blocks();

}  // namespace karyon::detail::polynomial_kernels
