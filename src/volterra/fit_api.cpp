// The fits: check, sum, solve, and only then write.
#include "core/copy.hpp"
#include "volterra/checks.hpp"
#include "volterra/fit_plan.hpp"
#include "volterra/normal_equations.hpp"

namespace karyon::detail {

using namespace volterra_kernels;

namespace {

/// The arrays that the coefficients go to, in turn.
template <class T>
std::vector<Strided<T, 4>> checked_target(const Checks& check, const FitSetup<T>& setup,
                                          const FitTarget<T>& target) {
  if (const auto* c = std::get_if<Strided<T, 1>>(&target)) {
    check.output("c", *c, {setup.layout.unknowns()});
    return {{c->data, {c->extent[0], 1, 1, 1}, {c->stride[0]}}};
  }
  const auto& terms = std::get<VolterraTerms<T>>(target);
  check_fitted_kernels(check, terms);
  check_same_shapes(check, terms, *setup.kernels);
  check_written_kernels(check, terms);
  std::vector<Strided<T, 4>> kernels;
  for (const VolterraTerm<T>& term : terms) {
    if (term.kind != VolterraTerm<T>::Kind::absent)
      kernels.push_back(std::bit_cast<Strided<T, 4>>(term.coefficients));
  }
  return kernels;
}

template <class T>
void check_pair(const Checks& check, const FitSignals<T>& signals) {
  check.input("x", signals.x);
  check.input("y", signals.y, {signals.x.extent[0]});
}

void check_outputs(const Checks& check, const FitLayout& layout, Index outputs) {
  check.require(outputs >= layout.unknowns(), "there are too few samples: ", outputs,
                " outputs are not skipped, for ", layout.unknowns(),
                " coefficients; give more samples, or fit fewer terms");
}

/// The scale that also holds these samples. Throws unless they are all finite.
template <class T>
FitScale scale_with(Executor exec, const Checks& check, const FitSignals<T>& signals,
                    FitScale scale) {
  const auto exponent = [&](const char* name, const Strided<const T, 1>& signal, double largest,
                            int before) {
    if (!is_finite(largest)) {
      check.fail(name + ("(" + std::to_string(find_fault(exec, signal))) +
                 ") is NaN or infinite; cut the signals there, or replace such samples");
    }
    if (largest == 0) return before;
    return std::clamp(std::ilogb(largest) + 1, before, -FitScale::least);
  };
  const auto [x, y] = measure_signals(exec, signals);
  return {exponent("x", signals.x, x, scale.x), exponent("y", signals.y, y, scale.y)};
}

template <class T>
FitProblem problem_of(const FitSetup<T>& setup, FitScale scale, Index outputs) {
  return {setup.layout, scale, outputs, setup.options.ridge, setup.kernels.has_value()};
}

template <class T>
FitReport deliver(Executor exec, const NormalEquations<Wide<T>>& equations,
                  const std::vector<Strided<T, 4>>& arrays) {
  const std::vector<T> values = equations.template coefficients<T>();
  const Workspace<T> staged(exec, "karyon::volterra::coefficients", std::ssize(values));
  const char* const label = "karyon::volterra::write_coefficients";
  send_elements<T>(exec, label, values, staged.data());
  T* next = staged.data();
  for (const Strided<T, 4>& array : arrays) {
    if (array.size() > 0) copy_elements(exec, label, contiguous_like(next, array), array);
    next += array.size();
  }
  wait_for(exec, label);
  return equations.report();
}

template <class T>
Checks checks_of(PlanState<FitSetup<T>> plan, const char* member) {
  return Checks(setup_of(Checks("karyon"), plan, "this fit").name(), member);
}

}  // namespace

template <class T>
FitReport fit_once(Executor exec, const FitModel<T>& model, const FitSignals<T>& signals,
                   const FitTarget<T>& target) {
  const Checks check(model.terms.index() == 0 ? "karyon::fit_memory_polynomial"
                                              : "karyon::fit_volterra");
  const Region region("karyon::volterra::fit");
  const FitSetup<T> setup(check, model, false);
  check_pair(check, signals);
  const auto arrays = checked_target(check, setup, target);
  for (const Strided<T, 4>& array : arrays) {
    check.disjoint("the coefficients", array, "x", signals.x);
    check.disjoint("the coefficients", array, "y", signals.y);
  }
  const OutputRange outputs{setup.options.skip, signals.x.extent[0] - setup.options.skip};
  check_outputs(check, setup.layout, outputs.size());
  const FitScale scale = scale_with(exec, check, signals, {});

  const Workspace<std::byte> memory(exec, "karyon::volterra::fit", setup.bytes);
  setup.initialise(exec, memory.data());
  const auto gram = setup.gram_at(setup.gram.in(memory.data()));
  const FitPass<T> pass(exec, setup, memory.data(), signals, outputs);
  pass.add_to(gram, scale);
  NormalEquations<Wide<T>> equations(exec, check, problem_of(setup, scale, outputs.size()), gram);
  equations.refine(
      [&](const Wide<T>* own, Wide<T>* sums) { pass.correlate_residual(own, scale, sums); });
  return deliver(exec, equations, arrays);
}

template <class T>
auto FitSteps<T>::set_up(const FitModel<T>& model) -> SizedSetup<Setup> {
  const Checks check(model.terms.index() == 0 ? "karyon::MemoryPolynomialFit"
                                              : "karyon::VolterraFit");
  return sized(Setup(check, model, true));
}

template <class T>
void FitSteps<T>::reset(Executor exec, Plan plan, FitProgress& progress) {
  const Setup& setup = setup_of(checks_of(plan, "reset"), plan);
  const Region region("karyon::volterra::reset");
  setup.initialise(exec, plan.memory);
  progress = {};
}

template <class T>
void FitSteps<T>::add(Executor exec, Plan plan, FitProgress& progress,
                      const FitSignals<T>& signals) {
  const Checks check = checks_of(plan, "add");
  const Setup& setup = *plan.setup;
  check_pair(check, signals);
  const Index samples = signals.x.extent[0];
  if (samples == 0) return;
  const Region region("karyon::volterra::add_to_fit");
  const FitScale scale = scale_with(exec, check, signals, progress.scale);
  const OutputRange outputs = setup.completed(progress.record_samples, samples);
  const Record<T> record = setup.record(plan.memory, signals);
  const FitPass<T> pass(exec, setup, plan.memory, signals, outputs);
  const auto gram = setup.gram_at(setup.gram.in(plan.memory));
  rescale_gram(exec, setup.tables(plan.memory), progress.scale, scale, gram);
  pass.add_to(gram, scale);
  advance(exec, record.x);
  advance(exec, record.y);
  progress = {scale, progress.outputs + outputs.size(), progress.record_samples + samples};
}

template <class T>
void FitSteps<T>::end_record(Executor exec, Plan plan, FitProgress& progress) {
  const Setup& setup = setup_of(checks_of(plan, "end_record"), plan);
  const Region region("karyon::volterra::add_to_fit");
  progress.outputs = setup.add_tail(exec, plan.memory, progress, setup.gram.in(plan.memory));
  setup.forget_record(exec, plan.memory);
  progress.record_samples = 0;
}

template <class T>
FitReport FitSteps<T>::solve(Executor exec, Plan plan, const FitProgress& progress,
                             const FitTarget<T>& target) {
  const Checks check = checks_of(plan, "solve");
  const Setup& setup = *plan.setup;
  const auto arrays = checked_target(check, setup, target);
  check_outputs(check, setup.layout, progress.outputs + setup.tail(progress.record_samples).size());
  const Region region("karyon::volterra::solve_fit");
  const Workspace<Wide<T>> sums(exec, "karyon::volterra::factor", setup.gram.count);
  const Index outputs = setup.add_tail(exec, plan.memory, progress, sums.data());
  const NormalEquations<Wide<T>> equations(exec, check, problem_of(setup, progress.scale, outputs),
                                           setup.gram_at(sums.data()));
  return deliver(exec, equations, arrays);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, fit_once)
KARYON_INSTANTIATE_STRUCT(KARYON_REALS_AND_COMPLEX, FitSteps)

}  // namespace karyon::detail
