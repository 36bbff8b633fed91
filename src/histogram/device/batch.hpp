// How a GPU thread reads samples.
#pragma once

#include "backend/teams.hpp"
#include "backend/words.hpp"
#include "histogram/problem.hpp"

namespace karyon::detail::histogram_kernels {

/// The samples that a thread takes at once, in packets that are `step` apart. Two packets keep
/// enough loads in flight, and pay for asking the samples' type and the axis' rule.
template <int Packets = 2>
struct Batch {
  static constexpr int size = Packets * batch_packet;
  static constexpr unsigned whole = (1U << size) - 1;

  Index row;
  int first;
  int step;
  unsigned present = whole;  ///< a bit for each sample that lies within the row

  KOKKOS_FORCEINLINE_FUNCTION Batch(Index in_row, int start, int distance, int row_size)
      : row(in_row), first(start), step(distance) {
    if (first >= 0 && first + offset(size - 1) < row_size) return;
    present = 0;
    KARYON_NO_UNROLL
    for (int k = 0; k < size; ++k) {
      if (first + offset(k) >= 0 && first + offset(k) < row_size) present |= 1U << k;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Batch(const Points& points, int start, int distance)
      : Batch(0, start, distance, points.size) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset(int k) const {
    return k / batch_packet * step + k % batch_packet;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const {
    return (present >> k & 1) != 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_whole() const { return present == whole; }

  /// Calls `take(k, sample)` for every k, with 0 for what is not present.
  template <class T, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Column& column, const Take& take) const {
    const Strided<const T, 2> samples = typed<T>(column);
    using Four = Packet<T, batch_packet>;
    const Index start = row * samples.stride[0] + first;
    const auto address = reinterpret_cast<std::uintptr_t>(samples.data) + start * sizeof(T);
    Four found[Packets];
    if (is_whole() && samples.stride[1] == 1 && address % alignof(Four) == 0) {
      KARYON_UNROLL
      for (int p = 0; p < Packets; ++p) {
        found[p] = *reinterpret_cast<const Four*>(samples.data + start + p * step);
      }
    } else {
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) {
        found[k / batch_packet].value[k % batch_packet] =
            has(k) ? samples(row, first + offset(k)) : T{0};
      }
    }
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) take(k, found[k / batch_packet].value[k % batch_packet]);
  }
};

/// The same for samples of any rank, which `start` numbers with each line padded to whole packets.
template <int Packets = 2>
struct FieldBatch {
  static constexpr int size = Packets * batch_packet;
  static constexpr unsigned whole_packet = (1U << batch_packet) - 1;

  int along[Packets];
  unsigned outer[Packets][Column::last] = {};
  unsigned present = 0;
  bool planar;  ///< only the last two indices count

