// The histogram workloads. Those that karyon-check leaves out show speed on other kinds of input.
#include "check/catalogue.hpp"
#include "check/workloads/histogram.hpp"

namespace karyon::check {
namespace {

std::string name_of(const HistogramCase& spec) {
  constexpr const char* shapes[] = {"", ",uniform", ",sorted", ",equal", ",tenths"};
  constexpr const char* methods[] = {"", ",scratch", ",scatter", ",two_level"};
  return text("samples=", spec.size, ",bins=", spec.bins,
              spec.plane ? text("x", spec.bins, ",plane") : "",
              shapes[static_cast<int>(spec.shape)], spec.fitted ? ",fitted" : "",
              spec.edges ? ",edges" : "", spec.weights ? ",weights" : "",
              spec.rows > 0 ? text(",rows=", spec.rows) : "", spec.left ? ",left" : "",
              spec.filler ? ",filler" : "", methods[static_cast<int>(spec.method)]);
}

template <class Kind = HistogramWorkload<float>>
void add(Catalogue& list, Size size, const HistogramCase& spec, const char* suffix = "") {
  list.entries.push_back({"histogram", name_of(spec) + suffix, size, maker<Kind>(spec)});
}

}  // namespace

void add_histograms(Catalogue& list) {
  using Counting = FillWorkload<Histogram<>>;
  using Weighing = FillWorkload<WeightedHistogram<>>;
  const Index many = list.filling(1 << 28);
  add(list, Size::founding, {.size = 102400, .bins = 1024, .fitted = true});
  add(list, Size::full, {.size = many, .bins = 1024, .fitted = true});
  add(list, Size::full, {many, 1024});
  add(list, Size::full, {many, 1 << 20});
  add(list, Size::full, {.size = many, .bins = 1024, .edges = true});
  add(list, Size::full, {.size = many, .bins = 64, .plane = true});
  add<Weighing>(list, Size::full, {.size = many, .bins = 1024, .weights = true});

  constexpr Size extra = Size::neighbour;
  for (const int bins : {256, 1024, 8192, 65536, 1 << 20}) {
    for (const Shape shape :
         {Shape::normal, Shape::uniform, Shape::sorted, Shape::equal, Shape::tenths}) {
      const bool listed = shape == Shape::normal && (bins == 1024 || bins == 1 << 20);
      if (!listed) add(list, extra, {many, bins, shape});
    }
  }
  for (const int bins : {1000, 10007, 49000, 51000, 10000000})
    add(list, extra, {many - 1001, bins});
  add(list, extra, {102400, 1024});
  add(list, extra, {1 << 24, 1024});
  add(list, extra, {.size = many, .bins = 1024, .plane = true});
  add<HistogramWorkload<double>>(list, extra, {many, 1024}, ",double");
  add<HistogramWorkload<std::int32_t>>(list, extra, {many, 1024}, ",int32");
  add<HistogramWorkload<std::uint8_t>>(list, extra, {many, 256}, ",uint8");
  for (const bool left : {false, true}) {
    add(list, extra, {.size = many, .bins = 1024, .rows = many >> 16, .left = left});
    add(list, extra, {.size = many, .bins = 16, .rows = many >> 8, .left = left});
  }
  add<Weighing>(list, extra, {.size = many, .bins = 1024, .shape = Shape::equal, .weights = true});
  for (const int bins : {16, 1600, 4096, 10007, 1 << 20}) {
    add<Weighing>(list, extra, {.size = many, .bins = bins, .weights = true});
  }
  add<Counting>(list, extra, {many, 1024}, ",accumulated");
  add<Counting>(list, extra, {many, 1 << 20}, ",accumulated");
  add<Counting>(list, extra, {.size = many, .bins = 1024, .filler = true});
  add(list, extra, {.size = many, .bins = 1 << 20, .method = HistogramMethod::scatter});
}

}  // namespace karyon::check
