// The products of a fit on the host. Vectors run along time, and a tile of sums stays in registers.
#include "volterra/host/fit_rows.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

template <class W>
KARYON_INLINE W sum_over_times(const Lanes<W>& sums) {
  if constexpr (is_complex<W>) {
    return {sum_of_lanes<double>(sums.re), sum_of_lanes<double>(sums.im)};
  } else {
    return sum_of_lanes<double>(sums);
  }
}

template <class W, int Leaders, int Columns>
[[gnu::noinline]] void multiply_tile(double* const (&left)[Leaders],
                                     double* const (&right)[Columns], int times,
                                     W (&totals)[Leaders][Columns]) {
  const auto at = [](double* row, Index time) { return BlockRows<W>::planes(row).vector(time); };
  Lanes<W> sums[Leaders][Columns] = {};
  for (Index time = 0; time < times; time += lanes<double>) {
    Lanes<W> a[Leaders];
    KARYON_UNROLL
    for (int i = 0; i < Leaders; ++i) a[i] = at(left[i], time);
    KARYON_UNROLL
    for (int j = 0; j < Columns; ++j) {
      // Or GCC loads it again for each leader, across two cache lines.
      Lanes<W> b = at(right[j], time);
      if constexpr (is_complex<W>) {
        b = {unfused(b.re), unfused(b.im)};
      } else {
        b = unfused(b);
      }
      KARYON_UNROLL
      for (int i = 0; i < Leaders; ++i) sums[i][j] = add_conjugate_product(sums[i][j], a[i], b);
    }
  }
  KARYON_UNROLL
  for (int k = 0; k < Leaders * Columns; ++k)
    totals[k / Columns][k % Columns] = sum_over_times<W>(sums[k / Columns][k % Columns]);
}

/// One part of a chunk's times, block by block.
template <class T>
class FitPart {
 public:
  using W = Wide<T>;
  using Rows = BlockRows<T>;

  FitPart(const Chunk<T>& chunk, const Patches& patches, const Products<W>& products, int part,
          double* memory)
      : chunk_(chunk), patches_(patches), products_(products), part_(part), rows_(chunk, memory) {}

  void multiply_leaders(const Patch& patch) const {
    constexpr int leaders = (vector_bytes == 64 ? 4 : 3) - (is_complex<W> ? 1 : 0);
    constexpr int columns = (vector_bytes == 64 ? 6 : 4) - (is_complex<W> ? 2 : 0);
    if (chunk_.mirrors(patch.leaders, patch.columns)) return;
    clear(patch.leaders, patch.columns);
    for_each_block(chunk_.core_length(), [&](Lags times) {
      rows_.write(patch, times);
      for (int i = patch.leaders.begin; i < patch.leaders.end; i += leaders) {
        const Lags own = patch.leaders.part(i, leaders);
        for (int j = patch.columns.begin; j < patch.columns.end; j += columns) {
          const Lags some = patch.columns.part(j, columns);
          if (chunk_.mirrors(own, some)) continue;
          add_tile<leaders, columns>(
              own, some, times.size(), [&](int run) { return rows_.leader(patch, run); },
              [&](int column) { return rows_.column(patch, column); });
        }
      }
    });
  }

  void multiply_residual(const W* weights) const {
    constexpr int columns = 6;
    clear({0, 1}, {0, chunk_.column_count});
    const Planes<W> residual = Rows::planes(rows_.residual());
    for_each_block(chunk_.length, [&](Lags times) {
      const int count = round_up(times.size(), Rows::step);
      for (int number = 0; number < patches_.across; ++number) {
        const Patch patch = patches_.at(chunk_, number);
        rows_.write(patch, times);
        add_to_residual(patch, weights, count);
      }
      for (int time = times.size(); time < count; ++time) residual.set(time, {});
      // The rows of the last patch are still there.
      for (int number = patches_.across - 1; number >= 0; --number) {
        const Patch patch = patches_.at(chunk_, number);
        if (number < patches_.across - 1) rows_.write(patch, times);
        const auto column_at = [&](int column) {
          return column == chunk_.column_count - 1 ? rows_.residual() : rows_.column(patch, column);
        };
        for (int j = patch.columns.begin; j < patch.columns.end; j += columns)
          add_tile<1, columns>(
              {0, 1}, patch.columns.part(j, columns), times.size(),
              [&](int /*run*/) { return rows_.residual(); }, column_at);
      }
    });
  }

