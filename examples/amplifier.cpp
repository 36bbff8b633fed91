// Runs a signal through the model of an amplifier, a Volterra series of orders 1 to 3, in blocks as
// they would come from a converter.
#include <karyon/volterra.hpp>

#include "support/example.hpp"

namespace {

constexpr std::size_t block_length = 4096;

/// The signal and the three kernels. The made-up amplifier echoes a little, and compresses.
std::vector<npy::Array> input(const example::Arguments& files) {
  if (!files.empty())
    return {npy::read(files[0]), npy::read(files[1]), npy::read(files[2]), npy::read(files[3])};
  return {example::made_up<double>({10000}, [](int t) { return t % 4 * 0.5; }),
          example::made_up<double>({2}, [](int i) { return i == 0 ? 10 : 1; }),
          example::made_up<double>({1, 1}, [](int) { return 0; }),
          example::made_up<double>({1, 1, 1}, [](int) { return -1; })};
}

void amplify(const example::Arguments& arguments) {
  const std::vector<npy::Array> arrays = input(arguments);
  const auto x = npy::to_view<double, 1>(arrays[0]);
  const auto k1 = npy::to_view<double, 1>(arrays[1]);
  const auto k2 = npy::to_view<double, 2>(arrays[2]);
  const auto k3 = npy::to_view<double, 3>(arrays[3]);
  const Kokkos::View<double*> y("y", x.size());

  const Kokkos::DefaultExecutionSpace exec;
  karyon::VolterraPlan<double> amplifier(exec, {.first = k1, .second = k2, .third = k3});
  for (std::size_t begin = 0; begin < x.size(); begin += block_length) {
    const std::pair block(begin, std::min(begin + block_length, x.size()));
    amplifier.stream(exec, Kokkos::subview(x, block), Kokkos::subview(y, block));
  }
  example::deliver("y", y, arguments, 4);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[X.npy K1.npy K2.npy K3.npy [Y.npy]]", 4, 5, amplify);
}
