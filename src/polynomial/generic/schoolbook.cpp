// The schoolbook sum, for short products with any strides on any back end.
#include "core/copy.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// A thread takes each item.
template <class Word, int Length>
struct SumProducts {
  Strided<const Word, 4> matrix;  // (item, row, column, coefficient)
  Strided<const Word, 3> x;
  Strided<Word, 3> y;
  TargetRing ring;
  Word mask;

  KOKKOS_FUNCTION void operator()(Index item) const {
    ring.modulus() == 0 ? sum_in<Word>(TargetRing(), item) : sum_in<std::uint64_t>(ring, item);
  }

  template <class Factor>
  KOKKOS_FORCEINLINE_FUNCTION void sum_in(const TargetRing own, Index item) const {
    for (Index row = 0; row < y.extent[1]; ++row) {
      Word sums[Length] = {};
      for (Index column = 0; column < x.extent[1]; ++column) {
        Factor factors[2 * Length];  // of the powers of X from -Length on
        for (int k = 0; k < Length; ++k) {
          factors[Length + k] = static_cast<Factor>(own.factor(matrix(item, row, column, k)));
          factors[k] = static_cast<Factor>(own.negate(factors[Length + k]));
        }
        KARYON_UNROLL_WHOLE
        for (int i = 0; i < Length; ++i) {
          const Word word = x(item, column, i);
          KARYON_UNROLL_WHOLE
          for (int k = 0; k < Length; ++k)
            sums[k] = own.multiply_add(sums[k], word, factors[Length + k - i]);
        }
      }
      for (int k = 0; k < Length; ++k) y(item, row, k) = sums[k] & mask;
    }
  }
};

template <class Word>
class Schoolbook final : public Multiplication<Word> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& /*setup*/,
                                      WorkspaceNeed /*need*/) const override {
    return 0;
  }

  [[nodiscard]] Index prepared_bytes(const ProductSetup& setup) const override {
    return setup.length() * Index{sizeof(Word)};
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    sum(call, {b.data, {b.extent[0], 1, 1, b.extent[2]}, {b.stride[0], 0, 0, b.stride[2]}}, a, c);
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    copy_elements(call.exec, "karyon::polynomial::copy_operand", matrix,
                  contiguous_like(prepared.entries<Word>(), matrix));
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    const Index length = call.setup.length();
    sum(call,
        {prepared.entries<Word>(),
         {1, prepared.rows, prepared.columns, length},
         {0, prepared.columns * length, length, 1}},
        x, y);
  }

  static void sum(const ProductCall& call, Strided<const Word, 4> matrix, Input x, Output y) {
    with_constant<0, min_transform_log_length - 1>(call.setup.log_length, [&](auto log_length) {
      for_each_index(call.exec, "karyon::polynomial::schoolbook", y.extent[0],
                     SumProducts<Word, 1 << log_length>{matrix, x, y, call.setup.target,
                                                        static_cast<Word>(call.setup.mask())});
    });
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_schoolbook() {
  return instance_of<Schoolbook<Word>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, by_schoolbook)

}  // namespace karyon::detail::polynomial_kernels
