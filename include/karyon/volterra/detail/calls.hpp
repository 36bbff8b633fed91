// What the library offers to the Volterra calls and their plan.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>
#include <karyon/volterra/options.hpp>

#include <array>

namespace karyon::detail {

/// The constant, or the kernel of one order.
template <class T>
struct VolterraTerm {
  enum class Kind { absent, value, shared, per_channel };

  Kind kind = Kind::absent;
  /// (channels, i, j, l), where the axes that it does not have are of extent 1.
  Strided<const T, 4> coefficients = {nullptr, {1, 1, 1, 1}, {}};
  int delay[3] = {};
  T value = {};
  bool is_writable = false;
};

/// By order.
template <class T>
using VolterraTerms = std::array<VolterraTerm<T>, 4>;

/// The signals of one call, as (channels, samples).
template <class T>
struct VolterraOperands {
  Strided<const T, 2> x;
  Strided<T, 2> y;
  bool has_channels;  ///< or else that axis was added
};

template <class T>
struct VolterraCall : VolterraOperands<T> {
  VolterraTerms<T> terms;
  VolterraOptions options;
  bool bare = false;  ///< the caller gave one kernel, and not a series
};

template <class T>
void volterra_once(Executor exec, const VolterraCall<T>& call);

namespace volterra_kernels {
template <class T>
struct Setup;
}

template <class T>
struct VolterraSteps {
  using Setup = volterra_kernels::Setup<T>;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(Executor exec, const VolterraTerms<T>& terms,
                                  const VolterraPlanOptions& options);
  static void initialise(Executor exec, Plan plan, const VolterraTerms<T>& terms);
  static Index memory(Plan plan);
  static Index channels(Plan plan);
  static void apply(Executor exec, Plan plan, const VolterraOperands<T>& signals,
                    VolterraMode mode);
  static void stream(Executor exec, Plan plan, const VolterraOperands<T>& signals);
  static void reset(Executor exec, Plan plan);
  static void set_coefficients(Executor exec, Plan plan, const VolterraTerms<T>& terms);
};

}  // namespace karyon::detail
