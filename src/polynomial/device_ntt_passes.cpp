// The GPU product of polynomials too long for scratch: each step of the NTT is a kernel of its own.
#include "polynomial/algorithms.hpp"
#include "polynomial/residue_basis.hpp"
#include "support/spaces.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// The residues of a few products, as (operand, row, prime, coefficient).
struct Residues {
  NttTables tables;
  std::uint32_t* data;
  int primes;
  int operand_size;

  [[nodiscard]] KOKKOS_FUNCTION int length() const { return 1 << tables.log_size; }
  [[nodiscard]] KOKKOS_FUNCTION ResidueRing<std::uint32_t> ring(int polynomial) const {
    return tables.ring<std::uint32_t>(polynomial % primes);
  }
};

template <class Word>
struct LoadResidues {
  Residues residues;
  Product<Word> product;
  Index first_row;

  KOKKOS_FUNCTION void operator()(Index index) const {
    int rest = static_cast<int>(index);
    const int k = pop_digit(rest, residues.length());
    const BasisPrime& entry = residues.tables.basis->prime[pop_digit(rest, residues.primes)];
    residues.data[index] = entry.residue(product.a(first_row + rest, k));
    residues.data[residues.operand_size + index] = entry.residue(product.b(first_row + rest, k));
  }
};

template <Direction Way>
struct ApplyPass {
  Residues residues;
  Pass pass;

  KOKKOS_FUNCTION void operator()(Index index) const {
    int polynomial = static_cast<int>(index);
    const int group = pop_digit(polynomial, residues.length() / radix);
    transform_group_in_memory<Way>(residues.ring(polynomial), pass, group,
                                   residues.data + (polynomial << residues.tables.log_size));
  }
};

struct MultiplySpectra {
  Residues residues;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto ring = residues.ring(static_cast<int>(index >> residues.tables.log_size));
    residues.data[index] =
        ring.multiply(residues.data[index], residues.data[residues.operand_size + index]);
  }
};

template <class Word>
struct Recombine {
  Residues residues;
  Product<Word> product;
  Index first_row;

  KOKKOS_FUNCTION void operator()(Index index) const {
    int row = static_cast<int>(index);
    const int k = pop_digit(row, residues.length());
    const PrimeSet& set = residues.tables.basis->set[residues.primes - 1];
    Recombination<Word> sum;
    for (int i = 0; i < residues.primes; ++i) {
      const std::uint32_t x = residues.data[(row * residues.primes + i) * residues.length() + k];
      sum.add(product.ring, set.term[i], residues.ring(i).prime.scale(x, set.term[i].to_digit));
    }
    product.c(first_row + row, k) = sum.result(product.ring, set);
  }
};

template <Direction Way>
void transform_all(Executor exec, const Residues& residues, Index points) {
  const int log_size = residues.tables.log_size;
  for (int step = 0; step < Pass::count(log_size); ++step) {
    for_each_device_index(exec, "karyon::polynomial::ntt_pass", points / radix,
                          ApplyPass<Way>{residues, pass_at<Way>(log_size, step)});
  }
}

}  // namespace

template <class Word>
void multiply_by_ntt_in_passes(Executor exec, const Product<Word>& product) {
  constexpr int max_operand_size = 1 << 21;  // 16 MiB in all, which stays in the second-level cache
  const NttSetup setup(exec, product.ring, 8 * sizeof(Word), product.log_length());
  const int row_size = setup.primes() * product.length();
  const Index rows_at_once = smaller<Index>(product.batch(), max_operand_size / row_size);
  const Workspace<std::uint32_t> storage(exec, "karyon::polynomial::residues",
                                         2 * rows_at_once * row_size);

  for (Index first = 0; first < product.batch(); first += rows_at_once) {
    const Index rows = smaller(rows_at_once, product.batch() - first);
    const Index size = rows * row_size;
    const Residues residues{setup.tables(), storage.data(), setup.primes(), static_cast<int>(size)};
    for_each_device_index(exec, "karyon::polynomial::load_residues", size,
                          LoadResidues<Word>{residues, product, first});
    transform_all<Direction::forward>(exec, residues, 2 * size);
    for_each_device_index(exec, "karyon::polynomial::multiply_spectra", size,
                          MultiplySpectra{residues});
    transform_all<Direction::inverse>(exec, residues, size);
    for_each_device_index(exec, "karyon::polynomial::recombine", rows * product.length(),
                          Recombine<Word>{residues, product, first});
  }
}

template void multiply_by_ntt_in_passes(Executor, const Product<std::uint32_t>&);
template void multiply_by_ntt_in_passes(Executor, const Product<std::uint64_t>&);

}  // namespace karyon::detail::polynomial_kernels
