// Cross-correlates (n, c, h, w) images with (k, c, r, s) filters, with no padding.
#include <karyon/conv2d.hpp>

#include "support/example.hpp"

namespace {

void correlate(const example::Arguments& arguments) {
  const auto paraboloid = [](int i) { return (i / 18) * (i / 18) + (i % 18) * (i % 18); };
  const auto laplacian = [](int i) { return i == 4 ? -4 : i % 2; };
  const auto images = arguments.empty() ? example::made_up<float>({1, 1, 18, 18}, paraboloid)
                                        : npy::read(arguments[0]);
  const auto weights = arguments.empty() ? example::made_up<float>({1, 1, 3, 3}, laplacian)
                                         : npy::read(arguments[1]);
  example::with_type_of<float, double>(images, [&]<class T>(T) {
    const auto input = npy::to_view<T, 4>(images);
    const auto filter = npy::to_view<T, 4>(weights);
    if (filter.extent(2) > input.extent(2) || filter.extent(3) > input.extent(3)) {
      throw std::runtime_error("the filters " + npy::shape_text(weights.shape) +
                               " are larger than the images " + npy::shape_text(images.shape));
    }
    const npy::View<T, 4> output("output", input.extent(0), filter.extent(0),
                                 input.extent(2) - filter.extent(2) + 1,
                                 input.extent(3) - filter.extent(3) + 1);
    karyon::conv2d(Kokkos::DefaultExecutionSpace(), input, filter, output);
    example::deliver("output", output, arguments, 2);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[INPUT.npy FILTER.npy [OUTPUT.npy]]", 2, 3, correlate);
}
