// Folding a third-order kernel: h(i, j, l) is the sum of k over the distinct orderings of i, j, l.
#include "support/spaces.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class T>
struct Fold {
  Strided<const T, 3> kernel;
  FoldedLayout layout;
  T* folded;

  [[nodiscard]] KOKKOS_FUNCTION T padded(int i, int j, int l) const {
    const bool inside = i < kernel.extent[0] && j < kernel.extent[1] && l < kernel.extent[2];
    return inside ? kernel(i, j, l) : 0;
  }

  [[nodiscard]] KOKKOS_FUNCTION T coefficient(int i, int j, int l) const {
    if (l < j) return 0;
    if (i == l) return padded(i, j, l);
    const T rotations = padded(i, j, l) + padded(j, l, i) + padded(l, i, j);
    if (i == j || j == l) return rotations;
    return rotations + padded(l, j, i) + padded(j, i, l) + padded(i, l, j);
  }

  /// Fills one row.
  KOKKOS_FUNCTION void operator()(Index index) const {
    int row = static_cast<int>(index);
    int band = 0;
    for (; row >= layout.rows(band); ++band) row -= layout.rows(band);
    int j = static_cast<int>((Kokkos::sqrt(8.0F * static_cast<float>(row) + 1) - 1) / 2) + 1;
    while (FoldedLayout::rows_before(j) > row) --j;
    const int i = row - FoldedLayout::rows_before(j);
    const int first_lag = layout.end(band) - layout.width;
    for (int l = 0; l < layout.width; ++l) {
      folded[index * layout.width + l] = coefficient(i, j, first_lag + l);
    }
  }
};

}  // namespace

template <class T>
void fold(Executor exec, Strided<const T, 3> kernel, FoldedLayout layout, T* folded) {
  for_each_index(exec, "karyon::volterra::fold", layout.size() / layout.width,
                 Fold<T>{kernel, layout, folded});
}

template void fold(Executor, Strided<const float, 3>, FoldedLayout, float*);
template void fold(Executor, Strided<const double, 3>, FoldedLayout, double*);

}  // namespace karyon::detail::volterra_kernels
