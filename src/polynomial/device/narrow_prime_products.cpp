#include "polynomial/device/long_products.hpp"
#include "polynomial/device/products.hpp"

namespace karyon::detail::polynomial_kernels {

template const Multiplication<std::uint32_t>&
by_teams<OwnPrimeScheme<NarrowDomain, std::uint32_t>>();
template const Multiplication<std::uint32_t>&
by_blocks<OwnPrimeScheme<NarrowDomain, std::uint32_t>>();
template const Multiplication<std::uint64_t>&
by_teams<OwnPrimeScheme<NarrowDomain, std::uint64_t>>();
template const Multiplication<std::uint64_t>&
by_blocks<OwnPrimeScheme<NarrowDomain, std::uint64_t>>();

}  // namespace karyon::detail::polynomial_kernels
