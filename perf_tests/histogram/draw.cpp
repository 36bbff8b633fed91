// Random histogram workloads.
#include <algorithm>

#include "histogram/shape.hpp"

namespace karyon::check {

namespace {

void draw_accumulating(Draw& draw, HistogramShape& shape, bool floats) {
  using enum Keeps;
  shape.keeps = draw.one_of({counts, counts, weights, weights, exact_sums, many_weights, profile});
  shape.feed = Feed::fill;
  if (floats && shape.keeps != many_weights && shape.keeps != profile && draw.one_in(2)) {
    shape.feed = draw.one_of({Feed::filler, Feed::loop});
    shape.axes = 1;
    return;
  }
  if (shape.keeps == counts && draw.one_in(6)) shape.axes = 6;
  if (shape.keeps == many_weights) shape.weights_per_sample = draw.size(2, 128);
  shape.double_weights = shape.keeps != counts && draw.one_in(2);
  shape.masked = draw.one_in(4);
}

template <class T>
WorkloadEntry draw_samples(Draw& draw) {
  using enum Distribution;
  using enum Layout;
  HistogramShape shape{0, 0,
                       draw.one_of({normal, normal, Distribution::uniform, sorted, equal, tenths})};
  shape.edges =
      draw.one_of({Edges::uniform, Edges::uniform, Edges::uniform, Edges::random, Edges::periodic,
                   std::is_integral_v<T> ? Edges::uniform : Edges::logarithmic});
  shape.axes = draw.one_of({1, 1, 1, 2, 3});
  shape.layout = draw.one_of({right, right, right, padded, strided});
  if (!draw.one_in(3)) draw_accumulating(draw, shape, std::is_same_v<T, float>);
  const int weight_bytes = shape.keeps == Keeps::counts ? 0 : shape.double_weights ? 8 : 4;
  shape.size = draw.items({1.0 * shape.axes * sizeof(T) + weight_bytes * shape.weights_per_sample});
  Index row_size = shape.size;
  if (shape.feed == Feed::one_shot && shape.axes == 1 && draw.one_in(2)) {
    shape.rows = draw.size(2, shape.size / 4);
    row_size = shape.size / shape.rows;
    shape.size = shape.rows * row_size;
    if (draw.one_in(2)) shape.layout = left;
  } else if (shape.feed == Feed::one_shot && shape.axes == 1 && draw.one_in(2)) {
    shape.edges = Edges::fitted;
  } else if (shape.feed == Feed::fill && draw.one_in(3)) {
    shape.lines = draw.size(1, std::max<Index>(shape.size / 4, 1));
    shape.size -= shape.size % shape.lines;
    if (draw.one_in(3)) shape.layout = left;
  }
  // The totals take no more memory than the samples. An exact cell takes as much as 72 counts.
  const Index cell_bytes = shape.keeps == Keeps::exact_sums ? 576
                           : shape.keeps == Keeps::profile  ? 64
                                                            : 8;
  const int cells = draw.size(1, std::clamp<Index>(row_size * Index{sizeof(T)} / cell_bytes, 1,
                                                   (1 << 24) / shape.weights_per_sample));
  const int flow_cells = shape.axes == 6 ? 2 : 0;
  shape.bins =
      std::max(static_cast<int>(std::lround(std::pow(cells, 1.0 / shape.axes))) - flow_cells, 1);
  return histogram_entry<T>(Size::full, shape);
}

}  // namespace

WorkloadEntry draw_histogram(Draw& draw) {
  return draw.by_one_of({draw_samples<float>, draw_samples<float>, draw_samples<double>,
                         draw_samples<double>, draw_samples<std::uint8_t>,
                         draw_samples<std::int32_t>, draw_samples<std::int64_t>});
}

}  // namespace karyon::check
