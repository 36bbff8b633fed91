// Products of a few coefficients on the host, with an item in each lane of a vector.
#include "polynomial/few_point_products.hpp"
#include "polynomial/host/domain_lanes.hpp"
#include "polynomial/host/rows.hpp"
#include "polynomial/schoolbook.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class LanesType>
struct LaneItems : ItemGroups::Group {
  using Lanes = LanesType;

  template <class Word, class Kernel>
  static void for_each(Executor exec, const char* label, const Polynomials<const Word>& rows,
                       const Kernel& kernel) {
    const ItemGroups groups(rows.extent[0], rows.turns, Lanes::count);
    const int workers =
        lane_workers(exec, groups.per_turn(), rows.extent[0] * rows.extent[2] / groups.per_turn());
    // The primes of an item may share lines of memory, so a run of items takes them all.
    constexpr Index run = 32;
    for_each_worker(exec, label, groups.per_turn(), workers, [&](WorkerRange own) {
      for (Index first = own.begin; first < own.end; first += run) {
        for (Index turn = 0; turn < groups.count(); turn += groups.per_turn()) {
          for (Index group = first; group < smaller(first + run, own.end); ++group)
            kernel(LaneItems{groups[turn + group]});
        }
      }
    });
  }

  template <class T, class Words, int Length>
  KARYON_INLINE void read(const Polynomials<const T>& rows, Index term,
                          Words (&words)[Length]) const {
    if (rows.stride[0] != 0)
      return LaneRows<const T, Lanes::count>(rows, first, size, term)
          .gather(reinterpret_cast<T*>(words));
    for (int k = 0; k < Length; ++k) words[k] = in_lanes<Words>(rows(first, term, k));
  }

  template <class T, class Words, int Length>
  KARYON_INLINE void write(const Words (&words)[Length], const Polynomials<T>& rows,
                           Index term) const {
    LaneRows<T, Lanes::count>(rows, first, size, term).scatter(reinterpret_cast<const T*>(words));
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& short_by_lanes(const ProductSetup& setup) {
  if (!setup.uses_own_prime())
    return instance_of<Schoolbook<Word, LaneItems<LanesOf<WideDomain>>>>();
  return for_own_primes<Word, WideDomain>(
      setup.own.arithmetic,
      []<class Domain>(std::type_identity<Domain>) -> const Multiplication<Word>& {
        return instance_of<ByFewPoints<Domain, Word, LaneItems<LanesOf<Domain>>>>();
      });
}

KARYON_INSTANTIATE(KARYON_WORDS, short_by_lanes)

}  // namespace karyon::detail::polynomial_kernels
