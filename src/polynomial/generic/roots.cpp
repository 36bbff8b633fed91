#include "polynomial/roots.hpp"

#include "backend/spaces.hpp"
#include "polynomial/goldilocks_ring.hpp"
#include "polynomial/residue_basis.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

struct FillGoldilocksRoots {
  std::uint64_t* table;
  TableShape shape;
  Goldilocks psi;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    table[slot] = GoldilocksRing::factor(psi.power(Node(shape, slot).power_of_psi()));
  }
};

struct FillPrimeRoots {
  Multiplier<std::uint64_t>* table;
  TableShape shape;
  Prime<std::uint64_t> prime;
  std::uint64_t scaled_psi;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    table[slot] = prime_root(prime, scaled_psi, Node(shape, slot).power_of_psi());
  }
};

struct FillBasisRoots {
  Multiplier<std::uint32_t>* tables;
  TableShape shape;
  ResidueBasis basis;
  ResidueBasis* copy;

  KOKKOS_FUNCTION void operator()(Index index) const {
    if (index == 0) *copy = basis;
    const BasisPrime& entry = basis.prime[index >> shape.log_size];
    const Node node(shape, index & ((1 << shape.log_size) - 1));
    tables[index] = prime_root(entry.prime, entry.scaled_psi, node.power_of_psi());
  }
};

}  // namespace

void fill_ntt_roots(Executor exec, TableShape shape, Modulus modulus, std::byte* table) {
  using Word = std::uint64_t;
  if (modulus.value == Goldilocks::modulus) {
    return for_each_index(
        exec, fill_label, Index{1} << shape.log_size,
        FillGoldilocksRoots{reinterpret_cast<Word*>(table), shape, Goldilocks(modulus.root)});
  }
  const auto prime = Prime<Word>::of(modulus.value);
  for_each_index(exec, fill_label, Index{1} << shape.log_size,
                 FillPrimeRoots{reinterpret_cast<Multiplier<Word>*>(table), shape, prime,
                                prime.times_range(modulus.root)});
}

void fill_basis_roots(Executor exec, TableShape shape, const ResidueBasis& basis,
                      ResidueBasis* copy, Multiplier<std::uint32_t>* tables) {
  for_each_index(exec, fill_label, Index{basis.size} << shape.log_size,
                 FillBasisRoots{tables, shape, basis, copy});
}

}  // namespace karyon::detail::polynomial_kernels
