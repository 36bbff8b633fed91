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

namespace {

/// The fit replaces the filter's kernel, and must then give the same outputs.
class KernelFit : public VolterraWorkload<double> {
 public:
  explicit KernelFit(const Shape& shape) : VolterraWorkload(shape), measured_({samples}) {
    std::vector<double> causal = answers_.values;
    std::rotate(causal.rbegin(), causal.rbegin() + d - 1, causal.rend());
    measured_.fill({{{std::ssize(causal)}}, causal});
    cost.multiply_adds *= d * (d + 1) / 2.0;  // the signals that the products are delays of
  }

  void reset() override { cube().spoil(); }

  void run() override {
    fit_volterra(exec_, x.view<double*>(1), measured_.view<double*>(),
                 {.third = cube().view<double***>(1)}, {.skip = d});
  }

  [[nodiscard]] double error() const override {
    volterra(exec_, x.view<double*>(1), cube().view<double***>(1), y.view<double*>(1));
    return y.error(answers_);
  }

 private:
  [[nodiscard]] const Array<double>& cube() const { return kernels[3].value(); }

  Array<double> measured_;
};

}  // namespace

WorkloadEntry kernel_fit_entry(Size size, Index samples, int d) {
  return entry_of<KernelFit>("volterra", text("d=", d, ",samples=", samples, ",fit"), size,
                             {samples, d, VolterraUse::fit});
}

}  // namespace karyon::check
