// What a histogram keeps in each cell. A Tally is what one thread has gathered for a cell, and
// `add` brings a Tally or one Entry to the totals. Most kernels know no more of a kind.
#pragma once

#include <karyon/histogram/detail/exact_sum.hpp>
#include <karyon/histogram/detail/totals.hpp>

namespace karyon::detail {

struct Counting {
  using Total = std::uint64_t;
  static constexpr int shown_planes = 1;
  static constexpr int hidden_planes = 0;
  static constexpr int numbers = 0;  ///< those of an Entry that count: the weight, then the value

  struct Tally {
    std::uint32_t count;  ///< holds what one pass adds

    KOKKOS_FORCEINLINE_FUNCTION void add(Entry /*entry*/) { ++count; }
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(Tally other) { count += other.count; }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return count == 0; }
  };

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Totals& to, Index row, Cell cell, Tally tally) {
    add_to<Atomic>(to.count(row, cell), tally.count);
  }
};

/// The sums of the weights, and of their squares.
struct Weighing {
  using Total = double;
  static constexpr int shown_planes = 2;
  static constexpr int hidden_planes = 0;
  static constexpr int numbers = 1;

  struct alignas(16) Tally {
    double sum;
    double squares;

    KOKKOS_FORCEINLINE_FUNCTION void add(Entry entry) {
      *this += {entry.weight, entry.weight * entry.weight};
    }
    KOKKOS_FORCEINLINE_FUNCTION void operator+=(Tally other) {
      sum += other.sum;
      squares += other.squares;
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const {
      return sum == 0 && squares == 0;
    }
  };

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add(const Totals& to, Index /*row*/, Cell cell,
                                              Tally tally) {
    add_to<Atomic>(to.shown(0, cell), tally.sum);
    add_to<Atomic>(to.shown(1, cell), tally.squares);
  }
};

/// The same with no rounding, but that of each square. Views show the sums once they are rounded.
struct ExactWeighing {
  using Total = double;
  static constexpr int shown_planes = 2;
  static constexpr int hidden_planes = 2 * ExactSum::words;
  static constexpr int numbers = 1;

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add_weight(ExactSum sum, ExactSum squares,
                                                     double weight) {
    sum.add<Atomic>(weight);
    squares.add<Atomic>(rounded_product(weight, weight));
  }

  struct Tally {
    std::uint64_t words[hidden_planes];

    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ExactSum plane(int k) { return {words + k, 2}; }
    KOKKOS_FORCEINLINE_FUNCTION void add(Entry entry) {
      add_weight<false>(plane(0), plane(1), entry.weight);
    }
    [[nodiscard]] KOKKOS_INLINE_FUNCTION bool empty() const {
      std::uint64_t bits = 0;
      for (const std::uint64_t word : words) bits |= word;
      return bits == 0;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION static ExactSum plane(const Totals& totals, int k, Cell cell) {
    return {totals.hidden_word(k * ExactSum::words, cell), totals.hidden_pitch};
  }

  template <bool Atomic>
  KOKKOS_INLINE_FUNCTION static void add(const Totals& to, Index /*row*/, Cell cell,
                                         const Tally& tally) {
    KARYON_NO_UNROLL
    for (int k = 0; k < hidden_planes; ++k)
      plane(to, k % 2, cell).add_word<Atomic>(k / 2, tally.words[k]);
  }
};

template <class Kind>
inline constexpr bool is_exact = std::is_same_v<Kind, ExactWeighing>;

/// Adds one sample to the totals.
template <class Kind, bool Atomic>
KOKKOS_FORCEINLINE_FUNCTION void add_entry(const Totals& to, Index row, Cell cell, Entry entry) {
  if constexpr (is_exact<Kind>) {
    Kind::template add_weight<Atomic>(Kind::plane(to, 0, cell), Kind::plane(to, 1, cell),
                                      entry.weight);
  } else {
    typename Kind::Tally tally{};
    tally.add(entry);
    Kind::template add<Atomic>(to, row, cell, tally);
  }
}

}  // namespace karyon::detail
