// The general product: the schoolbook sum, for any length and strides on any back end.
#include "polynomial/algorithms.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Word>
struct Schoolbook {
  Product<Word> product;
  int log_length;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const TargetRing& ring = product.ring;
    const int length = product.length();
    const Index row = index >> log_length;
    const int k = static_cast<int>(index & (length - 1));
    Word sum = 0;
    for (int i = 0; i < length; ++i) {
      const std::uint64_t factor = ring.factor(product.b(row, (k - i) & (length - 1)));
      sum = ring.multiply_add(sum, product.a(row, i), i <= k ? factor : ring.negate(factor));
    }
    product.c(row, k) = sum;
  }
};

}  // namespace

template <class Word>
void multiply_by_schoolbook(Executor exec, const Product<Word>& product) {
  for_each_index(exec, "karyon::polynomial::schoolbook", product.c.size(),
                 Schoolbook<Word>{product, product.log_length()});
}

template void multiply_by_schoolbook(Executor, const Product<std::uint32_t>&);
template void multiply_by_schoolbook(Executor, const Product<std::uint64_t>&);

}  // namespace karyon::detail::polynomial_kernels
