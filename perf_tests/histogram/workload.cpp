#include "histogram/workload.hpp"

#define KARYON_SAMPLES(EACH, name) \
  KARYON_REALS(EACH, name)         \
  EACH(name, std::uint8_t) EACH(name, std::int32_t) EACH(name, std::int64_t)

namespace karyon::check {

template <class T>
WorkloadEntry histogram_entry(Size size, const HistogramShape& shape) {
  constexpr std::array distributions{"", ",uniform", ",sorted", ",equal", ",tenths"};
  constexpr std::array edges{"", ",fitted", ",edges", ",log"};
  constexpr std::array uses{"", ",accumulated", ",weights", ",filler"};
  constexpr std::array methods{"", ",scratch", ",scatter", ",two_level"};
  const auto word = [](const auto& words, auto value) { return words.at(static_cast<int>(value)); };
  const std::array<std::string, 3> more_axes{"", text("x", shape.bins, ",plane"),
                                             text("x", shape.bins, "x", shape.bins, ",cube")};
  const std::string integer = text(std::is_signed_v<T> ? ",int" : ",uint", 8 * sizeof(T));
  const std::string name =
      text("samples=", shape.size, ",bins=", shape.bins, more_axes.at(shape.axes - 1),
           word(distributions, shape.distribution), word(edges, shape.edges), word(uses, shape.use),
           unless(0, "rows", shape.rows), word_for(shape.layout), word(methods, shape.method),
           std::is_integral_v<T> ? integer
           : sizeof(T) == 8      ? ",double"
                                 : "");
  return entry_of<HistogramWorkload<T>>("histogram", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_SAMPLES, histogram_entry)

}  // namespace karyon::check
