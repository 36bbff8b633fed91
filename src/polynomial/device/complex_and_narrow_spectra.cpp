#include "polynomial/device/spectra.hpp"

namespace karyon::detail::polynomial_kernels {

KARYON_ONE_FUNCTION(transform_on_device, ComplexDomain)
KARYON_ONE_FUNCTION(transform_on_device, NarrowDomain)

}  // namespace karyon::detail::polynomial_kernels
