#include "polynomial/roots.hpp"

#include "polynomial/goldilocks_ring.hpp"
#include "polynomial/residue_basis.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// The node whose root a slot holds. Slot 0 is not used, and repeats the top node.
struct Node {
  int level = 0;
  int index;
  int log_size;

  KOKKOS_FUNCTION Node(TableShape shape, Index slot) : log_size(shape.log_size) {
    const int log_block = log_size - shape.top_levels;
    const auto block = static_cast<int>(slot >> log_block);
    const auto in_block = static_cast<int>(slot) - (block << log_block);
    const int place = in_block > 0 ? in_block : block;
    while (place >> level > 1) ++level;
    index = place & ((1 << level) - 1);
    if (in_block == 0) return;
    index = block + (index << shape.top_levels);
    level += shape.top_levels;
  }

  [[nodiscard]] KOKKOS_FUNCTION int power_of_psi() const {
    return (2 * index + 1) << (log_size - 1 - level);
  }
};

/// exp(-i pi t) for t in [0, 1]. Only the first octant is evaluated, where the angle's own rounding
/// costs least.
KOKKOS_FUNCTION ComplexPoint<double> turn_clockwise(double t) {
  const bool obtuse = t > 0.5;
  const double acute = obtuse ? 1 - t : t;
  const bool steep = acute > 0.25;
  const double angle = Kokkos::numbers::pi * (steep ? 0.5 - acute : acute);
  const double cosine = steep ? Kokkos::sin(angle) : Kokkos::cos(angle);
  const double sine = steep ? Kokkos::cos(angle) : Kokkos::sin(angle);
  return {obtuse ? -cosine : cosine, -sine};
}

/// Powers are taken times the word's range, the form that reduce_product() keeps.
template <class Word>
KOKKOS_FUNCTION Multiplier<Word> prime_root(Prime<Word> prime, Word scaled_psi, int exponent) {
  Word power = scaled_psi;
  for (--exponent; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = prime.reduce_product(power, scaled_psi);
    scaled_psi = prime.reduce_product(scaled_psi, scaled_psi);
  }
  power = halve_range(power, prime.p);
  return {halve_range(prime.reduce_product(power, Word{1}), prime.p), prime.quotient_of(power)};
}

struct FillComplexRoots {
  ComplexPoint<double>* table;
  TableShape shape;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const Node node(shape, slot);
    table[slot] = turn_clockwise((node.index + 0.25) / (1 << node.level));
  }
};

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

constexpr const char* fill_label = "karyon::polynomial::fill_roots";

}  // namespace

void fill_complex_roots(Executor exec, TableShape shape, ComplexPoint<double>* table) {
  for_each_index(exec, fill_label, Index{1} << shape.log_size, FillComplexRoots{table, shape});
}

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
