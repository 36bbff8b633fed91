// What the library offers to memory polynomials.
#pragma once

#include <karyon/detail/complex.hpp>
#include <karyon/volterra/detail/calls.hpp>
#include <karyon/volterra/envelope_terms.hpp>

#include <span>

namespace karyon::detail {

/// As (channels, terms).
template <class T>
struct EnvelopeCoefficients {
  Strided<const T, 2> values;
  bool per_channel;  ///< or else that axis was added
};

template <class T>
void memory_polynomial_once(Executor exec, const VolterraOperands<T>& signals,
                            std::span<const EnvelopeTerm> terms, const EnvelopeCoefficients<T>& c);

namespace volterra_kernels {
template <class T>
struct EnvelopeSetup;
}

template <class T>
struct EnvelopeSteps {
  using Setup = volterra_kernels::EnvelopeSetup<T>;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(Executor exec, std::span<const EnvelopeTerm> terms,
                                  const EnvelopeCoefficients<T>& c, std::optional<Index> channels);
  static void initialise(Executor exec, Plan plan, const EnvelopeCoefficients<T>& c);
  static Index latency(Plan plan);
  static Index channels(Plan plan);
  static void apply(Executor exec, Plan plan, const VolterraOperands<T>& signals);
  static void stream(Executor exec, Plan plan, const VolterraOperands<T>& signals);
  static void reset(Executor exec, Plan plan);
  static void set_coefficients(Executor exec, Plan plan, const EnvelopeCoefficients<T>& c);
};

}  // namespace karyon::detail
