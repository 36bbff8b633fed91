// The list of workloads, with their sizes.
#include "check/catalogue.hpp"

#include "check/workloads/polynomial.hpp"

namespace karyon::check {
namespace {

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
  add_conv2d(list);
  add_products(list);
  return list;
}

}  // namespace karyon::check
