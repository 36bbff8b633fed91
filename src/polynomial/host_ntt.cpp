// The host product by NTT.
#include "polynomial/host_transform.hpp"
#include "polynomial/residue_basis.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

constexpr int ntt_lanes = lanes<std::uint32_t>;

/// One thread's buffers, and the steps that take a vector of products through them.
template <class Word>
class LaneNtt {
 public:
  using Words = Vector<std::uint32_t>;
  static constexpr int halves = sizeof(Word) / 4;

  /// Both operands, one spectrum, and the digits for each prime, of N vectors each.
  static Index buffers(int primes) { return 2 * halves + 1 + primes; }

  LaneNtt(const Product<Word>& product, NttTables tables, Words* storage)
      : product_(product),
        tables_(tables),
        length_(product.length()),
        a_(storage),
        b_(a_ + halves * length_),
        spectrum_(b_ + halves * length_),
        digits_(spectrum_ + length_) {}

  void multiply(Index first_row) const {
    const double a_norm = gather({product_.a, first_row}, a_);
    const double b_norm = gather({product_.b, first_row}, b_);
    const int primes = tables_.basis->primes_for(a_norm, b_norm);
    const PrimeSet& set = tables_.basis->set[primes - 1];
    for (int i = 0; i < primes; ++i) {
      const auto ring = tables_.ring<Words>(i);
      Words* const x = digits_ + i * length_;
      load_residues(tables_.basis->prime[i], b_, spectrum_);
      transform_in_memory<Direction::forward>(ring, spectrum_);
      load_residues(tables_.basis->prime[i], a_, x);
      multiply_in_memory(ring, x, spectrum_);
      const Multiplier to_digit = set.term[i].to_digit;
      for (Index k = 0; k < length_; ++k) x[k] = ring.prime.scale(x[k], to_digit);
    }
    recombine(product_.ring, set, primes, {product_.c, first_row});
  }

 private:
  /// Returns the largest square of a row's norm.
  double gather(const LaneRows<const Word, ntt_lanes>& rows, Words* words) const {
    const TargetRing ring = product_.ring;
    double norms[ntt_lanes] = {};
    for (int k = 0; k < length_; ++k) {
      for (int lane = 0; lane < ntt_lanes; ++lane) {
        norms[lane] += ring.value(rows(lane, k)) * ring.value(rows(lane, k));
      }
      for (int half = 0; half < halves; ++half) {
        *words++ = make_vector<std::uint32_t>([&](int lane) { return rows(lane, k) >> 32 * half; });
      }
    }
    return *std::max_element(norms, norms + ntt_lanes);
  }

  void load_residues(BasisPrime entry, const Words* words, Words* residues) const {
    for (Index k = 0; k < length_; ++k) {
      residues[k] =
          halves == 1 ? entry.residue(words[k]) : entry.residue(words[2 * k], words[2 * k + 1]);
    }
  }

  void recombine(TargetRing ring, PrimeSet set, int primes,
                 const LaneRows<Word, ntt_lanes>& c) const {
    for (int k = 0; k < length_; ++k) {
      Recombination<Word> sums[ntt_lanes];
      for (int i = 0; i < primes; ++i) {
        const Words digits = digits_[i * length_ + k];
        for (int lane = 0; lane < ntt_lanes; ++lane)
          sums[lane].add(ring, set.term[i], digits[lane]);
      }
      for (int lane = 0; lane < ntt_lanes; ++lane) c(lane, k) = sums[lane].result(ring, set);
    }
  }

  Product<Word> product_;
  NttTables tables_;
  Index length_;
  Words* a_;
  Words* b_;
  Words* spectrum_;
  Words* digits_;
};

}  // namespace

template <class Word>
void multiply_by_ntt_on_host(Executor exec, const Product<Word>& product) {
  const Index groups = ceil_div(product.batch(), ntt_lanes);
  const int workers = lane_workers(exec, groups, product.length());
  const NttSetup setup(exec, product.ring, 8 * sizeof(Word), product.log_length());
  const Index worker_size = LaneNtt<Word>::buffers(setup.primes()) * product.length();
  const Workspace<Vector<std::uint32_t>> storage(exec, "karyon::polynomial::residues",
                                                 workers * worker_size);
  for_each_share(exec, "karyon::polynomial::multiply_by_ntt", groups, workers, [&](Share share) {
    const LaneNtt<Word> ntt(product, setup.tables(), storage.data() + share.worker * worker_size);
    for (Index group = share.begin; group < share.end; ++group) ntt.multiply(group * ntt_lanes);
  });
}

template void multiply_by_ntt_on_host(Executor, const Product<std::uint32_t>&);
template void multiply_by_ntt_on_host(Executor, const Product<std::uint64_t>&);

}  // namespace karyon::detail::polynomial_kernels
