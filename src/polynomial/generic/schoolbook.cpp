// The general product: the schoolbook sum, for any length and strides on any back end.
#include "core/copy.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Word>
struct SumProducts {
  Strided<const Word, 4> matrix;  // (item, row, column, coefficient)
  Strided<const Word, 3> x;
  Strided<Word, 3> y;
  TargetRing ring;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index length = y.extent[2];
    const Index k = pop_digit(item, length);
    const Index row = pop_digit(item, y.extent[1]);
    Word sum = 0;
    for (Index column = 0; column < x.extent[1]; ++column) {
      for (Index i = 0; i < length; ++i) {
        const std::uint64_t factor = ring.factor(matrix(item, row, column, (k - i) & (length - 1)));
        sum = ring.multiply_add(sum, x(item, column, i), i <= k ? factor : ring.negate(factor));
      }
    }
    y(item, row, k) = sum;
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
    for_each_index(call.exec, "karyon::polynomial::schoolbook", y.size(),
                   SumProducts<Word>{matrix, x, y, call.setup.target});
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_schoolbook() {
  return instance_of<Schoolbook<Word>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, by_schoolbook)

}  // namespace karyon::detail::polynomial_kernels
