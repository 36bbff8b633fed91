// The sum of an accumulating histogram over ranks: a snapshot, a reduction, and a restore.
#include <karyon/mpi/detail/calls.hpp>

#include "histogram/accumulating.hpp"
#include "histogram/snapshot.hpp"
#include "mpi/collective.hpp"
#include "mpi/histogram/fingerprint.hpp"

namespace karyon::detail {

using namespace histogram_kernels;

namespace {

template <class T>
std::span<T> span_of(const HistogramSnapshot::Array<T>& array) {
  return {array.data(), array.size()};
}

/// Each word travels as two halves, whose sums cannot overflow. `halves` has room for one plane's.
void sum_exact_plane(const Ranks& ranks, const HistogramSnapshot& state, int plane,
                     std::span<std::uint64_t> halves) {
  const std::size_t entries = state.sums.size();
  const std::span flags(&exact_sum_in(state, plane, 0).word(ExactSum::limbs), entries);
  ranks.sum(flags);
  for (std::uint64_t& word : flags) {
    std::uint64_t seen = 0;
    for (const auto flag :
         {ExactSum::saw_nan, ExactSum::saw_plus_infinity, ExactSum::saw_minus_infinity})
      seen |= word / flag % ExactSum::saw_plus_infinity != 0 ? flag : 0;
    word = seen;
  }
  // From the top, so that each carry goes to limbs that are summed already.
  for (int k = ExactSum::limbs - 1; k >= 0; --k) {
    for (std::size_t entry = 0; entry < entries; ++entry) {
      const std::uint64_t limb = exact_sum_in(state, plane, entry).word(k);
      halves[2 * entry] = limb & 0xffffffff;
      halves[2 * entry + 1] = static_cast<std::int64_t>(limb) >> 32;
    }
    ranks.sum(halves);
    for (std::size_t entry = 0; entry < entries; ++entry) {
      const ExactSum sum = exact_sum_in(state, plane, entry);
      const std::uint64_t low = halves[2 * entry];
      const std::uint64_t high = halves[2 * entry + 1] + (low >> 32);
      sum.word(k) = high << 32 | (low & 0xffffffff);
      const std::uint64_t carry = (static_cast<std::int64_t>(high) >> 32) + (sum.word(k) >> 63);
      if (k + 1 < ExactSum::limbs) sum.add_word<false>(k + 1, carry);
    }
  }
  const auto& shown = plane == 0 ? state.sums : state.squares;
  for (std::size_t entry = 0; entry < entries; ++entry)
    shown(entry) = rounded(exact_sum_in(state, plane, entry));
}

/// Moves every rank's deviations to the centre of the rank that has the most weight, after which
/// they add up.
void share_centres(const Ranks& ranks, const HistogramSnapshot& state, std::span<double> common) {
  const auto heaviness = [&](std::size_t entry) {
    const double size = std::sqrt(state.squares(entry)) + std::fabs(state.sums(entry));
    return is_nan(size) ? HUGE_VAL : size;
  };
  for (std::size_t entry = 0; entry < common.size(); ++entry) common[entry] = heaviness(entry);
  ranks.maximum(common);
  for (std::size_t entry = 0; entry < common.size(); ++entry) {
    const double centre = state.centres(entry);
    common[entry] = common[entry] != heaviness(entry) ? -HUGE_VAL : is_finite(centre) ? centre : 0;
  }
  ranks.maximum(common);
  for (std::size_t entry = 0; entry < common.size(); ++entry) {
    Averaging::Tally tally = tally_in(state, entry);
    tally.sums = tally.sums.shifted(tally.centre - common[entry]);
    tally.centre = common[entry];
    store_tally(state, entry, tally);
  }
}

}  // namespace

void sum_across(Executor exec, const Ranks& ranks, const HistogramSteps& histogram) {
  const Region region("karyon::histogram::sum_over_ranks");
  HistogramSnapshot state;
  std::vector<std::uint64_t> halves;
  std::vector<double> centres;
  double edges = 0;
  double exact = 0;
  double weights = 0;
  run_collectively(Checks("karyon::mpi::sum"), ranks,
                   {{"the type of histogram", static_cast<double>(histogram.type), false},
                    {"the edges", edges, false},
                    {"the summation", exact, false},
                    {"weights_per_sample", weights}},
                   [&] {
                     state = histogram.snapshot(exec);
                     Fingerprint fingerprint;
                     for (const Axis& axis : state.axes) add_axis(fingerprint, axis);
                     edges = fingerprint.value();
                     exact = histogram.is_exact() ? 1 : 0;
                     weights = state.weights_per_sample;
                     halves.resize(histogram.is_exact() ? 2 * state.sums.size() : 0);
                     centres.resize(state.centres.size());
                   });
  if (histogram.is_exact()) {
    for (int plane = 0; plane < 2; ++plane) sum_exact_plane(ranks, state, plane, halves);
  } else {
    share_centres(ranks, state, centres);
    ranks.sum(span_of(state.counts));
    for (const auto& array :
         {state.sums, state.squares, state.deviations, state.squared_deviations})
      ranks.sum(span_of(array));
  }
  histogram.restore(exec, state, 0, {});
}

}  // namespace karyon::detail
