// Richardson-Lucy deconvolution. Each step blurs the estimate, divides the image by that, and takes
// the ratio back through the adjoint of the blur.
#include <karyon/conv2d.hpp>

#include "support/example.hpp"

namespace {

using Image = npy::View<double, 2>;

constexpr int steps = 50;
constexpr karyon::Conv2dOptions blur{.boundary = karyon::Boundary::symmetric,
                                     .same = karyon::SamePadding::odd_last,
                                     .flip = true,
                                     .method = karyon::Conv2dMethod::fastest};

Image like(const Image& image, const std::string& name) {
  return Image(name, image.extent(0), image.extent(1));
}

/// Light is never negative, and neither is a PSF.
Image read_light(const npy::Array& array) {
  Image image;
  example::with_type_of<std::uint8_t, std::uint16_t, float, double>(array, [&]<class T>(T) {
    const auto given = npy::to_view<T, 2, Kokkos::HostSpace>(array);
    const npy::View<double, 2, Kokkos::HostSpace> light("light", given.layout());
    const double* const end = std::copy_n(given.data(), given.size(), light.data());
    const auto is_light = [](double cell) { return cell >= 0 && std::isfinite(cell); };
    if (!std::all_of<const double*>(light.data(), end, is_light)) {
      throw std::runtime_error(array.source +
                               ": has a negative or non-finite cell; clip such cells to 0");
    }
    image = Kokkos::create_mirror_view_and_copy(Image::memory_space(), light);
  });
  return image;
}

Image deconvolved(const Image& image, const Image& psf) {
  const Kokkos::DefaultExecutionSpace exec;
  const Image estimate = like(image, "estimate");
  const Image ratio = like(image, "ratio");
  const Image gain = like(image, "gain");
  // What the image sees of each cell. Near an edge, that is not the sum of the PSF.
  const Image seen = like(image, "seen");
  Kokkos::deep_copy(exec, estimate, 1);
  karyon::conv2d_adjoint(exec, estimate, psf, seen, blur);

  karyon::Conv2dPlan<double> plan(exec, psf, blur);
  const Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>> cells(exec, 0, image.size());
  for (int step = 0; step < steps; ++step) {
    plan.apply(exec, estimate, ratio);
    Kokkos::parallel_for(
        "ratio", cells, KOKKOS_LAMBDA(std::size_t i) {
          double& cell = ratio.data()[i];
          cell = cell > 0 ? image.data()[i] / cell : 0;
        });
    karyon::conv2d_adjoint(exec, ratio, psf, gain, blur);
    Kokkos::parallel_for(
        "estimate", cells, KOKKOS_LAMBDA(std::size_t i) {
          const double factor = seen.data()[i] > 0 ? gain.data()[i] / seen.data()[i] : 0;
          estimate.data()[i] *= Kokkos::max(factor, 0.0);
        });
  }
  return estimate;
}

double bell(int down, int across) { return std::exp(-(down * down + across * across) / 8.0); }

/// Two stars, so near that their light makes one peak.
double double_star(int i) {
  return 100 * (bell(i / 24 - 12, i % 24 - 10) + bell(i / 24 - 12, i % 24 - 14));
}

void deconvolve(const example::Arguments& arguments) {
  const auto spot = [](int i) { return bell(i / 17 - 8, i % 17 - 8); };
  const Image image = read_light(arguments.empty() ? example::made_up<double>({24, 24}, double_star)
                                                   : npy::read(arguments[0]));
  const Image psf = read_light(arguments.empty() ? example::made_up<double>({17, 17}, spot)
                                                 : npy::read(arguments[1]));
  const Image estimate = deconvolved(image, psf);
  if (!arguments.empty()) return example::deliver("estimate", estimate, arguments, 2);
  const auto through_the_stars = [](const Image& field) {
    return Kokkos::subview(field, 12, std::pair(8, 17));
  };
  example::deliver("image", through_the_stars(image), {}, 0);
  example::deliver("estimate", through_the_stars(estimate), {}, 0);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, "[IMAGE.npy PSF.npy [ESTIMATE.npy]]", 2, 3, deconvolve);
}
