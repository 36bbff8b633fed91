// Unless its name says otherwise, each is a one-shot call of order 3.
#include "volterra/workload.hpp"

#define KARYON_VOLTERRA_SCALARS(EACH, name) \
  KARYON_REALS_AND_STD_COMPLEX(EACH, name) EACH(name, std::int32_t) EACH(name, std::int64_t)

namespace karyon::check {

double VolterraShape::products() const {
  double count = 0;
  for (int term = 1; term <= 3; ++term) {
    if (!has_term(term)) continue;
    const auto holds = [&](const std::array<int, 3>& lags) {
      for (int axis = 0; axis < term; ++axis) {
        if (lags[axis] < delay[axis] || lags[axis] >= delay[axis] + extent(axis, term))
          return false;
      }
      return true;
    };
    const int commuting = baseband && term > 1 ? term - 1 : term;
    for (int place = 0; place < extent(0, term) * extent(1, term) * extent(2, term); ++place) {
      std::array<int, 3> lags{};
      for (int axis = 0, rest = place; axis < term; rest /= extent(axis++, term))
        lags[axis] = delay[axis] + rest % extent(axis, term);
      // A product counts at the first of its orderings that the kernel has.
      bool first = true;
      while (first && std::prev_permutation(lags.begin(), lags.begin() + commuting))
        first = !holds(lags);
      if (first) ++count;
    }
  }
  return count;
}

std::string words_for_use(Index channels, Layout layout, bool own_coefficients, VolterraUse use) {
  constexpr std::array uses{"", ",plan", ",stream", ",fit"};
  return text(unless(1, "channels", channels),
              layout == Layout::left ? ",interleaved" : word_for(layout),
              own_coefficients ? ",own" : "", uses.at(static_cast<int>(use)));
}

template <class T>
WorkloadEntry volterra_entry(Size size, const VolterraShape& shape) {
  const auto unless_zero = [&](const char* word, const std::array<int, 3>& values) {
    return values == std::array{0, 0, 0}
               ? ""
               : text(",", word, "=", values[0], "x", values[1], "x", values[2]);
  };
  const std::string name =
      text("d=", shape.d, ",samples=", shape.samples, word_for_scalar<T>(),
           unless(3, "order", shape.order), unless_zero("shorter", shape.shorter),
           unless_zero("delay", shape.delay), shape.series ? ",series" : "",
           shape.baseband ? ",baseband" : "",
           words_for_use(shape.channels, shape.layout, shape.own_kernels, shape.use));
  return entry_of<VolterraWorkload<T>>("volterra", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_SCALARS, volterra_entry)

}  // namespace karyon::check
