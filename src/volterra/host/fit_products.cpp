// The products of a fit on the host. Vectors run along time, and a tile of sums stays in registers.
#include <algorithm>

#include "backend/vector.hpp"
#include "volterra/fit_kernels.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

constexpr bool has_32_registers = vector_bytes == 64;

template <class W>
KARYON_INLINE Lanes<W> load_times(const double* cell, Index pitch) {
  if constexpr (is_complex<W>) return {load(cell), load(cell + pitch)};
  return from_real<Lanes<W>>(load(cell));
}

template <class W>
KARYON_INLINE W sum_over_times(const Lanes<W>& sums) {
  if constexpr (is_complex<W>) {
    return {sum_of_lanes<double>(sums.re), sum_of_lanes<double>(sums.im)};
  } else {
    return sum_of_lanes<double>(sums);
  }
}

/// The leaders of `products` are the chunk's last. A tile past their end repeats the last.
template <class W, int Leaders, int Columns>
[[gnu::noinline]] void multiply_tile(const Chunk<W>& chunk, const Products<W>& products,
                                     int first_leader, int first_column, Lags times) {
  const auto leaders = static_cast<int>(products.extent[1]);
  const double* left[Leaders];
  const double* right[Columns];
  for (int i = 0; i < Leaders; ++i)
    left[i] = chunk.at(chunk.run_count - leaders + smaller(first_leader + i, leaders - 1), 0);
  for (int j = 0; j < Columns; ++j)
    right[j] = chunk.column_at(smaller(first_column + j, chunk.column_count - 1), 0);

  Lanes<W> sums[Leaders][Columns] = {};
  const Index pitch = chunk.pitch;
  for (Index time = times.begin; time < times.end; time += lanes<double>) {
    Lanes<W> a[Leaders];
    KARYON_UNROLL
    for (int i = 0; i < Leaders; ++i) a[i] = load_times<W>(left[i] + time, pitch);
    KARYON_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const Lanes<W> b = load_times<W>(right[j] + time, pitch);
      KARYON_UNROLL
      for (int i = 0; i < Leaders; ++i) sums[i][j] = add_conjugate_product(sums[i][j], a[i], b);
    }
  }
  KARYON_UNROLL
  for (int i = 0; i < Leaders; ++i) {
    KARYON_UNROLL
    for (int j = 0; j < Columns; ++j) {
      if (first_leader + i >= leaders || first_column + j >= chunk.column_count) continue;
      W& total = products(0, first_leader + i, first_column + j);
      total = (times.begin == 0 ? W{} : total) + sum_over_times<W>(sums[i][j]);
    }
  }
}

/// The threads share out the tiles, so the sums do not depend on their number.
template <class W, int Leaders, int Columns>
void multiply_in_tiles(Executor exec, const char* label, const Chunk<W>& chunk, int length,
                       const Products<W>& products) {
  constexpr int block = 512;  // a tile's leaders stay in the first-level cache
  const int across = ceil_div(chunk.column_count, Columns);
  const Index tiles = ceil_div(products.extent[1], Leaders) * across;
  const int workers = worker_count(exec, tiles, ceil_div(1 << 14, larger(length, 1)));
  for_each_worker(exec, label, tiles, workers, [&](WorkerRange own) {
    for (int begin = 0; begin < length; begin += block) {
      for (auto tile = static_cast<int>(own.begin); tile < own.end; ++tile)
        multiply_tile<W, Leaders, Columns>(chunk, products, tile / across * Leaders,
                                           tile % across * Columns,
                                           Lags{0, length}.part(begin, block));
    }
  });
}

template <class W>
void subtract_model(const Chunk<W>& chunk, const W* model, int first) {
  constexpr int vectors = has_32_registers ? fit_step / lanes<double> : 4;
  double* const y = chunk.at(chunk.run_count - 1, 0);
  const Index pitch = chunk.pitch;
  for (int time = first; time < first + fit_step; time += vectors * lanes<double>) {
    Lanes<W> sums[vectors];
    KARYON_UNROLL
    for (Index v = 0; v < vectors; ++v)
      sums[v] = load_times<W>(y + time + v * lanes<double>, pitch);
    for (int column = 0; column < chunk.column_count - 1; ++column) {
      const Lanes<W> c = spread(-model[column]);
      const double* const own = chunk.column_at(column, time);
      KARYON_UNROLL
      for (Index v = 0; v < vectors; ++v)
        sums[v] = add_product(sums[v], c, load_times<W>(own + v * lanes<double>, pitch));
    }
    KARYON_UNROLL
    for (Index v = 0; v < vectors; ++v) {
      store(y + time + v * lanes<double>, real_part(sums[v]));
      if constexpr (is_complex<W>) store(y + pitch + time + v * lanes<double>, sums[v].im);
    }
  }
  for (int time = chunk.length; time < first + fit_step; ++time) chunk.write(y + time, {});
}

}  // namespace

template <class W>
void multiply_leaders_on_host(Executor exec, const Chunk<W>& chunk, const Products<W>& products) {
  constexpr int leaders = (has_32_registers ? 4 : 3) - (is_complex<W> ? 1 : 0);
  constexpr int columns = (has_32_registers ? 6 : 4) - (is_complex<W> ? 2 : 0);
  multiply_in_tiles<W, leaders, columns>(exec, "karyon::volterra::multiply_leaders", chunk,
                                         chunk.core_length(), products);
}

template <class W>
void multiply_residual_on_host(Executor exec, const Chunk<W>& chunk, const W* model,
                               const Products<W>& products) {
  const Index steps = chunk.padded_length() / fit_step;
  for_each_worker(exec, "karyon::volterra::subtract_model", steps, worker_count(exec, steps, 8),
                  [&](WorkerRange own) {
                    for (auto step = static_cast<int>(own.begin); step < own.end; ++step)
                      subtract_model(chunk, model, step * fit_step);
                  });
  multiply_in_tiles<W, 1, 6>(exec, "karyon::volterra::multiply_residual", chunk,
                             chunk.padded_length(), products);
}

KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_leaders_on_host)
KARYON_INSTANTIATE(KARYON_DOUBLES, multiply_residual_on_host)

}  // namespace karyon::detail::volterra_kernels
