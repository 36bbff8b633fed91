// Least-squares fits of a model to an input x and an output y, both (samples). The calls wait for
// `exec`, and one that throws has written nothing.
#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/volterra/detail/fit_calls.hpp>
#include <karyon/volterra/series.hpp>

namespace karyon {
namespace detail {

template <class T, class Space, class Input, class Output>
FitSignals<ScalarOf<T>> fit_signals(const Input& x, const Output& y) {
  constexpr bool fit = FloatingSample<T> && InputOf<Input, 1, T> && InputOf<Output, 1, T>;
  static_assert(fit,
                "karyon: a fit's x and y must be rank-1 Views of the model's scalar: float, double "
                "or a complex form of these");
  if constexpr (fit) {
    if constexpr (check_space<Space, Input, Output>()) return {reading(x), reading(y)};
  }
  return {};
}

template <class T, class Space, class Coefficients>
FitTarget<ScalarOf<T>> fit_target(const Coefficients& c) {
  constexpr bool fits = OutputOf<Coefficients, 1, T>;
  static_assert(fits, "karyon: a fit's c must be a writable rank-1 View of the signals' scalar");
  if constexpr (fits) {
    if constexpr (check_space<Space, Coefficients>()) return writing(c);
  }
  return {};
}

/// A fit that takes block after block. Its calls must follow one another.
template <class T, class Space>
class Fit {
 public:
  /// Takes the next samples of the record. The blocks together count as one signal.
  template <class Input, class Output>
  void add(const Space& exec, const Input& x, const Output& y) {
    Steps::add(executor(exec), storage_.state(), progress_, fit_signals<T, Space>(x, y));
  }

  /// The next block starts another signal, which `skip` applies to again.
  void end_record(const Space& exec) {
    Steps::end_record(executor(exec), storage_.state(), progress_);
  }

  /// Forgets all samples.
  void reset(const Space& exec) { Steps::reset(executor(exec), storage_.state(), progress_); }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 protected:
  Fit(const Space& exec, const FitModel<ScalarOf<T>>& model)
      : storage_(exec, "karyon::volterra::fit", Steps::set_up(model)) {
    reset(exec);
  }

  [[nodiscard]] FitReport solve_into(const Space& exec,
                                     const FitTarget<ScalarOf<T>>& target) const {
    return Steps::solve(executor(exec), storage_.state(), progress_, target);
  }

 private:
  static_assert(FloatingSample<T>,
                "karyon: a fit's scalar must be float, double or a complex form of these");
  using Steps = FitSteps<ScalarOf<T>>;

  friend auto state_of(Fit& fit) { return std::pair(fit.storage_.state(), &fit.progress_); }

  PlanStorage<typename Steps::Setup, Space> storage_;
  FitProgress progress_;
};

}  // namespace detail

/// Writes c, which has a coefficient for each term.
template <class Space, class Input, class Output, class Coefficients>
FitReport fit_memory_polynomial(const Space& exec, const Input& x, const Output& y,
                                const std::vector<EnvelopeTerm>& terms, const Coefficients& c,
                                const FitOptions& options = {}) {
  using T = typename Input::non_const_value_type;
  return detail::fit_once<detail::ScalarOf<T>>(
      detail::executor(exec), {terms, {options.ridge, options.skip}},
      detail::fit_signals<T, Space>(x, y), detail::fit_target<T, Space>(c));
}

/// Writes the Views of the series, so that its `causal` output comes closest to y. Entries whose
/// products of samples are the same get the same value.
template <class Space, class Input, class Output, class T = typename Input::non_const_value_type>
FitReport fit_volterra(const Space& exec, const Input& x, const Output& y,
                       const std::type_identity_t<VolterraSeries<T, Space>>& series,
                       const VolterraFitOptions& options = {}) {
  const auto signals = detail::fit_signals<T, Space>(x, y);
  if constexpr (detail::FloatingSample<T>) {
    return detail::fit_once<detail::ScalarOf<T>>(detail::executor(exec),
                                                 {detail::terms_of(series), options}, signals,
                                                 detail::terms_of(series));
  }
  return {};
}

template <class T, class Space = Kokkos::DefaultExecutionSpace>
class MemoryPolynomialFit : public detail::Fit<T, Space> {
 public:
  MemoryPolynomialFit(const Space& exec, const std::vector<EnvelopeTerm>& terms,
                      const FitOptions& options = {})
      : detail::Fit<T, Space>(exec, {terms, {options.ridge, options.skip}}) {}

  /// Writes the fit to all samples so far. More may follow.
  template <class Coefficients>
  FitReport solve(const Space& exec, const Coefficients& c) {
    return this->solve_into(exec, detail::fit_target<T, Space>(c));
  }
};

template <class T, class Space = Kokkos::DefaultExecutionSpace>
class VolterraFit : public detail::Fit<T, Space> {
 public:
  using Series = VolterraSeries<T, Space>;

  /// It reads only the extents and delays of the series.
  VolterraFit(const Space& exec, const Series& series, const VolterraFitOptions& options = {})
      : detail::Fit<T, Space>(exec, {detail::terms_of(series), options}) {}

  /// Writes the fit to all samples so far, into a series of those extents and delays.
  FitReport solve(const Space& exec, const Series& series) {
    return this->solve_into(exec, detail::terms_of(series));
  }
};

}  // namespace karyon
