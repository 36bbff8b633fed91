// The list of workloads, with their sizes.
#include "check/catalogue.hpp"

#include "check/workloads/conv2d.hpp"
#include "check/workloads/polynomial.hpp"

namespace karyon::check {
namespace {

template <class T>
void add_convolutions(Catalogue& list, const char* scalar) {
  const auto add = [&](Size size, Index images, int channels, int side, int filters) {
    list.push_back(
        {"conv2d", text(images, "x", channels, "x", side, "x", side, ",k=", filters, ",", scalar),
         size,
         maker<Conv2dWorkload<T>>(Conv2dShape{static_cast<int>(images), channels, side, filters})});
  };
  add(Size::founding, 1, 1, 18, 1);
  add(Size::founding, 1, 1, 130, 1);
  add(Size::founding, 3, 16, 130, 4);
  add(Size::full, filling(1 << 17), 1, 18, 1);
  add(Size::full, filling(1 << 12), 1, 130, 1);
  add(Size::full, filling(256), 16, 130, 4);
  add(Size::neighbour, filling(256) - 1, 15, 133, 3);
}

void add_products(Catalogue& list) {
  for (const auto method : {ProductMethod::fft, ProductMethod::ntt}) {
    const auto add = [&](Size size, Index batch) {
      list.push_back(
          {"polynomial",
           text("N=1024,", method == ProductMethod::fft ? "fft" : "ntt", ",batch=", batch), size,
           maker<PolynomialWorkload>(batch, method)});
    };
    add(Size::founding, 64);
    add(Size::full, filling(1 << 14));
    add(Size::neighbour, filling(1 << 14) - 101);
  }
}

}  // namespace

std::vector<WorkloadEntry> all_workloads() {
  Catalogue list;
  add_histograms(list);
  add_cholesky(list);
  add_volterra(list);
  add_convolutions<float>(list, "float");
  add_convolutions<double>(list, "double");
  add_products(list);
  return list;
}

}  // namespace karyon::check
