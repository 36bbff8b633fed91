// A checked call of a transform's plan, and the algorithms for it.
#pragma once

#include "backend/execution.hpp"
#include "core/instantiate.hpp"
#include "polynomial/cells.hpp"
#include "polynomial/items.hpp"

namespace karyon::detail::polynomial_kernels {

/// The rows of a View, for all primes in turn. Its strides count in cells.
template <class Byte>
struct CellRows {
  Byte* data;
  CellKind cell;
  int cell_bytes;
  Index item_stride;
  Index gap;
  Index stride;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Byte* row(Index item, int prime) const {
    return data + (item * item_stride + prime * gap) * cell_bytes;
  }
  [[nodiscard]] bool is_interleaved() const { return item_stride < stride; }
};

/// What every call of a plan has.
struct SpectraCall {
  RingKind arithmetic;
  const std::byte* domains;
  int log_size;
  Index batch;  ///< times the primes
  PrimeTurns turns;

  template <class Domain>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Domain domain_of(int prime) const {
    if constexpr (Domain::fold == 2) {
      return {power_of_two(-log_size)};
    } else {
      return reinterpret_cast<const Domain*>(domains)[prime];
    }
  }
};

struct AnyTransform : SpectraCall {
  Direction way;
  bool bit_reversed;
  const std::byte* roots;
  CellRows<const std::byte> from;
  CellRows<std::byte> to;
  std::byte* workspace;
  Index workspace_bytes;
};

template <class Domain, Direction Way>
struct TransformCall : AnyTransform {
  using Point = typename Domain::Point;

  template <class Lanes = OneLane>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto ring_of(Index item) const {
    const int prime = turns.prime_of(item);
    const auto* const tables = reinterpret_cast<const typename Domain::Root*>(roots);
    return domain_of<Domain>(prime).template ring<Lanes>(tables + (Index{prime} << log_size));
  }

  /// The points first + k step of a row.
  template <int Count>
  KARYON_INLINE void read(Index item, int first, int step, Point (&x)[Count]) const {
    const int prime = turns.prime_of(item);
    CellReader<Domain, Way>{domain_of<Domain>(prime), from.row(item, prime), from.cell, from.stride,
                            1 << log_size}
        .read(first, step, x);
  }

  template <int Count>
  KARYON_INLINE void write(Index item, int first, int step, const Point (&x)[Count]) const {
    const int prime = turns.prime_of(item);
    CellWriter<Domain, Way>{domain_of<Domain>(prime), to.row(item, prime), to.cell, to.stride,
                            1 << log_size}
        .write(first, step, x);
  }
};

/// Calls `function` with the TransformCall of its direction.
template <class Domain, class Function>
void with_direction(const AnyTransform& call, const Function& function) {
  if (call.way == Direction::forward)
    return function(TransformCall<Domain, Direction::forward>{call});
  function(TransformCall<Domain, Direction::inverse>{call});
}

/// Fewer than 8 points, on any back end: one thread for each polynomial.
void transform_few_points(Executor exec, const AnyTransform& call);

/// A team for each polynomial that fits in scratch, or else for each block of it.
template <class Domain>
void transform_on_device(Executor exec, const AnyTransform& call);

inline Index device_transform_bytes(int log_size) {
  return log_size > max_team_log_size ? Index{64} << 20 : 0;
}

void transform_on_host(Executor exec, const AnyTransform& call);
Index host_transform_bytes(Executor exec, Index length);

/// c = a b, or c += a b. All have one kind of cell.
struct PointwiseCall : SpectraCall {
  CellRows<const std::byte> a;
  CellRows<const std::byte> b;
  CellRows<std::byte> c;
  bool accumulate;
};

void multiply_pointwise(Executor exec, const PointwiseCall& call);

/// For residues in contiguous rows that fill any vector.
void multiply_pointwise_on_host(Executor exec, const PointwiseCall& call);
inline constexpr int min_host_pointwise_log_size = 4;

}  // namespace karyon::detail::polynomial_kernels
