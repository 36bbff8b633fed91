#include "math/roots.hpp"

#include "backend/spaces.hpp"

namespace karyon::detail::math {

namespace {

/// exp(-i pi t) for t in [0, 1]. Only the first octant is evaluated, where the angle's own rounding
/// costs least.
KOKKOS_FUNCTION ComplexPoint<double> turn_clockwise(double t) {
  const bool obtuse = t > 0.5;
  const double acute = obtuse ? 1 - t : t;
  const bool steep = acute > 0.25;
  const double angle = Kokkos::numbers::pi * (steep ? 0.5 - acute : acute);
  const double cosine = steep ? Kokkos::sin(angle) : Kokkos::cos(angle);
  const double sine = steep ? Kokkos::cos(angle) : Kokkos::sin(angle);
  return {obtuse ? -cosine : cosine, -sine};
}

struct FillComplexRoots {
  ComplexPoint<double>* table;
  TableShape shape;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const Node node(shape, slot);
    table[slot] = turn_clockwise((node.index + 0.25) / (1 << node.level));
  }
};

}  // namespace

void fill_complex_roots(Executor exec, const char* label, TableShape shape,
                        ComplexPoint<double>* table) {
  for_each_index(exec, label, Index{1} << shape.log_size, FillComplexRoots{table, shape});
}

}  // namespace karyon::detail::math
