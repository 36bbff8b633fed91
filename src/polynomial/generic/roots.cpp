#include "polynomial/roots.hpp"

#include "core/copy.hpp"
#include "polynomial/domains.hpp"
#include "polynomial/residue_basis.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

/// A host thread takes a run of slots. Within a level, each root is then a product away from the
/// one before it.
struct TableRuns {
  TableShape shape;
  int log_run;

  TableRuns(Executor exec, TableShape of_tables)
      : shape(of_tables), log_run(on_device(exec) ? 0 : smaller(shape.log_size, 8)) {}

  [[nodiscard]] Index threads(Index tables) const { return tables << (shape.log_size - log_run); }
  [[nodiscard]] KOKKOS_FUNCTION Index table_of(Index thread) const {
    return thread >> (shape.log_size - log_run);
  }

  /// Calls write(index, scaled root), where the tables lie end to end.
  template <class Write>
  KOKKOS_FUNCTION void fill(Index thread, OddModulus modulus, std::uint64_t scaled_psi,
                            const Write& write) const {
    std::uint64_t root = 0;
    std::uint64_t step = 0;
    for (Index first = thread << log_run, index = first; index < first + (1 << log_run); ++index) {
      const int slot = static_cast<int>(index) & ((1 << shape.log_size) - 1);
      if (index == first || (slot & (slot - 1)) == 0) {
        const Node node(shape, slot);
        root = modulus.power(scaled_psi, node.power_of_psi());
        if (log_run > 0) step = modulus.power(scaled_psi, 1 << (shape.log_size - node.level));
      } else {
        root = modulus.reduce_product(root, step);
      }
      write(index - slot + shape.place_of(slot), root);
    }
  }
};

template <class Domain>
struct FillPrimeRoots {
  TableRuns runs;
  const Domain* domains;
  typename Domain::Root* tables;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Domain domain = domains[runs.table_of(thread)];
    runs.fill(thread, domain.modulus, domain.scaled_psi,
              [&](Index index, std::uint64_t root) { tables[index] = domain.root(root); });
  }
};

struct FillBasisRoots {
  TableRuns runs;
  ResidueBasis basis;
  ResidueBasis* copy;
  Multiplier<std::uint32_t>* tables;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (thread == 0) *copy = basis;
    const BasisPrime& entry = basis.prime[runs.table_of(thread)];
    runs.fill(thread, entry.modulus, entry.scaled_psi, [&](Index index, std::uint64_t root) {
      tables[index] = multiplier_of<std::uint32_t, 32>(entry.modulus, root);
    });
  }
};

}  // namespace

void choose_roots(NttPrimes& primes, int log_length, bool documented) {
  const std::uint64_t length = std::uint64_t{1} << log_length;
  for (auto& [prime, root] : primes.moduli) {
    if (root != 0) continue;
    root = prime == Goldilocks::modulus ? Goldilocks::root_of_unity(log_length + 1).value()
           : documented                 ? least_negacyclic_root(prime, length)
                                        : negacyclic_root(prime, length);
  }
}

Index reserve_domains(PlanSetup& setup, NttPrimes& primes, int log_length) {
  Index table_bytes = 0;
  with_domain<Domain52>(primes.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    primes.domains = setup.reserve<std::byte>(primes.count() * Index{sizeof(Domain)});
    table_bytes = primes.count() * Index{sizeof(typename Domain::Root)} << log_length;
  });
  return table_bytes;
}

void write_domains(Executor exec, const NttPrimes& primes, int log_length, std::byte* memory) {
  with_domain<Domain52>(primes.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    std::vector<Domain> domains;
    domains.reserve(primes.moduli.size());
    for (const Modulus prime : primes.moduli) domains.emplace_back(prime, log_length);
    send_elements<std::byte>(exec, fill_label, std::as_bytes(std::span(domains)),
                             primes.domains.in(memory));
  });
}

void fill_ntt_roots(Executor exec, const NttPrimes& primes, TableShape shape, std::byte* memory,
                    std::byte* tables) {
  if (shape.log_size == 0) return;
  const TableRuns runs(exec, shape);
  with_domain<Domain52>(primes.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    for_each_index(
        exec, fill_label, runs.threads(primes.count()),
        FillPrimeRoots<Domain>{runs, reinterpret_cast<const Domain*>(primes.domains.in(memory)),
                               reinterpret_cast<typename Domain::Root*>(tables)});
  });
}

void fill_basis_roots(Executor exec, TableShape shape, const ResidueBasis& basis,
                      ResidueBasis* copy, Multiplier<std::uint32_t>* tables) {
  const TableRuns runs(exec, shape);
  for_each_index(exec, fill_label, runs.threads(basis.size),
                 FillBasisRoots{runs, basis, copy, tables});
}

}  // namespace karyon::detail::polynomial_kernels
