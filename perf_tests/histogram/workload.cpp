#include "histogram/workload.hpp"

#define KARYON_SAMPLES(EACH, name) \
  KARYON_REALS(EACH, name)         \
  EACH(name, std::uint8_t) EACH(name, std::int32_t) EACH(name, std::int64_t)

namespace karyon::check {

void clear_nans(const Array<double>& array) {
  double* const data = array.data();
  Kokkos::parallel_for(
      "karyon::check::clear_nans", each_index(array.span()), KOKKOS_LAMBDA(Index i) {
        if (Kokkos::isnan(data[i])) data[i] = 0;
      });
}

template <class T>
WorkloadEntry histogram_entry(Size size, const HistogramShape& shape) {
  constexpr std::array distributions{"", ",uniform", ",sorted", ",equal", ",tenths"};
  constexpr std::array edges{"", ",fitted", ",edges", ",log", ",periodic"};
  constexpr std::array keeps{"", ",weights", ",exact", ",many", ",profile"};
  const std::array feeds{"", shape.keeps == Keeps::counts ? ",accumulated" : "", ",filler",
                         ",loop"};
  constexpr std::array methods{"", ",scratch", ",scatter", ",two_level"};
  const auto word = [](const auto& words, auto value) { return words.at(static_cast<int>(value)); };
  std::string more_axes;
  for (int d = 1; d < shape.axes; ++d) more_axes += text("x", shape.bins);
  if (shape.axes > 1) more_axes += shape.axes == 2 ? ",plane" : ",cube";
  const std::string integer = text(std::is_signed_v<T> ? ",int" : ",uint", 8 * sizeof(T));
  const std::string name = text(
      "samples=", shape.size, ",bins=", shape.bins, more_axes,
      word(distributions, shape.distribution), word(edges, shape.edges), word(keeps, shape.keeps),
      unless(1, "weights", shape.weights_per_sample), shape.double_weights ? ",wide" : "",
      word(feeds, shape.feed), unless(1, "lines", shape.lines), shape.masked ? ",masked" : "",
      unless(0, "rows", shape.rows), word_for(shape.layout), word(methods, shape.method),
      shape.restarts ? ",restarted" : "",
      std::is_integral_v<T> ? integer
      : sizeof(T) == 8      ? ",double"
                            : "");
  return entry_of<HistogramWorkload<T>>("histogram", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_SAMPLES, histogram_entry)

}  // namespace karyon::check
