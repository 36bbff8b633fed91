// Memory polynomials and their plan: check, plan, run.
#include "core/workspace.hpp"
#include "volterra/checks.hpp"
#include "volterra/envelope_plan.hpp"

namespace karyon {

std::vector<EnvelopeTerm> memory_polynomial_terms(int memory, int order,
                                                  const MemoryPolynomialOptions& options) {
  using namespace detail::volterra_kernels;
  const detail::Checks check("karyon::memory_polynomial_terms");
  const auto require_within = [&](const char* name, auto value, auto least, auto most) {
    check.require(value >= least && value <= most, name, " is ", value, "; expected ", least,
                  " to ", most);
  };
  require_within("memory", memory, 1, max_envelope_terms);
  require_within("order", order, 1, max_envelope_power + 1);
  require_within("lagging", options.lagging, 0, max_envelope_terms);
  require_within("leading", options.leading, 0, max_envelope_terms);
  require_within("first_delay", options.first_delay, -max_envelope_delay, max_envelope_delay);
  const int step = options.odd_orders ? 2 : 1;
  const int powers = (order - 1) / step;
  const int branches = powers == 0 ? 0 : options.leading + 1 + options.lagging;
  require_within("the number of terms", memory * (1 + detail::Index{branches} * powers), 1,
                 max_envelope_terms);

  std::vector<EnvelopeTerm> terms;
  for (int delay = options.first_delay; delay < options.first_delay + memory; ++delay) {
    terms.push_back({delay, delay, 0});
    for (int branch = 0; branch < branches; ++branch) {
      for (int power = step; power < order; power += step)
        terms.push_back({delay, delay - options.leading + branch, power});
    }
  }
  return terms;
}

namespace detail {

using namespace volterra_kernels;

namespace {

template <class T>
void check_coefficients(const Checks& check, const EnvelopeCoefficients<T>& c, Index channels,
                        Index terms) {
  check_channel_count(check, channels);
  if (c.per_channel) return check.input("c", c.values, {channels, terms});
  check.input("c", Footprint(c.values).axes(1, 1), {terms});
}

}  // namespace

template <class T>
void memory_polynomial_once(Executor exec, const VolterraOperands<T>& signals,
                            std::span<const EnvelopeTerm> terms, const EnvelopeCoefficients<T>& c) {
  const Checks check("karyon::memory_polynomial");
  check_envelope_terms(check, terms);
  check_signals(check, signals, signals.x.extent[1]);
  check_coefficients(check, c, signals.x.extent[0], std::ssize(terms));
  check.disjoint("y", signals.y, "c", c.values);
  if (signals.y.size() == 0) return;
  const Region region("karyon::volterra::memory_polynomial");
  const EnvelopeSetup<T> setup(machine_of(exec), terms, c, 0);
  const Workspace<std::byte> memory(exec, "karyon::volterra::program", setup.bytes);
  setup.initialise(exec, memory.data(), c);
  setup.run(exec, memory.data(), {signals.x, signals.y, {}, 0});
}

template <class T>
auto EnvelopeSteps<T>::set_up(Executor exec, std::span<const EnvelopeTerm> terms,
                              const EnvelopeCoefficients<T>& c, std::optional<Index> channels)
    -> SizedSetup<Setup> {
  const Checks check("karyon::MemoryPolynomialPlan");
  check_envelope_terms(check, terms);
  const Index count = channels.value_or(c.values.extent[0]);
  check_coefficients(check, c, count, std::ssize(terms));
  check_past(check, count, lags_of(terms).size());
  return sized(Setup(machine_of(exec), terms, c, count));
}

template <class T>
void EnvelopeSteps<T>::initialise(Executor exec, Plan plan, const EnvelopeCoefficients<T>& c) {
  const Region region("karyon::volterra::plan");
  plan.setup->initialise(exec, plan.memory, c);
  forget(exec, plan.setup->past.span_in(plan.memory));
}

template <class T>
Index EnvelopeSteps<T>::latency(Plan plan) {
  return setup_of(Checks("karyon::MemoryPolynomialPlan::latency"), plan).latency();
}

template <class T>
Index EnvelopeSteps<T>::channels(Plan plan) {
  return setup_of(Checks("karyon::MemoryPolynomialPlan::channels"), plan).channels;
}

template <class T>
void EnvelopeSteps<T>::apply(Executor exec, Plan plan, const VolterraOperands<T>& signals) {
  const Checks check("karyon::MemoryPolynomialPlan::apply");
  const Setup& setup = setup_of(check, plan);
  check_signals(check, signals, signals.x.extent[1]);
  check_channel_count(check, signals.x.extent[0]);
  if (setup.shape.per_channel) check_plan_channels(check, signals.x.extent[0], setup.channels);
  if (signals.y.size() == 0) return;
  const Region region("karyon::volterra::apply");
  setup.run(exec, plan.memory, {signals.x, signals.y, {}, 0});
}

template <class T>
void EnvelopeSteps<T>::stream(Executor exec, Plan plan, const VolterraOperands<T>& signals) {
  const Checks check("karyon::MemoryPolynomialPlan::stream");
  const Setup& setup = setup_of(check, plan);
  check_plan_channels(check, signals.x.extent[0], setup.channels);
  check_signals(check, signals, signals.x.extent[1]);
  if (signals.y.size() == 0) return;
  const Region region("karyon::volterra::stream");
  const Signals<T> block{signals.x, signals.y, setup.past_in(plan.memory), -setup.latency()};
  setup.run(exec, plan.memory, block);
  advance(exec, block);
}

template <class T>
void EnvelopeSteps<T>::reset(Executor exec, Plan plan) {
  const Setup& setup = setup_of(Checks("karyon::MemoryPolynomialPlan::reset"), plan);
  const Region region("karyon::volterra::reset");
  forget(exec, setup.past.span_in(plan.memory));
}

template <class T>
void EnvelopeSteps<T>::set_coefficients(Executor exec, Plan plan,
                                        const EnvelopeCoefficients<T>& c) {
  const Checks check("karyon::MemoryPolynomialPlan::set_coefficients");
  const Setup& setup = setup_of(check, plan);
  check.require(c.per_channel == setup.shape.per_channel, "c has rank ", c.per_channel ? 2 : 1,
                "; expected the rank that the plan was made with");
  check_coefficients(check, c, setup.channels, setup.shape.values.extent[1]);
  const Region region("karyon::volterra::set_coefficients");
  setup.set_coefficients(exec, plan.memory, c);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, memory_polynomial_once)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, EnvelopeSteps)

}  // namespace detail
}  // namespace karyon
