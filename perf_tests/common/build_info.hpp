#pragma once

#include <string>
#include <utility>
#include <vector>

namespace karyon::check {

using BuildInfo = std::vector<std::pair<std::string, std::string>>;

/// Version, commit, Kokkos, execution space, device and vector width, as names and values.
BuildInfo build_info();

}  // namespace karyon::check
