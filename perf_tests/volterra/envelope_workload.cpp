// Memory polynomials, and fits of them.
#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include <optional>
#include <set>

#include "common/arrays.hpp"
#include "volterra/shape.hpp"

namespace karyon::check {

std::vector<EnvelopeTerm> EnvelopeShape::terms() const {
  std::vector<EnvelopeTerm> kept;
  Random random(5);
  for (EnvelopeTerm term : memory_polynomial_terms(memory, order, options)) {
    term.envelope_delay += term.delay * (spacing - 1);
    term.delay *= spacing;
    if (kept.empty() || random() % thinning == 0) kept.push_back(term);
  }
  return kept;
}

int EnvelopeShape::reach() const {
  return (std::abs(options.first_delay) + memory) * spacing + options.lagging + options.leading;
}

double EnvelopeShape::multiply_adds(int parts) const {
  const std::vector<EnvelopeTerm> all = terms();
  std::set<int> delays;
  std::set<std::array<int, 3>> columns;
  for (const auto& [delay, envelope_delay, power] : all) {
    delays.insert(delay);
    columns.insert({power, envelope_delay - delay, delay});
  }
  const auto count = static_cast<double>(all.size());
  if (use != VolterraUse::fit) return parts * (count + parts * static_cast<double>(delays.size()));
  const auto signals = std::ranges::count_if(columns, [&](const auto& column) {
    return !columns.contains({column[0], column[1], column[2] - 1});
  });
  return parts * parts * count * static_cast<double>(signals + 1);
}

namespace {

/// A signal that repeats, and a model with random coefficients.
template <class T>
class EnvelopeModel : public Workload, protected EnvelopeShape {
 public:
  using Shape = EnvelopeShape;

 protected:
  using Real = PartOf<T>;
  static constexpr int parts = std::is_arithmetic_v<T> ? 1 : 2;

  EnvelopeModel(const Shape& shape, Index period)
      : EnvelopeShape(shape),
        terms_(terms()),
        x_({channels, samples}, layout),
        y_({channels, samples}, layout),
        c_({own_coefficients ? channels : 1, std::ssize(terms_)}) {
    Random random(3);
    signal_ = random_numbers<T>(random, period);
    coefficients_ = random_numbers<T>(random, std::ssize(terms_));
    x_.fill({{{1}, {period}}, signal_});
    tolerance = 450 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(channels * samples);
    item_name = "outputs";
    cost = {x_.bytes() + y_.bytes() + c_.bytes(), items * multiply_adds(parts),
            sizeof(Real) == sizeof(float) && use != VolterraUse::fit};
  }

  /// `count` outputs from `first` on, of so many samples of the signal.
  [[nodiscard]] auto outputs_of(std::vector<T> c, Index length, Index first, Index count) const {
    std::vector<T> x(length);
    for (Index t = 0; t < length; ++t) x[t] = signal_[t % std::ssize(signal_)];
    const auto signal = host_array<T*>(x, x.size());
    const auto own = host_array<T*>(c, c.size());
    std::vector<decltype(reference::volterra_widened(T{}))> y(count);
    for (Index n = 0; n < count; ++n)
      y[n] = reference::memory_polynomial_at(signal, terms_, own, first + n);
    return y;
  }

  /// The same far from both ends, from time `first` of a period on.
  [[nodiscard]] auto steady_outputs(const std::vector<T>& c, Index first, Index count) const {
    const Index before = (2 * Index{reach()} / std::ssize(signal_) + 1) * std::ssize(signal_);
    return outputs_of(c, 2 * before + count, before + first, count);
  }

  Kokkos::DefaultExecutionSpace exec_;
  std::vector<EnvelopeTerm> terms_;
  std::vector<T> signal_;
  std::vector<T> coefficients_;
  Array<T> x_;
  Array<T> y_;
  Array<T> c_;
};

/// The error is relative to the largest output, or to 1.
template <class T>
class EnvelopeFilter : public EnvelopeModel<T> {
 public:
  using enum VolterraUse;

