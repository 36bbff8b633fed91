// Whether this form of the library holds the GPU kernels. The tests build a second form, with those
// on simulated teams, so only files that are compiled once for each form include this.
#pragma once

#include "support/execution.hpp"

namespace karyon::detail {

#if defined(KARYON_HAS_DEVICE) || defined(KARYON_SIMULATED_DEVICE)
inline constexpr bool has_device = true;
#else
inline constexpr bool has_device = false;
#endif

}  // namespace karyon::detail
