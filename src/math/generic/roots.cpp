#include "math/roots.hpp"

#include "backend/spaces.hpp"
#include "math/unit_circle.hpp"

namespace karyon::detail::math {

namespace {

KOKKOS_INLINE_FUNCTION ComplexPoint<double> root_of(int level, int node) {
  return turn_clockwise((node + 0.25) / (1 << level));
}

struct FillComplexRoots {
  ComplexPoint<double>* table;
  TableShape shape;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const Node node(shape, slot);
    table[shape.place_of(static_cast<int>(slot))] = root_of(node.level, node.index);
  }
};

struct FillScrambledRoots {
  ComplexPoint<double>* table;
  int log_size;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    const Node node({log_size}, slot);
    const int above = node.level < log_size / 3 * 3 ? node.level / 3 * 3 : node.level - 2;
    table[slot] =
        root_of(node.level, (node.index >> above << above) + reversed_bits(node.index, above));
  }
};

}  // namespace

void fill_scrambled_roots(Executor exec, const char* label, int log_size,
                          ComplexPoint<double>* table) {
  for_each_index(exec, label, Index{1} << log_size, FillScrambledRoots{table, log_size});
}

void fill_complex_roots(Executor exec, const char* label, TableShape shape,
                        ComplexPoint<double>* table) {
  for_each_index(exec, label, Index{1} << shape.log_size, FillComplexRoots{table, shape});
}

}  // namespace karyon::detail::math
