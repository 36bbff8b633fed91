// How the host's vectors take each kind of transform, and the items of a call.
#pragma once

#include "math/host/row_transform.hpp"
#include "math/host/vector_lanes.hpp"
#include "polynomial/cells.hpp"
#include "polynomial/items.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Domain>
using LanesOf =
    std::conditional_t<!has_wide_products && std::is_same_v<typename Domain::Point, std::uint64_t>,
                       OneLane, VectorLanes<lanes<ResidueOf<Domain>>>>;

/// The one that host_arithmetic_below_50_bits() names.
using DomainBelow50Bits =
    std::conditional_t<has_products_of_52_bits, Domain52,
                       std::conditional_t<has_fused, DoubleDomain, WideDomain>>;

template <class... Others, class Function>
void with_host_domain(RingKind arithmetic, const Function& function) {
  if (arithmetic == DomainBelow50Bits::arithmetic)
    return function(std::type_identity<DomainBelow50Bits>());
  with_one_of<NarrowDomain, WideDomain, GoldilocksDomain, Others...>(arithmetic, function);
}

/// Calls `function` with a constant that tells whether the lanes run along one polynomial. Short
/// ones have a lane each.
template <class Lanes, class Function>
decltype(auto) with_lane_order(int log_size, const Function& function) {
  if constexpr (Lanes::count > 1) {
    if (!fills_vectors<Lanes::count>(log_size)) return function(std::false_type());
  }
  return function(std::true_type());
}

/// Where a transform works: in the row of its results if its points fit there, which spares the
/// cache.
template <class Point>
Point* points_in(void* row, std::size_t vector_size, Point* otherwise) {
  const bool fits =
      vector_size == sizeof(Point) && reinterpret_cast<std::uintptr_t>(row) % alignof(Point) == 0;
  return fits ? static_cast<Point*>(row) : otherwise;
}

/// Up to `each` consecutive items. Those of several have one prime, unless `mixes_primes`.
class ItemGroups {
 public:
  ItemGroups(Index items, const PrimeTurns& turns, int each, bool mixes_primes = false)
      : per_turn_(each > 1 && !mixes_primes && turns.prime_of(0) != turns.prime_of(items - 1)
                      ? turns.batch.value()
                      : items),
        each_(each),
        groups_per_turn_(ceil_div(per_turn_, each)),
        count_(items / per_turn_ * groups_per_turn_) {}

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index per_turn() const { return groups_per_turn_; }

  struct Group {
    Index first;
    int size;
  };

  [[nodiscard]] Group operator[](Index number) const {
    const Index turn = number < groups_per_turn_ ? 0 : number / groups_per_turn_;
    const Index first = (number - turn * groups_per_turn_) * each_;
    return {turn * per_turn_ + first, static_cast<int>(smaller<Index>(per_turn_ - first, each_))};
  }

 private:
  Index per_turn_;
  int each_;
  Index groups_per_turn_;
  Index count_;
};

}  // namespace karyon::detail::polynomial_kernels
