#include "backend/vector.hpp"
#include "common/limits.hpp"
#include "core/instantiate.hpp"

namespace karyon::check {

template <class T>
double spin_host_vectors(int rounds) {
  constexpr int chains = 12;  // more than latency times units, on any current core
  const auto half = detail::unfused(detail::broadcast(T{0.5}));
  detail::Vector<T> sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = half * static_cast<T>(chain);
  for (int round = 0; round < rounds; ++round) {
    KARYON_UNROLL
    for (auto& sum : sums) sum = sum * half + half;
  }
  detail::Vector<T> total{};
  for (const auto& sum : sums) total += sum;
  [[maybe_unused]] const volatile T kept = total[0] + total[detail::lanes<T> - 1];
  return static_cast<double>(rounds) * chains * detail::lanes<T>;
}

KARYON_INSTANTIATE(KARYON_REALS, spin_host_vectors)

}  // namespace karyon::check
