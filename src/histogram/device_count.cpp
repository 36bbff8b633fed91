// The GPU histogram: each team counts in scratch, then adds what it found to the result.
#include "histogram/binning.hpp"
#include "histogram/device_samples.hpp"

namespace karyon::detail::histogram_kernels {
namespace {

// The largest teams share their counters among the most threads, so the fewest are merged.
constexpr int team_size = 1024;
static_assert((max_scratch_bins + 1) * sizeof(std::uint32_t) <= max_scratch_bytes);

template <class T>
struct CountInScratch {
  Samples<T> samples;
  NearestEdge axis;
  Counts counts;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* counters = team_scratch<std::uint32_t>(team);
    const int rank = team.team_rank();
    for (int bin = rank; bin <= axis.last_bin; bin += team_size) counters[bin] = 0;
    team.team_barrier();

    // A spare counter takes what the axis does not hold, which is cheaper than a branch.
    const int spare = axis.last_bin + 1;
    for_each_sample(samples, Index{team.league_rank()} * team_size + rank,
                    Index{team.league_size()} * team_size, [&](double x) {
                      const int bin = axis.bin(x);
                      scratch_increment(counters + (axis.holds(x) ? bin : spare));
                    });
    team.team_barrier();

    for (int bin = rank; bin <= axis.last_bin; bin += team_size) {
      if (counters[bin] != 0) Kokkos::atomic_add(&counts(bin), std::uint64_t{counters[bin]});
    }
  }
};

}  // namespace

template <class T>
void count_in_scratch(Executor exec, Samples<T> samples, const UniformAxis& axis, Counts counts) {
  constexpr Index min_samples_per_team = Index{team_size} * 4;
  constexpr Index max_samples_per_team = Index{1} << 31;  // so that no counter can overflow
  const Index size = samples.size();
  const Index busy_teams =
      smaller(ceil_div(size, min_samples_per_team), ceil_div(resident_threads(exec), team_size));
  const League league{larger(busy_teams, ceil_div(size, max_samples_per_team)), team_size,
                      (axis.bins() + 1) * sizeof(std::uint32_t)};
  clear(exec, counts);
  for_each_team<team_size, 2>(exec, "karyon::histogram::count_in_scratch", league,
                              CountInScratch<T>{samples, NearestEdge(axis), counts});
}

template void count_in_scratch(Executor, Samples<float>, const UniformAxis&, Counts);
template void count_in_scratch(Executor, Samples<double>, const UniformAxis&, Counts);

}  // namespace karyon::detail::histogram_kernels