 private:
  template <class Visit>
  void for_each_block(int length, const Visit& visit) const {
    const int each = round_up(ceil_div(length, patches_.parts), Rows::step);
    const Lags own = Lags{0, length}.part(part_ * each, each);
    for (int first = own.begin; first < own.end; first += host_fit_block)
      visit(own.part(first, host_fit_block));
  }

  void clear(Lags leaders, Lags columns) const {
    for (int i = leaders.begin; i < leaders.end; ++i)
      std::fill_n(&products_(part_, i, columns.begin), columns.size(), W{});
  }

  /// A tile past the end repeats the last row.
  template <int Leaders, int Columns, class LeaderAt, class ColumnAt>
  void add_tile(Lags leaders, Lags columns, int times, const LeaderAt& leader_at,
                const ColumnAt& column_at) const {
    double* left[Leaders];
    double* right[Columns];
    for (int i = 0; i < Leaders; ++i)
      left[i] = leader_at(smaller(leaders.begin + i, leaders.end - 1));
    for (int j = 0; j < Columns; ++j)
      right[j] = column_at(smaller(columns.begin + j, columns.end - 1));
    W totals[Leaders][Columns];
    multiply_tile(left, right, times, totals);
    for (int i = 0; i < leaders.size(); ++i) {
      W* const sums = &products_(part_, leaders.begin + i, columns.begin);
      for (int j = 0; j < columns.size(); ++j) sums[j] = sums[j] + totals[i][j];
    }
  }

  void add_to_residual(const Patch& patch, const W* weights, int count) const {
    const Planes<W> residual = Rows::planes(rows_.residual());
    for (Index time = 0; time < count; time += Rows::step) {
      Lanes<W> sums[Rows::step_vectors] = {};
      KARYON_UNROLL
      for (Index v = 0; v < Rows::step_vectors; ++v) {
        if (patch.columns.begin > 0) sums[v] = residual.vector(time + v * Rows::width);
      }
      for (int column = patch.columns.begin; column < patch.columns.end; ++column) {
        const Lanes<W> weight = spread(weights[column]);
        const Planes<W> own = Rows::planes(rows_.column(patch, column) + time);
        KARYON_UNROLL
        for (Index v = 0; v < Rows::step_vectors; ++v)
          sums[v] = add_product(sums[v], weight, own.vector(v * Rows::width));
      }
      KARYON_UNROLL
      for (Index v = 0; v < Rows::step_vectors; ++v)
        residual.set_vector(time + v * Rows::width, sums[v]);
    }
  }

  const Chunk<T>& chunk_;
  const Patches& patches_;
  const Products<W>& products_;
  int part_;
  Rows rows_;
};

}  // namespace

template <class T>
Index fit_workspace_size(int rows) {
  return BlockRows<T>::size(rows);
}

template <class T>
void multiply_on_host(Executor exec, const Chunk<T>& chunk, const Patches& patches,
                      const Wide<T>* weights, const Products<Wide<T>>& products,
                      std::span<double> workspace) {
  const int per_part = weights == nullptr ? patches.count() : 1;
  const Index items = Index{patches.parts} * per_part;
  const Index each = fit_workspace_size<T>(patches.rows);
  const char* const label = weights == nullptr ? "karyon::volterra::multiply_leaders"
                                               : "karyon::volterra::multiply_residual";
  for_each_worker(exec, label, items, worker_count(exec, items), [&](WorkerRange own) {
    for (auto item = static_cast<int>(own.begin); item < own.end; ++item) {
      const FitPart<T> part(chunk, patches, products, item / per_part,
                            &workspace[own.worker * each]);
      if (weights == nullptr) part.multiply_leaders(patches.at(chunk, item % per_part));
      if (weights != nullptr) part.multiply_residual(weights);
    }
  });
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, fit_workspace_size)
KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, multiply_on_host)

}  // namespace karyon::detail::volterra_kernels
