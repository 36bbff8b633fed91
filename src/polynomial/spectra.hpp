// A checked call of a transform's plan, and the algorithms for it.
#pragma once

#include <karyon/polynomial/detail/calls.hpp>

#include "backend/execution.hpp"
#include "core/instantiate.hpp"
#include "polynomial/domains.hpp"
#include "polynomial/target_ring.hpp"

#define KARYON_DOMAINS(EACH, name) \
  EACH(name, ComplexDomain) EACH(name, GoldilocksDomain) EACH(name, PrimeDomain)
#define KARYON_SPECTRUM_NUMBERS(EACH, name) EACH(name, Complex<double>) EACH(name, std::uint64_t)

namespace karyon::detail::polynomial_kernels {

template <class DomainType, Direction Way>
struct TransformCall {
  using Domain = DomainType;
  using Number = typename Domain::Number;
  using Point = typename Domain::Point;
  static constexpr int fold = Domain::fold;

  Domain domain;
  int log_size;
  Index batch;
  Rows<const Number> from;
  Rows<Number> to;
  std::byte* workspace;
  Index workspace_bytes;

  /// The points first + k step of a row. Each branch starts all its loads before it uses one.
  template <int Count>
  KARYON_INLINE void read(Index row, int first, int step, Point (&x)[Count]) const {
    if (Way == Direction::forward && from.in_integers) {
      const auto& view = from.integers;
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) {
        std::int32_t parts[fold];
        for (int part = 0; part < fold; ++part)
          parts[part] = (&view(row, first))[(k * step + (part << log_size)) * view.stride[1]];
        x[k] = domain.from_integers(parts);
      }
    } else {
      move(&from.numbers(row, first), step * from.numbers.stride[1], x);
    }
    KARYON_UNROLL
    for (Point& point : x) point = domain.template enter<Way>(point);
  }

  template <int Count>
  KARYON_INLINE void write(Index row, int first, int step, Point (&x)[Count]) const {
    KARYON_UNROLL
    for (Point& point : x) point = domain.template leave<Way>(point);
    if (Way == Direction::inverse && to.in_integers) {
      const auto& view = to.integers;
      KARYON_UNROLL
      for (int k = 0; k < Count; ++k) {
        for (int part = 0; part < fold; ++part) {
          (&view(row, first))[(k * step + (part << log_size)) * view.stride[1]] =
              domain.to_integer(x[k], part);
        }
      }
    } else {
      move(&to.numbers(row, first), step * to.numbers.stride[1], x);
    }
  }

 private:
  /// Loads const cells and stores others, as whole points where they are aligned for that.
  template <class Cell, int Count>
  KARYON_INLINE static void move(Cell* cells, Index step, Point (&x)[Count]) {
    if constexpr (alignof(Cell) < alignof(Point)) {
      using Aligned = std::conditional_t<std::is_const_v<Cell>, const Point, Point>;
      if (reinterpret_cast<std::uintptr_t>(cells) % alignof(Aligned) == 0)
        return move(reinterpret_cast<Aligned*>(cells), step, x);
    }
    KARYON_UNROLL
    for (int k = 0; k < Count; ++k) {
      if constexpr (std::is_const_v<Cell>) {
        x[k] = converted<Point>(cells[k * step]);
      } else {
        cells[k * step] = converted<Cell>(x[k]);
      }
    }
  }

  template <class To, class From>
  KARYON_INLINE static To converted(const From& x) {
    if constexpr (std::is_same_v<To, From>) {
      return x;
    } else {
      return {x.re, x.im};
    }
  }
};

template <class Domain>
using Forward = TransformCall<Domain, Direction::forward>;
template <class Domain>
using Inverse = TransformCall<Domain, Direction::inverse>;

/// Fewer than 8 points, on any back end: one thread for each polynomial.
template <class Domain>
struct FewPointTransforms {
  static void run(Executor exec, const Forward<Domain>& call);
  static void run(Executor exec, const Inverse<Domain>& call);
};

/// A team for each polynomial that fits in scratch, or else for each block of it.
template <class Domain>
struct DeviceTransforms {
  static Index workspace_bytes(int log_size);
  static void run(Executor exec, const Forward<Domain>& call);
  static void run(Executor exec, const Inverse<Domain>& call);
};

template <class Domain>
struct HostTransforms {
  static Index workspace_bytes(Executor exec, int log_size);
  static void run(Executor exec, const Forward<Domain>& call);
  static void run(Executor exec, const Inverse<Domain>& call);
};

/// c = a b, or c += a b. A `b` of one row has a stride of 0.
template <class Number>
void multiply_pointwise(Executor exec, const TargetRing& ring, Strided<const Number, 2> a,
                        Strided<const Number, 2> b, Strided<Number, 2> c, bool accumulate);

}  // namespace karyon::detail::polynomial_kernels
