// Random histogram workloads.
#include <algorithm>

#include "histogram/shape.hpp"

namespace karyon::check {

namespace {

template <class T>
WorkloadEntry draw_samples(Draw& draw) {
  using enum Distribution;
  using enum HistogramUse;
  using enum Layout;
  HistogramShape shape{0, 0,
                       draw.one_of({normal, normal, Distribution::uniform, sorted, equal, tenths})};
  shape.edges = draw.one_of({Edges::uniform, Edges::uniform, Edges::random,
                             std::is_integral_v<T> ? Edges::uniform : Edges::logarithmic});
  shape.use = draw.one_of({one_shot, one_shot, one_shot, accumulated, weighted, weighted, filler});
  shape.axes = shape.use == filler ? 1 : draw.one_of({1, 1, 1, 2, 3});
  shape.layout = draw.one_of({right, right, right, padded, strided});
  shape.size =
      draw.items({1.0 * shape.axes * sizeof(T) + (shape.use == weighted ? sizeof(float) : 0)});
  Index row_size = shape.size;
  if (shape.use == one_shot && shape.axes == 1 && draw.one_in(2)) {
    shape.rows = draw.size(2, shape.size / 4);
    row_size = shape.size / shape.rows;
    shape.size = shape.rows * row_size;
    if (draw.one_in(2)) shape.layout = left;
  } else if (shape.use == one_shot && shape.axes == 1 && draw.one_in(2)) {
    shape.edges = Edges::fitted;
  }
  // The totals take no more memory than the samples.
  const int cells = draw.size(1, std::min<Index>(row_size * sizeof(T) / 8, 1 << 24));
  shape.bins = static_cast<int>(std::lround(std::pow(cells, 1.0 / shape.axes)));
  return histogram_entry<T>(Size::full, shape);
}

}  // namespace

WorkloadEntry draw_histogram(Draw& draw) {
  return draw.by_one_of({draw_samples<float>, draw_samples<float>, draw_samples<double>,
                         draw_samples<double>, draw_samples<std::uint8_t>,
                         draw_samples<std::int32_t>, draw_samples<std::int64_t>});
}

}  // namespace karyon::check
