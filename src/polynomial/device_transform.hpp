// A transform by one GPU team: each thread holds 8 points, and trades them through scratch between
// passes. Before the forward transform and after the inverse, thread t holds the points t + k
// team_size.
#pragma once

#include "polynomial/algorithms.hpp"
#include "polynomial/transform.hpp"
#include "support/teams.hpp"

namespace karyon::detail::polynomial_kernels {

/// The coefficients of a row that one thread loads and stores: rank, rank + team_size, ...
template <class Word>
struct ThreadRow {
  Word* first;
  Index step;

  KOKKOS_FUNCTION ThreadRow(const Strided<Word, 2>& view, const Team& team, int team_size)
      : first(&view(team.league_rank(), team.team_rank())), step(view.stride[1] * team_size) {}

  /// Calls `visit(k, coefficient)` for the first Count of them.
  template <int Count, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    const Index distance = recomputed(step);
    Word* coefficient = first;
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k, coefficient += distance) visit(k, *coefficient);
  }
};

template <class Point, int LogSize>
class TeamTransform {
 public:
  static constexpr int team_size = (1 << LogSize) / radix;
  /// One slot of padding follows every 8 points, so that each pass meets every bank.
  static constexpr std::size_t scratch_bytes = sizeof(Point) * (radix + 1) * team_size;

  KOKKOS_FUNCTION explicit TeamTransform(const Team& team)
      : team_(team), scratch_(team_scratch<Point>(team)) {}

  /// The squares of the Euclidean norms of two rows, of which each thread has Count coefficients.
  template <int Count, class Word>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Norms norms(const TargetRing& ring,
                                                        const ThreadRow<Word>& a,
                                                        const ThreadRow<Word>& b) const {
    Packet<double, 2> sums{};
    a.template for_each<Count>(
        [&](int, Word word) { sums.value[0] += ring.value(word) * ring.value(word); });
    b.template for_each<Count>(
        [&](int, Word word) { sums.value[1] += ring.value(word) * ring.value(word); });
    sums = team_sum<team_size>(team_, sums, reinterpret_cast<Packet<double, 2>*>(scratch_));
    return {sums.value[0], sums.value[1]};
  }

  /// A thread first writes the slots that it last read, so a transform may follow one in the other
  /// direction at once. Two in the same direction need a barrier between them.
  template <Direction Way, class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Ring& ring, Point (&x)[radix]) const {
    const int passes = Pass::count(LogSize);
    KARYON_UNROLL
    for (int step = 0; step < passes; ++step) {
      const Pass pass = pass_at<Way>(LogSize, step);
      const int first = pass.first_point(team_.team_rank());
      Point* const slots = scratch_ + first + first / radix;
      const int spacing = (9 << pass.log_spacing) / radix;
      if (step > 0) {
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) x[k] = slots[k * spacing];
      }
      transform_group<Way>(ring, pass, team_.team_rank(), x);
      if (step + 1 < passes) {
        KARYON_UNROLL
        for (int k = 0; k < radix; ++k) slots[k * spacing] = x[k];
        team_.team_barrier();
      }
    }
  }

  /// Replaces x by its product with the polynomial whose transform is `spectrum`.
  template <class Ring>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Ring& ring, Point (&x)[radix],
                                            const Point (&spectrum)[radix]) const {
    apply<Direction::forward>(ring, x);
    KARYON_UNROLL
    for (int k = 0; k < radix; ++k) x[k] = ring.multiply(x[k], spectrum[k]);
    apply<Direction::inverse>(ring, x);
  }

 private:
  const Team& team_;
  Point* scratch_;
};

/// Calls `function` with log2 of the product's length as a constant. Every offset in a transform
/// then is a constant too.
template <class Word, class Function>
void with_log_length(const Product<Word>& product, const Function& function) {
  with_constant<std::countr_zero(unsigned{min_device_transform_length}),
                std::countr_zero(unsigned{max_fused_length})>(product.log_length(), function);
}

}  // namespace karyon::detail::polynomial_kernels
