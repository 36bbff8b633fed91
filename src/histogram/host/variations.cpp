// Many weights for each sample, on the host. Each thread owns some of the cells, and adds the
// weights of their samples straight to the totals, with neither copies nor atomics.
#include "histogram/host/parts.hpp"

namespace karyon::detail::histogram_kernels {

namespace {

/// Neighbours share lines of memory, and so an owner. Their groups are dealt out at random, so that
/// a peak has many owners.
KARYON_INLINE Cell owner_of(Cell cell, Cell owners) {
  constexpr Cell golden_ratio = 0x9e3779b9;
  return (cell / cells_of_an_owner * golden_ratio >> 16) * owners >> 16;
}

template <class T>
KARYON_INLINE void add_weights(const T* weights, Variations variations, double* __restrict sums,
                               double* __restrict squares) {
  Cell v = 0;
  for (; variations.stride == 1 && v + lanes<double> <= variations.count; v += lanes<double>) {
    const Vector<double> some = to_doubles(weights + v);
    store(sums + v, load(sums + v) + some);
    store(squares + v, load(squares + v) + some * some);
  }
  KARYON_NO_UNROLL
  for (; v < variations.count; ++v) {
    const double weight = weights[v * variations.stride];
    sums[v] += weight;
    squares[v] += weight * weight;
  }
}

template <class T>
void sum_own_cells(const Points& points, const Cell* cells, const Totals totals,
                   Variations variations, Cell owner, Cell owners) {
  constexpr int ahead = 8;
  const Column& column = points.column[Operands::weights];
  const Cell nowhere = points.nowhere();
  const auto total = [&](int plane, int i) {
    return &totals.shown(plane, cells[i] * variations.count);
  };
  const auto weights = [&](int i) {
    return static_cast<const T*>(column.data) + offset_of(column, points.position_of(0, i).index);
  };
  for (int next = 0; next < points.size;) {
    int own[2 * chunk_size];
    int count = 0;
    while (count < chunk_size && next < points.size) {
      for (const int end = smaller(next + chunk_size, points.size); next < end; ++next) {
        own[count] = next;
        count += (owner_of(cells[next], owners) == owner) & (cells[next] < nowhere);
      }
    }
    for (int k = -ahead; k < count; ++k) {
      if (k + ahead < count) {
        for (const int plane : {0, 1}) {
          __builtin_prefetch(total(plane, own[k + ahead]), 1);
          __builtin_prefetch(total(plane, own[k + ahead]) + variations.count - 1, 1);
        }
      }
      if (k >= 0) add_weights(weights(own[k]), variations, total(0, own[k]), total(1, own[k]));
    }
  }
}

}  // namespace

void sum_variations_on_host(Executor exec, const Points& points, const Cell* cells,
                            const Totals& totals, Variations variations) {
  const int owners =
      worker_count(exec, Index{points.size} * variations.count, min_items_per_worker);
  const bool floats = points.column[Operands::weights].type == Column::Type::f32;
  for_each_worker(exec, "karyon::histogram::sum_own_cells", owners, owners, [&](WorkerRange own) {
    (floats ? sum_own_cells<float> : sum_own_cells<double>)(points, cells, totals, variations,
                                                            own.worker, owners);
  });
}

}  // namespace karyon::detail::histogram_kernels
