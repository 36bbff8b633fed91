// How a GPU thread reads samples.
#pragma once

#include "backend/teams.hpp"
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

  int index[Packets][Column::max_rank] = {};
  unsigned present = 0;

  KOKKOS_FORCEINLINE_FUNCTION FieldBatch(const Points& points, int start, int distance) {
    const auto line = static_cast<int>(points.line());
    KARYON_UNROLL
    for (int p = 0; p < Packets; ++p) {
      int rest = start + p * distance;
      int along = rest;
      if (!points.flat && rest < points.places) {
        along = points.by_padded_line.pop_digit(rest);
        index[p][2] = points.by_extent_2.pop_digit(rest);
        index[p][1] = points.by_extent_1.pop_digit(rest);
        index[p][0] = rest;
      }
      index[p][3] = along;
      const unsigned before_end = (1U << larger(smaller(line - along, batch_packet), 0)) - 1;
      present |= (before_end & whole_packet << larger(-along, 0)) << p * batch_packet;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const {
    return (present >> k & 1) != 0;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_whole() const {
    return present == (1U << size) - 1;
  }

  template <class T, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void read(const Column& column, const Take& take) const {
    using Four = Packet<T, batch_packet>;
    const Index stride = column.stride[Column::last];
    T found[size];
    KARYON_UNROLL
    for (int p = 0; p < Packets; ++p) {
      const auto* const data = static_cast<const T*>(column.data);
      const Index start = offset_of(column, index[p]);
      const auto address = reinterpret_cast<std::uintptr_t>(data) + start * sizeof(T);
      if (is_whole() && stride == 1 && address % alignof(Four) == 0) {
        const Four packet = *reinterpret_cast<const Four*>(data + start);
        KARYON_UNROLL
        for (int k = 0; k < batch_packet; ++k) found[p * batch_packet + k] = packet.value[k];
      } else {
        KARYON_UNROLL
        for (int k = 0; k < batch_packet; ++k)
          found[p * batch_packet + k] = has(p * batch_packet + k) ? data[start + k * stride] : T{0};
      }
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

/// The whole team asks for the samples from `first` on, `each` for each thread, which it reads
/// next.
template <int Each>
KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead(const Points& points, int rank, int first) {
  const int i = first + rank * Each;
  if (rank * Each % 16 != 0 || !points.flat || i >= points.size) return;
  const auto fetch = [&](const Column& column) {
    if (column.is_given()) prefetch_line(address_of(column, i * column.stride[Column::last]));
  };
  fetch(points.column[0]);
  fetch(points.column[Operands::weights]);
  fetch(points.column[Operands::values]);
  KARYON_NO_UNROLL
  for (int d = 1; d < points.grid.rank; ++d) fetch(points.column[d]);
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
