// Multiplies two (batch, N) arrays of polynomials modulo X^N + 1, row by row.
#include <karyon/polynomial.hpp>

#include "support/example.hpp"

namespace {

void multiply(const example::Arguments& arguments) {
  const auto counting_from = [](int first) {
    return example::made_up<std::int32_t>({1, 4}, [=](int i) { return first + i; });
  };
  const auto left = arguments.empty() ? counting_from(1) : npy::read(arguments[0]);
  const auto right = arguments.empty() ? counting_from(5) : npy::read(arguments[1]);
  example::with_type_of<std::int32_t, std::uint32_t, std::uint64_t>(left, [&]<class T>(T) {
    const auto a = npy::to_view<T, 2>(left);
    const auto b = npy::to_view<T, 2>(right);
    const npy::View<T, 2> c("c", a.extent(0), a.extent(1));
    karyon::negacyclic_multiply(Kokkos::DefaultExecutionSpace(), a, b, c);
    example::deliver("product", c, arguments, 2);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[A.npy B.npy [PRODUCT.npy]]", 2, 3, multiply);
}
