#include "math/roots.hpp"

#include "backend/spaces.hpp"
#include "math/unit_circle.hpp"

namespace karyon::detail::math {

namespace {

struct FillComplexRoots {
  ComplexPoint<double>* table;
  TableShape shape;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const Node node(shape, slot);
    table[shape.place_of(static_cast<int>(slot))] =
        turn_clockwise((node.index + 0.25) / (1 << node.level));
  }
};

}  // namespace

void fill_complex_roots(Executor exec, const char* label, TableShape shape,
                        ComplexPoint<double>* table) {
  for_each_index(exec, label, Index{1} << shape.log_size, FillComplexRoots{table, shape});
}

}  // namespace karyon::detail::math
