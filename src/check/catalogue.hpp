// What the lists of workloads are written with.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <sstream>

#include "check/workload.hpp"

namespace karyon::check {

struct Catalogue {
  int factor;
  std::vector<WorkloadEntry> entries;

  /// A size that fills a large GPU, scaled down for a host with few threads but still past its
  /// caches; and that times the factor.
  [[nodiscard]] Index filling(Index on_gpu) const {
    const Index threads = Kokkos::DefaultExecutionSpace().concurrency();
    return on_gpu / 4 * std::clamp<Index>(threads / 8, 1, 4) * factor;
  }
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class Kind, class... Arguments>
auto maker(Arguments... arguments) {
  return [=] { return std::make_unique<Kind>(arguments...); };
}

void add_histograms(Catalogue& list);
void add_cholesky(Catalogue& list);
void add_volterra(Catalogue& list);
void add_conv2d(Catalogue& list);
void add_polynomials(Catalogue& list);

}  // namespace karyon::check
