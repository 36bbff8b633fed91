// The named histogram workloads. Those that karyon-check leaves out show speed on other kinds of
// input.
#include "histogram/shape.hpp"

namespace karyon::check {

namespace {

template <class T = float>
void add(Catalogue& list, Size size, const HistogramShape& shape) {
  list.entries.push_back(histogram_entry<T>(size, shape));
}

}  // namespace

void add_histogram_cases(Catalogue& list) {
  using enum Distribution;
  using enum HistogramUse;
  const Index many = list.filling(1 << 28);
  add(list, Size::small, {.size = 102400, .bins = 1024, .edges = Edges::fitted});
  add(list, Size::full, {.size = many, .bins = 1024, .edges = Edges::fitted});
  add(list, Size::full, {many, 1024});
  add(list, Size::full, {many, 1 << 20});
  add(list, Size::full, {.size = many, .bins = 1024, .edges = Edges::random});
  add(list, Size::full, {.size = many, .bins = 64, .axes = 2});
  add(list, Size::full, {.size = many, .bins = 1024, .use = weighted});

  constexpr Size extra = Size::neighbour;
  for (const int bins : {256, 1024, 8192, 65536, 1 << 20}) {
    for (const Distribution distribution : {normal, uniform, sorted, equal, tenths}) {
      const bool listed = distribution == normal && (bins == 1024 || bins == 1 << 20);
      if (!listed) add(list, extra, {many, bins, distribution});
    }
  }
  for (const int bins : {1000, 10007, 49000, 51000, 10000000})
    add(list, extra, {many - 1001, bins});
  add(list, extra, {102400, 1024});
  add(list, extra, {1 << 24, 1024});
  add(list, extra, {.size = many, .bins = 1024, .axes = 2});
  add<double>(list, extra, {many, 1024});
  add<std::int32_t>(list, extra, {many, 1024});
  add<std::uint8_t>(list, extra, {many, 256});
  for (const Layout layout : {Layout::right, Layout::left}) {
    add(list, extra, {.size = many, .bins = 1024, .rows = many >> 16, .layout = layout});
    add(list, extra, {.size = many, .bins = 16, .rows = many >> 8, .layout = layout});
  }
  add(list, extra, {.size = many, .bins = 1024, .distribution = equal, .use = weighted});
  for (const int bins : {16, 1600, 4096, 10007, 1 << 20})
    add(list, extra, {.size = many, .bins = bins, .use = weighted});
  for (const int bins : {1024, 1 << 20})
    add(list, extra, {.size = many, .bins = bins, .use = accumulated});
  add(list, extra, {.size = many, .bins = 1024, .use = filler});
  add(list, extra, {.size = many, .bins = 1 << 20, .method = HistogramMethod::scatter});
}

}  // namespace karyon::check
