#include "polynomial/device/products.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word>
const Multiplication<Word>& by_teams_in_limbs() {
  return instance_of<ByTeams<LimbScheme<Word>>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, by_teams_in_limbs)

}  // namespace karyon::detail::polynomial_kernels