  explicit EnvelopeFilter(const EnvelopeShape& shape) : EnvelopeModel<T>(shape, period_of(shape)) {
    const auto& c = this->coefficients_;
    this->c_.fill({{{1}, {std::ssize(c)}}, c});
    if (shape.use != one_shot) {
      with_coefficients([&](const auto& view) {
        plan_.emplace(this->exec_, this->terms_, view, MemoryPolynomialPlanOptions{shape.channels});
      });
    }
    const Index period = period_of(shape);
    const Index edge = shape.reach();
    const Index few =
        shape.samples - std::max<Index>((shape.samples - 2 * edge) / period - 1, 0) * period;
    if (shape.use == stream) {
      answers_ = {
          {{{1}, {period}}, exact_parts(this->steady_outputs(c, -plan_->latency(), period))}};
    } else {
      const bool repeats = few < shape.samples;
      answers_ = {{{{1}, {few, repeats ? period : few, repeats ? edge : 0}},
                   exact_parts(this->outputs_of(c, few, 0, few))}};
    }
    answers_.scale = {std::max(largest_magnitude(answers_.values), 1.0)};
  }

  void reset() override {
    for (Index past = 0; this->use == stream && past < 2 * this->reach(); past += this->samples)
      run();
    this->y_.spoil();
  }

  void run() override {
    const auto x = this->x_.template view<T**>();
    const auto y = this->y_.template view<T**>();
    if (this->use == plan) return plan_->apply(this->exec_, x, y);
    if (this->use == stream) return plan_->stream(this->exec_, x, y);
    with_coefficients(
        [&](const auto& c) { memory_polynomial(this->exec_, x, this->terms_, c, y); });
  }

  [[nodiscard]] double error() const override { return this->y_.error(answers_); }

 private:
  static Index period_of(const EnvelopeShape& shape) {
    return signal_period(251, shape.use, shape.samples);
  }

  template <class Call>
  void with_coefficients(const Call& call) const {
    if (this->own_coefficients) return call(this->c_.template view<T**>());
    call(this->c_.template view<T*>(1));
  }

  std::optional<MemoryPolynomialPlan<T>> plan_;
  Answers<double> answers_;
};

/// y is the model's own output. The error is that of the fitted model, on some of its outputs.
template <class T>
class EnvelopeFit : public EnvelopeModel<T> {
 public:
  explicit EnvelopeFit(const EnvelopeShape& shape)
      : EnvelopeModel<T>(shape, std::max(4 * std::ssize(shape.terms()), Index{1000}) + 1) {
    const auto period = std::ssize(this->signal_);
    const auto wide = this->steady_outputs(this->coefficients_, 0, period);
    this->y_.fill({{{1}, {period}}, {wide.begin(), wide.end()}});
    answers_ = exact_parts(wide);
  }

  void reset() override { this->c_.spoil(); }

  void run() override {
    fit_memory_polynomial(this->exec_, this->x_.template view<T*>(1), this->y_.template view<T*>(1),
                          this->terms_, this->c_.template view<T*>(1), {.skip = this->reach()});
  }

  [[nodiscard]] double error() const override {
    std::vector<T> c(this->terms_.size());
    Kokkos::deep_copy(host_array<T*>(c, c.size()), Buffer<T>(this->c_.data(), c.size()));
    const std::vector<double> found = exact_parts(this->steady_outputs(c, 0, 200));
    double worst = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      worst = std::isnan(found[i]) ? HUGE_VAL : std::max(worst, std::abs(found[i] - answers_[i]));
    return worst / largest_magnitude(answers_);
  }

 private:
  std::vector<double> answers_;
};

}  // namespace

template <class T>
WorkloadEntry envelope_entry(Size size, const EnvelopeShape& shape) {
  const MemoryPolynomialOptions& options = shape.options;
  const std::string name =
      text("memory=", shape.memory, ",order=", shape.order, options.odd_orders ? ",odd" : "",
           unless(0, "lagging", options.lagging), unless(0, "leading", options.leading),
           unless(0, "first", options.first_delay), unless(1, "spacing", shape.spacing),
           unless(1, "thinning", shape.thinning), ",samples=", shape.samples, word_for_scalar<T>(),
           words_for_use(shape.channels, shape.layout, shape.own_coefficients, shape.use));
  if (shape.use == VolterraUse::fit) return entry_of<EnvelopeFit<T>>("volterra", name, size, shape);
  return entry_of<EnvelopeFilter<T>>("volterra", name, size, shape);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_STD_COMPLEX, envelope_entry)

}  // namespace karyon::check
