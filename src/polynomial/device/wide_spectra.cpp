#include "polynomial/device/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

KARYON_ONE_FUNCTION(transform_on_device, DoubleDomain)
KARYON_ONE_FUNCTION(transform_on_device, WideDomain)
KARYON_ONE_FUNCTION(transform_on_device, GoldilocksDomain)

}  // namespace karyon::detail::polynomial_kernels
