// The GPU product by NTT: one team takes a product through each prime that its operands need.
#include "polynomial/device_transform.hpp"
#include "polynomial/residue_basis.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Word, int LogSize>
struct MultiplyByNtt {
  using Transform = TeamTransform<std::uint32_t, LogSize>;
  static constexpr int team_size = Transform::team_size;

  Product<Word> product;
  NttTables tables;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Transform transform(team);
    const ThreadRow<const Word> a(product.a, team, team_size);
    const ThreadRow<const Word> b(product.b, team, team_size);
    const auto [a_norm, b_norm] = transform.template norms<radix>(product.ring, a, b);
    const int primes = tables.basis->primes_for(a_norm, b_norm);
    const PrimeSet& set = tables.basis->set[primes - 1];

    Recombination<Word> sums[radix];
    KARYON_NO_UNROLL
    for (int i = 0; i < primes; ++i) {
      const BasisPrime entry = tables.basis->prime[i];
      const ResidueRing<std::uint32_t> ring{tables.roots + (2 * i << LogSize), LogSize,
                                            entry.prime};
      std::uint32_t spectrum[radix];
      std::uint32_t x[radix];
      b.template for_each<radix>([&](int k, Word word) { spectrum[k] = entry.residue(word); });
      transform.template apply<Direction::forward>(ring, spectrum);
      a.template for_each<radix>([&](int k, Word word) { x[k] = entry.residue(word); });
      team.team_barrier();
      transform.multiply(ring, x, spectrum);
      const BasisTerm term = set.term[i];
      KARYON_UNROLL
      for (int k = 0; k < radix; ++k)
        sums[k].add(product.ring, term, entry.prime.scale(x[k], term.to_digit));
    }
    const ThreadRow<Word> c(product.c, team, team_size);
    c.template for_each<radix>(
        [&](int k, Word& word) { word = sums[k].result(product.ring, set); });
  }
};

}  // namespace

template <class Word>
void multiply_by_ntt_on_device(Executor exec, const Product<Word>& product) {
  const NttSetup setup(exec, product.ring, 8 * sizeof(Word), product.log_length());
  with_log_length(product, [&](auto log_length) {
    using Kernel = MultiplyByNtt<Word, log_length>;
    for_each_team<Kernel::team_size, 640 / Kernel::team_size>(  // about 100 registers a thread
        exec, "karyon::polynomial::multiply_by_ntt",
        {product.batch(), Kernel::team_size, Kernel::Transform::scratch_bytes},
        Kernel{product, setup.tables()});
  });
}

template void multiply_by_ntt_on_device(Executor, const Product<std::uint32_t>&);
template void multiply_by_ntt_on_device(Executor, const Product<std::uint64_t>&);

}  // namespace karyon::detail::polynomial_kernels
