#include "check/limits.hpp"
#include "support/vector.hpp"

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

template double spin_host_vectors<float>(int);
template double spin_host_vectors<double>(int);

}  // namespace karyon::check
