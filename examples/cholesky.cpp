// Inverts a (batch, n, n) array of symmetric positive-definite matrices in place.
#include <karyon/cholesky.hpp>

#include "support/example.hpp"

namespace {

void invert(const example::Arguments& arguments) {
  // The matrix min(i, j), counted from 1, has a tridiagonal inverse.
  const auto entry = [](int index) { return 1 + std::min(index / 3 % 3, index % 3); };
  const npy::Array input =
      arguments.empty() ? example::made_up<double>({1000, 3, 3}, entry) : npy::read(arguments[0]);
  example::with_type_of<float, double>(input, [&]<class T>(T) {
    const auto matrices = npy::to_view<T, 3>(input);
    const Kokkos::View<int*> info("info", matrices.extent(0));
    karyon::cholesky_invert(Kokkos::DefaultExecutionSpace(), matrices, matrices, info);

    const auto pivots = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), info);
    for (std::size_t b = 0; b < pivots.size(); ++b) {
      if (pivots(b) == 0) continue;
      std::cerr << "matrix " << b << " is not positive definite at pivot " << pivots(b)
                << "; its inverse is NaN\n";
    }
    example::deliver("inverse", matrices, arguments, 1);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[MATRICES.npy [INVERSES.npy]]", 1, 2, invert);
}
