#include "backend/vector_words.hpp"
#include "common/limits.hpp"
#include "core/instantiate.hpp"

namespace karyon::check {

template <class T>
double spin_host_vectors(int rounds) {
  constexpr int chains = 12;  // more than latency times units, on any current core
  const auto factor =
      detail::unfused(detail::broadcast(std::is_integral_v<T> ? 3 : static_cast<T>(0.5)));
  detail::Vector<T> sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = factor * static_cast<T>(chain);
  for (int round = 0; round < rounds; ++round) {
    KARYON_UNROLL
    for (auto& sum : sums) {
      if constexpr (std::is_integral_v<T>) {
        sum = detail::product_of_halves(sum, factor);
      } else {
        sum = sum * factor + factor;
      }
    }
  }
  detail::Vector<T> total{};
  for (const auto& sum : sums) total += sum;
  [[maybe_unused]] const volatile T kept = total[0] + total[detail::lanes<T> - 1];
  return static_cast<double>(rounds) * chains * detail::lanes<T>;
}

KARYON_INSTANTIATE(KARYON_REALS, spin_host_vectors)
KARYON_ONE_FUNCTION(spin_host_vectors, std::uint64_t)

}  // namespace karyon::check
