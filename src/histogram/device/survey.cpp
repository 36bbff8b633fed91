// One team looks at samples from all over a pass, and finds where most of their cells and weights
// lie. Its choice changes only the speed of the kernels that follow.
#include "histogram/device/cells.hpp"
#include "histogram/kernels.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

struct Survey {
  static constexpr int team_size = 1024;
  static constexpr int turns = 2;
  static constexpr int own_buckets = 8;
  static constexpr int buckets = team_size * own_buckets;
  /// Atomics on one cell take turns, so a bucket with more samples than this must not spill.
  static constexpr int crowd = 16;

  struct Scratch {
    int counts[buckets];
    int scan[team_size / 32];
    int total;
    int first;
    int last;
  };

  /// Of buckets; first > last if there are no samples.
  struct Span {
    int first;
    int last;
  };

  Points points;
  Cell kept;
  int bucket_bits;
  SurveyLimits limits;
  Coverage* chosen;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Scratch& scratch = *team_scratch<Scratch>(team);
    Span cells{0, buckets - 1};
    if (limits.spill_share > 0) {
      cells = span_of(team, scratch, limits.spill_share, [&](const FieldBatch<>& batch) {
        Cell found[FieldBatch<>::size];
        find_cells<Specialisation::general>(points, batch, found);
        KARYON_UNROLL
        for (const Cell cell : found) {
          if (cell < kept) scratch_add(scratch.counts + (cell >> bucket_bits), 1);
        }
      });
    }
    const Column& weights = points.column[Operands::weights];
    Span exponents{1, 0};
    if (weights.is_given()) {
      exponents = span_of(team, scratch, 4096, [&](const FieldBatch<>& batch) {
        read_reals(batch, weights, [&](int /*k*/, auto weight) {
          if (weight != 0)
            scratch_add(scratch.counts +
                            (bits_of(weight) << 1 >> (Format<decltype(weight)>::fraction_bits + 1)),
                        1);
        });
      });
    }
    if (team.team_rank() == 0)
      *chosen = choose(cells.first > cells.last ? Span{0, buckets - 1} : cells, exponents);
  }

  /// The buckets that `count` fills, without one in `share` of their samples at each end.
  template <class Count>
  KOKKOS_FORCEINLINE_FUNCTION Span span_of(const Team& team, Scratch& scratch, int share,
                                           const Count& count) const {
    const int rank = team.team_rank();
    int* const own = scratch.counts + rank * own_buckets;
    team.team_barrier();
    for (int k = 0; k < own_buckets; ++k) scratch.counts[k * team_size + rank] = 0;
    if (rank == 0) {
      scratch.first = buckets;
      scratch.last = -1;
    }
    team.team_barrier();
    const int half = ceil_div(points.places, 2 * batch_packet);
    KARYON_NO_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      // Steps by the golden ratio are even, and keep out of step with any pattern in the samples.
      const std::uint32_t fraction =
          static_cast<std::uint32_t>(turn * team_size + rank) * 0x9e3779b9U;
      count(FieldBatch<>(
          points,
          static_cast<int>(high_product(fraction, static_cast<std::uint32_t>(half))) * batch_packet,
          half * batch_packet));
    }
    team.team_barrier();

    int sum = 0;
    for (int k = 0; k < own_buckets; ++k) sum += own[k];
    int before = team_sum_before<team_size>(team, sum, scratch.scan);
    if (rank == team_size - 1) scratch.total = before + sum;
    team.team_barrier();
    const int spare = scratch.total / share;
    Span needed{buckets, -1};
    for (int k = 0; k < own_buckets; before += own[k++]) {
      const bool inner = own[k] > 0 && before + own[k] > spare && before < scratch.total - spare;
      if (inner || own[k] > crowd)
        needed = {smaller(needed.first, rank * own_buckets + k), rank * own_buckets + k};
    }
    if (needed.last >= 0) {
      scratch_widen(&scratch.first, &scratch.last, needed.first, needed.last);
    }
    team.team_barrier();
    return {scratch.first, scratch.last};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Coverage choose(Span cells, Span exponents) const {
    // The scale of a band must be a normal number, and so must its sums, squares and carries.
    const bool floats = points.column[Operands::weights].type == Column::Type::f32;
    const Span usable = floats ? Span{24, 254} : Span{1023 - 450, 1023 + 450};
    if (exponents.first > exponents.last) exponents.first = exponents.last = floats ? 127 : 1023;
    const int highest = larger(smaller(exponents.last, usable.last), usable.first);
    const int needed = highest + 1 - smaller(larger(exponents.first, usable.first), highest);
    const int bands = smaller(smaller(ceil_div(needed, band_exponents), limits.max_bands),
                              (usable.last + 1 - usable.first) / band_exponents);
    const int held = bands * band_exponents;
    // Room above the weights makes carries rare.
    const int above = larger(smaller((held - needed + 1) / 2, 4), 0);

    const Cell end = static_cast<Cell>(smaller<Index>(Index{cells.last + 1} << bucket_bits, kept));
    Coverage coverage =
        Coverage::of(static_cast<Cell>(cells.first) << bucket_bits, end, kept, limits.slots, bands);
    coverage.lowest_exponent =
        larger(smaller(highest + above, usable.last) + 1 - held, usable.first);
    const bool leaves_some = exponents.first < coverage.lowest_exponent ||
                             exponents.last >= coverage.lowest_exponent + held;
    coverage.declined =
        limits.max_windows > 0 && (leaves_some || coverage.windows > limits.max_windows);
    return coverage;
  }
};

}  // namespace

void survey(Executor exec, const Problem& problem, SurveyLimits limits, Coverage* chosen) {
  const Cell kept = problem.totals.kept;
  const auto bucket_bits = static_cast<int>(std::bit_width((kept - 1) / Survey::buckets));
  for_each_team<Survey::team_size, 1>(exec, "karyon::histogram::survey",
                                      {1, Survey::team_size, sizeof(Survey::Scratch)},
                                      Survey{problem.points, kept, bucket_bits, limits, chosen});
}

}  // namespace karyon::detail::histogram_kernels