  KOKKOS_FORCEINLINE_FUNCTION FieldBatch(const Points& points, int start, int distance)
      : planar(points.extent(0) == 1 && points.extent(1) == 1) {
    const auto line = static_cast<int>(points.line());
    KARYON_UNROLL
    for (int p = 0; p < Packets; ++p) {
      int rest = along[p] = start + p * distance;
      if (!points.flat && rest < points.places) {
        along[p] = points.by_padded_line.pop_digit(rest);
        outer[p][2] = planar ? rest : points.by_extent_2.pop_digit(rest);
        if (!planar) outer[p][1] = points.by_extent_1.pop_digit(rest);
        if (!planar) outer[p][0] = rest;
      }
      const unsigned before_end = (1U << larger(smaller(line - along[p], batch_packet), 0)) - 1;
      present |= (before_end & whole_packet << larger(-along[p], 0)) << p * batch_packet;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const {
    return (present >> k & 1) != 0;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_whole() const {
    return present == (1U << size) - 1;
  }

  /// The offset of packet p in a column.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index start_of(const Column& column, int p) const {
    const Index start = along[p] * column.stride[Column::last] + outer[p][2] * column.stride[2];
    return planar ? start : start + outer[p][1] * column.stride[1] + outer[p][0] * column.stride[0];
  }

  template <class T, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Column& column, const Take& take) const {
    using Four = Packet<T, batch_packet>;
    const Index stride = column.stride[Column::last];
    const auto* const data = static_cast<const T*>(column.data);
    Index starts[Packets];
    std::uintptr_t address_bits = 0;
    KARYON_UNROLL
    for (int p = 0; p < Packets; ++p) {
      starts[p] = start_of(column, p);
      address_bits |= reinterpret_cast<std::uintptr_t>(data) + starts[p] * sizeof(T);
    }
    T found[size];
    if (is_whole() && stride == 1 && address_bits % alignof(Four) == 0) {
      KARYON_UNROLL
      for (int p = 0; p < Packets; ++p) {
        const Four packet = *reinterpret_cast<const Four*>(data + starts[p]);
        KARYON_UNROLL
        for (int k = 0; k < batch_packet; ++k) found[p * batch_packet + k] = packet.value[k];
      }
    } else if (is_whole() && stride == 0) {
      KARYON_UNROLL
      for (int k = 0; k < size; ++k) found[k] = data[starts[k / batch_packet]];
    } else {
      KARYON_UNROLL
      for (int k = 0; k < size; ++k)
        found[k] = has(k) ? data[starts[k / batch_packet] + k % batch_packet * stride] : T{0};
    }
    KARYON_UNROLL
    for (int k = 0; k < size; ++k) take(k, found[k]);
  }
};

/// Calls `take(k, sample)` with the samples in their own type.
template <class AnyBatch, class Take>
KOKKOS_FORCEINLINE_FUNCTION void read_any_type(const AnyBatch& batch, const Column& column,
                                               const Take& take) {
  with_type(column, [&](const auto& samples) {
    batch.template read<std::remove_cvref_t<decltype(*samples.data)>>(column, take);
  });
}

template <class AnyBatch, class Take>
KOKKOS_FORCEINLINE_FUNCTION void read_reals(const AnyBatch& batch, const Column& column,
                                            const Take& take) {
  if (column.type == Column::Type::f32) return batch.template read<float>(column, take);
  batch.template read<double>(column, take);
}

/// How many samples before its start a row's batches must begin, so that its packets are aligned.
KOKKOS_FORCEINLINE_FUNCTION int head_start(const Points& points, Index row = 0) {
  const Column& column = points.column[0];
  if (!points.flat || column.stride[Column::last] != 1) return 0;
  const auto element = reinterpret_cast<std::uintptr_t>(column.data) >> column.log_element_bytes;
  return static_cast<int>((element + row * column.stride[2]) % batch_packet);
}

/// A thread's share in bringing its team's next samples to the cache: one place of one column,
/// where the team takes `each` samples for each thread.
class Lookahead {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Lookahead(const Points& points, int rank, int each) {
    const int coordinates = points.variations > 0 ? 1 : points.grid.rank;
    const bool weighted = points.column[Operands::weights].is_given();
    const int columns = coordinates + weighted + points.column[Operands::values].is_given();
    const int own = pop_digit(rank, columns);
    const Column& column = points.column[own < coordinates                ? own
                                         : weighted && own == coordinates ? int{Operands::weights}
                                                                          : int{Operands::values}];
    const Index stride = column.stride[Column::last];
    const int offset = rank * columns * each;
    const auto start = reinterpret_cast<std::uintptr_t>(address_of(column, offset * stride));
    start_ = std::uintptr_t{kept_in_register(static_cast<std::uint32_t>(start >> 32))} << 32 |
             kept_in_register(static_cast<std::uint32_t>(start));
    stride_bytes_ = kept_in_register(static_cast<int>(stride << column.log_element_bytes));
    end_ = kept_in_register(points.flat && stride < 16 ? points.size - offset : -batch_packet);
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch(int first) const {
    const Index address = wide_multiply_add(first, stride_bytes_, static_cast<Index>(start_));
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (first < end_) prefetch_line(reinterpret_cast<const void*>(address));
  }

 private:
  std::uintptr_t start_;
  int stride_bytes_;
  int end_;
};

/// Whether all of a batch's numbers are the same.
template <int Size>
KOKKOS_FORCEINLINE_FUNCTION bool all_equal(const Cell (&numbers)[Size]) {
  Cell differences = 0;
  KARYON_UNROLL
  for (int k = 1; k < Size; ++k) differences |= numbers[k] ^ numbers[0];
  return differences == 0;
}

/// The element k of an array that stays in registers.
template <class T, int Size>
KOKKOS_FORCEINLINE_FUNCTION T picked(const T (&array)[Size], int k) {
  T element = array[0];
  KARYON_UNROLL
  for (int i = 1; i < Size; ++i) element = i == k ? array[i] : element;
  return element;
}

}  // namespace karyon::detail::histogram_kernels
