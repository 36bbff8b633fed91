#include "common/limits.hpp"

#include <karyon/detail/compiler.hpp>

#include <array>
#include <cstring>

#include "common/arrays.hpp"
#include "common/timing.hpp"

namespace karyon::check {
namespace {

constexpr bool on_host =
    std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
constexpr double timing_seconds = 0.1;

template <class Body>
void on_each_host_thread(const Body& body) {
  const Kokkos::DefaultHostExecutionSpace exec;
  Kokkos::parallel_for("karyon::check::limit",
                       Kokkos::RangePolicy(exec, 0, exec.concurrency()).set_chunk_size(1), body);
}

double copy_rate() {
  const Kokkos::DefaultExecutionSpace exec;
  const Index share = (on_host && exec.concurrency() < 16 ? 1 << 25 : 1 << 27) / exec.concurrency();
  const auto from = make_buffer<double>(share * exec.concurrency());
  const auto to = make_buffer<double>(std::ssize(from));
  Placement({std::ssize(from)}, Layout::right)
      .fill(from.data(), 1, sizeof(double), {{3}}, std::array{1.0, 2.0, 3.0}.data());
  Kokkos::deep_copy(to, from);
  const auto copy = [&] {
    if (!on_host) return Kokkos::deep_copy(exec, to, from);
    on_each_host_thread([&](Index thread) {
      std::memcpy(to.data() + thread * share, from.data() + thread * share, share * sizeof(double));
    });
  };
  return 2.0 * static_cast<double>(from.size() * sizeof(double)) /
         median_seconds(copy, timing_seconds);
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(int /*thread*/) const {}
};

template <class T>
struct SpinDevice {
  static constexpr int chains = 8;
  static constexpr int rounds = 1 << 12;

  Buffer<T> results;
  T factor = std::is_integral_v<T> ? 3 : static_cast<T>(0.5);

  KOKKOS_FUNCTION void operator()(int thread) const {
    T sums[chains];
    for (int chain = 0; chain < chains; ++chain) sums[chain] = static_cast<T>(thread + chain);
    KARYON_UNROLL_BY(32)
    for (int round = 0; round < rounds; ++round) {
      for (T& sum : sums) {
        if constexpr (std::is_integral_v<T>) {
          sum = T{static_cast<std::uint32_t>(sum)} * static_cast<std::uint32_t>(factor) + sum;
        } else {
          sum = sum * factor + factor;
        }
      }
    }
    T total = 0;
    for (const T sum : sums) total += sum;
    results(thread) = total;
  }
};

template <class T>
double multiply_add_rate() {
  const int threads = Kokkos::DefaultExecutionSpace().concurrency();
  if constexpr (on_host) {
    constexpr int rounds = 1 << 20;
    const auto spin = [] { on_each_host_thread([](Index) { spin_host_vectors<T>(rounds); }); };
    return threads * spin_host_vectors<T>(rounds) / median_seconds(spin, timing_seconds);
  } else {
    const SpinDevice<T> kernel{make_buffer<T>(4 * threads)};
    const auto spin = [&] {
      Kokkos::parallel_for("karyon::check::limit", kernel.results.size(), kernel);
    };
    return 4.0 * threads * kernel.chains * kernel.rounds / median_seconds(spin, timing_seconds);
  }
}

}  // namespace

double launch_seconds() {
  return median_seconds([] { Kokkos::parallel_for("karyon::check::limit", 1, Nothing{}); },
                        timing_seconds);
}

Limits measure_limits() {
  return {copy_rate(), multiply_add_rate<float>(), multiply_add_rate<double>(),
          multiply_add_rate<std::uint64_t>()};
}

}  // namespace karyon::check
