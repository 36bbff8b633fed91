// The named histogram workloads. Those that karyon-check leaves out show speed on other kinds of
// input.
#include "histogram/shape.hpp"

namespace karyon::check {

namespace {

template <class T = float>
void add(Catalogue& list, Size size, const HistogramShape& shape) {
  list.entries.push_back(histogram_entry<T>(size, shape));
}

void add_accumulating(Catalogue& list, Index many) {
  using enum Distribution;
  constexpr Size extra = Size::neighbour;
  for (const int bins : {1024, 1 << 20})
    add(list, extra, {.size = many, .bins = bins, .feed = Feed::fill});
  add(list, extra, {.size = many, .bins = 32, .feed = Feed::fill, .axes = 3});
  add(list, extra, {.size = many / 2, .bins = 4, .feed = Feed::fill, .axes = 6});
  add(list, extra,
      {.size = many,
       .bins = 1024,
       .feed = Feed::fill,
       .lines = many / 512,
       .masked = true,
       .layout = Layout::padded});
  for (const Keeps keeps : {Keeps::weights, Keeps::exact_sums, Keeps::profile}) {
    for (const int bins : {16, 100, 4096, 8192, 1 << 20})
      add(list, extra, {.size = many, .bins = bins, .keeps = keeps});
    for (const Distribution distribution : {equal, sorted})
      add(list, extra, {.size = many, .bins = 1024, .distribution = distribution, .keeps = keeps});
    for (const int bins : {64, 256})
      add(list, extra, {.size = many, .bins = bins, .keeps = keeps, .axes = 2});
    add<double>(list, extra, {.size = many, .bins = 1024, .keeps = keeps, .double_weights = true});
  }
  add(list, extra, {.size = many, .bins = 8192, .distribution = uniform, .keeps = Keeps::weights});
  for (const Layout layout : {Layout::right, Layout::left})
    add(list, extra,
        {.size = many / 32,
         .bins = 100,
         .keeps = Keeps::many_weights,
         .weights_per_sample = 32,
         .layout = layout});
  for (const Feed feed : {Feed::filler, Feed::loop}) {
    for (const Keeps keeps : {Keeps::counts, Keeps::weights})
      add(list, extra, {.size = many, .bins = 1024, .keeps = keeps, .feed = feed});
  }
  for (const Keeps keeps : {Keeps::counts, Keeps::weights, Keeps::exact_sums}) {
    add(list, extra, {many / 8, 16, normal, Edges::uniform, keeps, Feed::filler});
    add(list, extra, {many / 8, 1024, equal, Edges::uniform, keeps, Feed::filler});
  }
}

void add_small_accumulating(Catalogue& list) {
  constexpr Index size = 102400;
  for (const HistogramShape& shape : std::initializer_list<HistogramShape>{
           {.size = size, .bins = 4, .feed = Feed::fill, .axes = 6},
           {.size = size, .bins = 100, .feed = Feed::fill, .lines = 200, .masked = true},
           {.size = size, .bins = 100, .edges = Edges::periodic},
           {.size = size, .bins = 100, .keeps = Keeps::exact_sums, .restarts = true},
           {.size = size, .bins = 100, .keeps = Keeps::many_weights, .weights_per_sample = 4},
           {.size = size, .bins = 100, .keeps = Keeps::weights, .feed = Feed::filler},
           {.size = size, .bins = 100, .keeps = Keeps::weights, .feed = Feed::loop}})
    add(list, Size::small, shape);
}

}  // namespace

void add_histogram_cases(Catalogue& list) {
  using enum Distribution;

  const Index many = list.filling(1 << 28);
  add(list, Size::small, {.size = 102400, .bins = 1024, .edges = Edges::fitted});
  add(list, Size::full, {.size = many, .bins = 1024, .edges = Edges::fitted});
  add(list, Size::full, {many, 1024});
  add(list, Size::full, {many, 1 << 20});
  add(list, Size::full, {.size = many, .bins = 1024, .edges = Edges::random});
  add(list, Size::full, {.size = many, .bins = 64, .axes = 2});
  add(list, Size::full, {.size = many, .bins = 1024, .keeps = Keeps::weights});
  add(list, Size::full, {.size = many, .bins = 1024, .keeps = Keeps::exact_sums});
  add(list, Size::full, {.size = many, .bins = 1024, .keeps = Keeps::profile});
  add_small_accumulating(list);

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
  add(list, extra, {.size = many, .bins = 32, .axes = 3});
  for (const Edges edges : {Edges::logarithmic, Edges::periodic})
    add(list, extra, {.size = many, .bins = 1024, .edges = edges});
  add(list, extra, {many, 300000});
  for (const Edges edges : {Edges::random, Edges::logarithmic})
    add(list, extra, {many / 4, 1 << 20, uniform, edges});
  add(list, extra, {many / 4, 1 << 20, uniform, Edges::random, Keeps::counts, Feed::filler});
  add_accumulating(list, many);
  add(list, extra, {.size = many, .bins = 1 << 20, .method = HistogramMethod::scatter});
}

}  // namespace karyon::check
