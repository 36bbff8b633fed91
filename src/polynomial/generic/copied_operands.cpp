// Prepared operands that need no transform, on any back end.
#include "core/copy.hpp"
#include "polynomial/domains.hpp"
#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Domain, class Word>
struct CopySpectra {
  const Domain* domains;
  Polynomials<const Word> spectra;
  bool bit_reversed;
  int log_size;
  PreparedOrder order;
  typename Domain::Point* entries;

  KOKKOS_FUNCTION void operator()(Index index) const {
    Index row = index >> log_size;
    const auto [top_levels, lane_levels] = order;
    auto place = static_cast<int>(index - (row << log_size));
    const int unlike = (place ^ place >> lane_levels) & ((1 << lane_levels) - 1);
    place ^= unlike | unlike << lane_levels;
    const Index column = pop_digit(row, spectra.extent[1]);
    const int log_block = log_size - top_levels;
    const int point = reversed_bits(place >> log_block, top_levels) +
                      ((place & ((1 << log_block) - 1)) << top_levels);
    const Word word = spectra(row, column, bit_reversed ? reversed_bits(point, log_size) : point);
    entries[index] =
        domains[spectra.turns.prime_of(row)].template enter<Direction::forward, OneLane>(word);
  }
};

}  // namespace

template <class Word>
void copy_spectra(const ProductCall& call, Polynomials<const Word> spectra, SpectrumOrder order,
                  PreparedOrder prepared_order, PreparedMatrix<std::byte> prepared) {
  const NttPrimes& primes = call.setup.own;
  with_domain<Domain52>(primes.arithmetic, [&]<class Domain>(std::type_identity<Domain>) {
    for_each_index(call.exec, "karyon::polynomial::copy_spectra", spectra.size(),
                   CopySpectra<Domain, Word>{
                       reinterpret_cast<const Domain*>(primes.domains.in(call.memory)), spectra,
                       order == SpectrumOrder::bit_reversed, call.setup.log_length, prepared_order,
                       prepared.entries<typename Domain::Point>()});
  });
}

template <class Word>
void copy_coefficients(Executor exec, Polynomials<const Word> matrix,
                       PreparedMatrix<std::byte> prepared) {
  copy_elements(exec, "karyon::polynomial::copy_operand", matrix,
                contiguous_like(prepared.entries<Word>(), matrix));
}

KARYON_INSTANTIATE(KARYON_WORDS, copy_spectra)
KARYON_INSTANTIATE(KARYON_WORDS, copy_coefficients)

}  // namespace karyon::detail::polynomial_kernels
