// Products of a few coefficients on a GPU, with a thread for each item.
#include "backend/spaces.hpp"
#include "polynomial/few_point_products.hpp"
#include "polynomial/schoolbook.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Items, class Kernel>
struct OnItem {
  Kernel kernel;
  Divisor primes;  ///< that neighbouring threads take of one polynomial
  Index batch;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (primes.value() > 1) {
      auto number = static_cast<int>(thread);
      const int prime = primes.pop_digit(number);
      thread = prime * batch + number;
    }
    kernel(Items{thread});
  }
};

struct ThreadItem {
  using Lanes = OneLane;

  Index first;

  template <class Word, class Kernel>
  static void for_each(Executor exec, const char* label, const Polynomials<const Word>& rows,
                       const Kernel& kernel) {
    // Under a negative gap, the primes of a polynomial lie closer than the polynomials of a prime.
    const Index batch = rows.turns.batch.value();
    const Divisor primes(rows.gap < 0 ? static_cast<int>(rows.extent[0] / batch) : 1);
    for_each_device_index(exec, label, rows.extent[0],
                          OnItem<ThreadItem, Kernel>{kernel, primes, batch});
  }

  template <class T, int Length>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Polynomials<const T>& rows, Index term,
                                        T (&words)[Length]) const {
    const T* const row = &rows(first, term, 0);
    KARYON_UNROLL
    for (int k = 0; k < Length; ++k) words[k] = row[k * rows.stride[2]];
  }

  template <class T, int Length>
  KOKKOS_FORCEINLINE_FUNCTION void write(const T (&words)[Length], const Polynomials<T>& rows,
                                         Index term) const {
    T* const row = &rows(first, term, 0);
    KARYON_UNROLL
    for (int k = 0; k < Length; ++k) row[k * rows.stride[2]] = words[k];
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& short_by_threads(const ProductSetup& setup) {
  if (!setup.uses_own_prime()) return instance_of<Schoolbook<Word, ThreadItem>>();
  return for_own_primes<Word, WideDomain>(
      setup.own.arithmetic,
      []<class Domain>(std::type_identity<Domain>) -> const Multiplication<Word>& {
        return instance_of<ByFewPoints<Domain, Word, ThreadItem>>();
      });
}

KARYON_INSTANTIATE(KARYON_WORDS, short_by_threads)

}  // namespace karyon::detail::polynomial_kernels
