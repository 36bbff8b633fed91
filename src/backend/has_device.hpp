// Whether this form of the library holds the GPU kernels. The tests build a second form, with those
// on simulated teams, so only plan.cpp, which is compiled once for each form, includes this.
#pragma once

namespace karyon::detail {

#ifdef KARYON_DEVICE_KERNELS
inline constexpr bool has_device = true;
#else
inline constexpr bool has_device = false;
#endif

}  // namespace karyon::detail
