// What the library offers to the fits.
#pragma once

#include <karyon/volterra/detail/envelope_calls.hpp>

#include <variant>

namespace karyon::detail {

/// What a fit is to find. The kernels of a series count only by their extents and delays.
template <class T>
struct FitModel {
  std::variant<std::span<const EnvelopeTerm>, VolterraTerms<T>> terms;
  VolterraFitOptions options;
};

/// Where it writes: the coefficients of a list of terms, or the kernels of a series.
template <class T>
using FitTarget = std::variant<Strided<T, 1>, VolterraTerms<T>>;

/// An input and the output that was measured with it.
template <class T>
struct FitSignals {
  Strided<const T, 1> x;
  Strided<const T, 1> y;
};

/// The sums are those of x / 2^x and y / 2^y, so that no power leaves the range of a double.
struct FitScale {
  static constexpr int least = -1022;

  int x = least;
  int y = least;

  bool operator==(const FitScale&) const = default;
};

/// What the host knows of a fit's sums.
struct FitProgress {
  FitScale scale;
  Index outputs = 0;         ///< that are in the sums
  Index record_samples = 0;  ///< of the record that is being added
};

template <class T>
FitReport fit_once(Executor exec, const FitModel<T>& model, const FitSignals<T>& signals,
                   const FitTarget<T>& target);

namespace volterra_kernels {
template <class T>
struct FitSetup;
}

template <class T>
struct FitSteps {
  using Setup = volterra_kernels::FitSetup<T>;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(const FitModel<T>& model);
  static void reset(Executor exec, Plan plan, FitProgress& progress);
  static void add(Executor exec, Plan plan, FitProgress& progress, const FitSignals<T>& signals);
  static void end_record(Executor exec, Plan plan, FitProgress& progress);
  static FitReport solve(Executor exec, Plan plan, const FitProgress& progress,
                         const FitTarget<T>& target);
};

}  // namespace karyon::detail
