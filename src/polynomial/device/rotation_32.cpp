#include "polynomial/device/rotation.hpp"

namespace karyon::detail::polynomial_kernels {

template const Rotator<std::uint32_t>& rotator_by_teams<std::uint32_t>();

}  // namespace karyon::detail::polynomial_kernels
