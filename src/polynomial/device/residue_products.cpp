#include "polynomial/device/products.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word>
const Multiplication<Word>& by_teams_in_residues() {
  return instance_of<ByTeams<ResidueScheme<Word>>>();
}

KARYON_INSTANTIATE(KARYON_WORDS, by_teams_in_residues)

}  // namespace karyon::detail::polynomial_kernels
