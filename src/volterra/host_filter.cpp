// The third-order filter on the host: consecutive outputs in the lanes of a few vectors.
#include <algorithm>

#include "support/workspace.hpp"
#include "volterra/algorithms.hpp"

namespace karyon::detail::volterra_kernels {
namespace {

/// 4 lags by 3 vectors: with 3 samples and a coefficient, that fills 16 registers exactly.
template <class T>
struct VectorTile {
  static constexpr int width = 4;
  static constexpr int outputs = 3;
  static constexpr int size = outputs * lanes<T>;
  using Value = Vector<T>;
  struct Row {
    T value[width];
  };

  const T* newest;  // of the first output

  static const Row& coefficients(const Row& row) { return row; }
  [[nodiscard]] Value sample(int output, int lag) const {
    return load(newest + output * lanes<T> - lag);
  }
};

/// Kept out of line, so that its loops have every register to themselves.
template <class T>
[[gnu::noinline]] void filter_tile(const T* newest, const T* folded, int memory, T* y) {
  using Tile = VectorTile<T>;
  FoldedSum<Tile> sum;
  sum.add(Tile{newest}, reinterpret_cast<const typename Tile::Row*>(folded), memory, 0, 1);
  for (int n = 0; n < Tile::outputs; ++n) store(y + n * lanes<T>, sum.y[n]);
}

/// Filters the outputs [first, first + count) from a contiguous copy of their samples.
template <class T, int BlockSize>
void filter_block(const Signals<T>& signals, const T* folded, Index first, int count) {
  const int memory = static_cast<int>(signals.memory);
  const int samples = count + memory - 1;
  T window[BlockSize + max_folded_memory + VectorTile<T>::size];
  for (int i = 0; i < samples; ++i) window[i] = signals.x(first + i);
  std::fill_n(window + samples, VectorTile<T>::size, 0);
  T y[BlockSize];
  for (int n = 0; n < count; n += VectorTile<T>::size) {
    filter_tile(window + n + memory - 1, folded, memory, y + n);
  }
  for (int n = 0; n < count; ++n) signals.y(first + n) = y[n];
}

}  // namespace

template <class T>
void filter_folded_on_host(Executor exec, const Signals<T>& signals, Strided<const T, 3> kernel) {
  constexpr int tile_size = VectorTile<T>::size;
  constexpr int block_size = 16 * tile_size;
  constexpr int min_rows_per_worker = 1 << 12;
  const FoldedLayout layout{static_cast<int>(signals.memory), VectorTile<T>::width};
  const Workspace<T> folded(exec, "karyon::volterra::folded_kernel", layout.size());
  fold(exec, kernel, layout, folded.data());

  const Index length = signals.y.size();
  const Index tiles = ceil_div(length, tile_size);
  const int workers = worker_count(exec, tiles, min_rows_per_worker * layout.width / layout.size());
  for_each_share(exec, "karyon::volterra::filter_folded", tiles, workers, [&](Share share) {
    const Index end = std::min(share.end * tile_size, length);
    for (Index first = share.begin * tile_size; first < end; first += block_size) {
      filter_block<T, block_size>(signals, folded.data(), first,
                                  static_cast<int>(std::min<Index>(block_size, end - first)));
    }
  });
}

template void filter_folded_on_host(Executor, const Signals<float>&, Strided<const float, 3>);
template void filter_folded_on_host(Executor, const Signals<double>&, Strided<const double, 3>);

}  // namespace karyon::detail::volterra_kernels
