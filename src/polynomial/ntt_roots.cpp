// The NTT's tables of roots.
#include "polynomial/residue_basis.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

struct FillNttRoots {
  ResidueBasis basis;
  ResidueBasis* basis_copy;
  Multiplier* roots;
  int log_size;

  KOKKOS_FUNCTION void operator()(Index index) const {
    if (index == 0) *basis_copy = basis;
    const int which = static_cast<int>(index >> log_size);
    const int node = static_cast<int>(index) - (which << log_size);
    const BasisPrime& entry = basis.prime[which];
    const SmallPrime prime = entry.prime;

    // Powers are taken times 2^32, the form that reduce_product() keeps.
    const NodePlace place(node);
    std::uint32_t power = entry.radix.value;
    std::uint32_t square = entry.root;
    for (int exponent = (2 * place.reversed + 1) << (log_size - 1 - place.level); exponent != 0;
         exponent /= 2) {
      if (exponent % 2 != 0) power = prime.reduce_product(power, square);
      square = prime.reduce_product(square, square);
    }
    power = SmallPrime::halve_range(power, prime.p);
    // 2^32 root = quotient p + power, so the quotient follows modulo 2^32 with no division.
    const Multiplier root{SmallPrime::halve_range(prime.reduce_product(power, 1U), prime.p),
                          (0 - power) * prime.inverse};
    Multiplier* const table = roots + (2 * which << log_size);
    table[root_slot(node, log_size)] = root;
    // It is also minus the inverse root of the node at the other end of the level.
    table[(1 << log_size) + root_slot(node ^ ((1 << place.level) - 1), log_size)] = root;
  }
};

}  // namespace

NttSetup::NttSetup(Executor exec, const TargetRing& ring, int word_bits, int log_length)
    : basis_(ring, word_bits, log_length),
      log_length_(log_length),
      basis_copy_(exec, "karyon::polynomial::residue_basis", 1),
      roots_(exec, "karyon::polynomial::ntt_roots", Index{2} * basis_.size << log_length) {
  for_each_index(exec, "karyon::polynomial::fill_ntt_roots", Index{basis_.size} << log_length,
                 FillNttRoots{basis_, basis_copy_.data(), roots_.data(), log_length});
}

}  // namespace karyon::detail::polynomial_kernels
