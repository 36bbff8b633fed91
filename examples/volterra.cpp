// Runs a signal through a Volterra kernel of order 1, 2 or 3.
#include <karyon/volterra.hpp>

#include "support/example.hpp"

namespace {

template <class T, int Order>
void filter(const npy::Array& signal, const npy::Array& coefficients,
            const example::Arguments& arguments) {
  const auto x = npy::to_view<T, 1>(signal);
  const auto kernel = npy::to_view<T, Order>(coefficients);
  const std::size_t memory =
      *std::max_element(coefficients.shape.begin(), coefficients.shape.end());
  const Kokkos::View<T*> y("y", karyon::volterra_length(x.size(), memory));
  karyon::volterra(Kokkos::DefaultExecutionSpace(), x, kernel, y);
  example::deliver("y", y, arguments, 2);
}

void filter_files(const example::Arguments& arguments) {
  const auto count = [](int i) { return i; };
  const auto x = arguments.empty() ? example::made_up<double>({5}, count) : npy::read(arguments[0]);
  const auto kernel =
      arguments.empty() ? example::made_up<double>({2, 2, 2}, count) : npy::read(arguments[1]);
  example::with_type_of<float, double>(x, [&]<class T>(T) {
    if (kernel.shape.size() == 1) return filter<T, 1>(x, kernel, arguments);
    if (kernel.shape.size() == 2) return filter<T, 2>(x, kernel, arguments);
    if (kernel.shape.size() == 3) return filter<T, 3>(x, kernel, arguments);
    throw std::runtime_error(kernel.source + ": has the shape " + npy::shape_text(kernel.shape) +
                             "; expected rank 1, 2 or 3");
  });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[X.npy KERNEL.npy [Y.npy]]", 2, 3, filter_files);
}
