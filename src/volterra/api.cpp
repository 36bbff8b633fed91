// The Volterra calls and their plan: check, plan, run.
#include "volterra/checks.hpp"
#include "volterra/plan.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

namespace {

Index time_of_first_output(Index memory, VolterraMode mode) {
  return mode == VolterraMode::valid ? memory - 1 : 0;
}

}  // namespace

template <class T>
void volterra_once(Executor exec, const VolterraCall<T>& call) {
  const Checks check("karyon::volterra");
  check_terms(check, call.terms, call.bare);
  const Index memory = memory_of(call.terms);
  check_call(check, call, volterra_length(call.x.extent[1], memory, call.options.mode));
  run_once(exec, call, {}, time_of_first_output(memory, call.options.mode));
}

template <class T>
auto VolterraSteps<T>::set_up(Executor exec, const VolterraTerms<T>& terms,
                              const VolterraPlanOptions& options) -> SizedSetup<Setup> {
  const Checks check("karyon::VolterraPlan");
  check_terms(check, terms);
  const auto own = std::find_if(terms.begin(), terms.end(), is_per_channel<T>);
  const Index count =
      options.channels.value_or(own == terms.end() ? 1 : own->coefficients.extent[0]);
  check_channels(check, terms, count);
  check_past(check, count, memory_of(terms));
  return sized(Setup(machine_of(exec), terms, options.baseband, count));
}

template <class T>
void VolterraSteps<T>::initialise(Executor exec, Plan plan, const VolterraTerms<T>& terms) {
  const Region region("karyon::volterra::plan");
  plan.setup->initialise(exec, plan.memory, terms);
  forget(exec, plan.setup->past.span_in(plan.memory));
}

template <class T>
Index VolterraSteps<T>::memory(Plan plan) {
  return setup_of(Checks("karyon::VolterraPlan::memory"), plan).layout.memory;
}

template <class T>
Index VolterraSteps<T>::channels(Plan plan) {
  return setup_of(Checks("karyon::VolterraPlan::channels"), plan).channels;
}

template <class T>
void VolterraSteps<T>::apply(Executor exec, Plan plan, const VolterraOperands<T>& signals,
                             VolterraMode mode) {
  const Checks check("karyon::VolterraPlan::apply");
  const Setup& setup = setup_of(check, plan);
  check_mode(check, mode);
  check_signals(check, signals, volterra_length(signals.x.extent[1], setup.layout.memory, mode));
  check_channels(check, setup.shapes, signals.x.extent[0]);
  if (signals.y.size() == 0) return;
  const Region region("karyon::volterra::apply");
  setup.run(exec, plan.memory, signals, {}, time_of_first_output(setup.layout.memory, mode));
}

template <class T>
void VolterraSteps<T>::stream(Executor exec, Plan plan, const VolterraOperands<T>& signals) {
  const Checks check("karyon::VolterraPlan::stream");
  const Setup& setup = setup_of(check, plan);
  check_plan_channels(check, signals.x.extent[0], setup.channels);
  check_signals(check, signals, signals.x.extent[1]);
  if (signals.y.size() == 0) return;
  const Region region("karyon::volterra::stream");
  const Strided<T, 2> past = setup.past_in(plan.memory);
  setup.run(exec, plan.memory, signals, past, 0);
  advance(exec, Signals<T>{signals.x, signals.y, past, 0});
}

template <class T>
void VolterraSteps<T>::reset(Executor exec, Plan plan) {
  const Setup& setup = setup_of(Checks("karyon::VolterraPlan::reset"), plan);
  const Region region("karyon::volterra::reset");
  forget(exec, setup.past.span_in(plan.memory));
}

template <class T>
void VolterraSteps<T>::set_coefficients(Executor exec, Plan plan, const VolterraTerms<T>& terms) {
  const Checks check("karyon::VolterraPlan::set_coefficients");
  const Setup& setup = setup_of(check, plan);
  check_same_shapes(check, terms, setup.shapes);
  check_terms(check, terms);
  const Region region("karyon::volterra::set_coefficients");
  pack(exec, terms, setup.series(plan.memory));
}

KARYON_INSTANTIATE(KARYON_VOLTERRA_NUMBERS, volterra_once)
KARYON_INSTANTIATE_STRUCT(KARYON_VOLTERRA_NUMBERS, VolterraSteps)

}  // namespace karyon::detail
