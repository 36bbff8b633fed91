#include "polynomial/device/products.hpp"

namespace karyon::detail::polynomial_kernels {

const Multiplication<std::uint64_t>& by_teams_in_own_prime(std::uint64_t prime) {
  if (prime == Goldilocks::modulus) return instance_of<ByTeams<OwnPrimeScheme<GoldilocksDomain>>>();
  return instance_of<ByTeams<OwnPrimeScheme<PrimeDomain>>>();
}

}  // namespace karyon::detail::polynomial_kernels
