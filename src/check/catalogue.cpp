// The list of workloads, with their sizes.
#include "check/catalogue.hpp"

namespace karyon::check {

std::vector<WorkloadEntry> all_workloads(int factor) {
  Catalogue list{factor, {}};
  add_histograms(list);
  add_cholesky(list);
  add_volterra(list);
  add_conv2d(list);
  add_polynomials(list);
  return list.entries;
}

}  // namespace karyon::check
