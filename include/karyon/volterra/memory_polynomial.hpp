// y(t) = sum c(i) x(t - delay) |x(t - envelope_delay)|^power, over a list of terms. x and y are
// both (samples) or both (channels, samples), and c is (terms), or (channels, terms).
#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/volterra/detail/envelope_calls.hpp>
#include <karyon/volterra/detail/views.hpp>

namespace karyon {
namespace detail {

template <class T, class Space, class Coefficients>
constexpr bool check_envelope_coefficients() {
  constexpr bool fit =
      FloatingSample<T> && (InputOf<Coefficients, 1, T> || InputOf<Coefficients, 2, T>);
  static_assert(fit,
                "karyon::memory_polynomial: c must be a View of the signals' scalar, (terms) or "
                "(channels, terms), and that must be float, double or a complex form of these");
  if constexpr (fit) return check_space<Space, Coefficients>();
  return false;
}

template <class Coefficients>
auto envelope_coefficients(const Coefficients& c) {
  using T = ScalarOf<typename Coefficients::value_type>;
  constexpr bool per_channel = Coefficients::rank == 2;
  return EnvelopeCoefficients<T>{embedded<const T, 2>(c, per_channel ? 0 : 1), per_channel};
}

}  // namespace detail

/// `y` is as long as `x`, which is 0 outside its samples.
template <class Space, class Signal, class Coefficients, class Output>
void memory_polynomial(const Space& exec, const Signal& x, const std::vector<EnvelopeTerm>& terms,
                       const Coefficients& c, const Output& y) {
  using T = typename Signal::non_const_value_type;
  if constexpr (detail::check_envelope_coefficients<T, Space, Coefficients>()) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>())
      detail::memory_polynomial_once(detail::executor(exec), detail::volterra_operands(x, y), terms,
                                     detail::envelope_coefficients(c));
  }
}

struct MemoryPolynomialPlanOptions {
  /// How many signals are streamed. By default one for each row of c, or 1 if that is shared.
  std::optional<std::int64_t> channels = {};
};

/// No call allocates or waits. The calls share a workspace, so one must follow another: on the same
/// instance, or after a fence.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class MemoryPolynomialPlan {
 public:
  /// Copies the terms and the coefficients. The stream starts from rest.
  template <class Coefficients>
  MemoryPolynomialPlan(const Space& exec, const std::vector<EnvelopeTerm>& terms,
                       const Coefficients& c, const MemoryPolynomialPlanOptions& options = {})
      : storage_(exec, "karyon::volterra::plan",
                 Steps::set_up(detail::executor(exec), terms, checked(c), options.channels)) {
    Steps::initialise(detail::executor(exec), storage_.state(), checked(c));
  }

  /// The samples by which the stream's outputs are late: the longest lead of any term.
  [[nodiscard]] std::int64_t latency() const { return Steps::latency(storage_.state()); }
  [[nodiscard]] std::int64_t channels() const { return Steps::channels(storage_.state()); }
  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

  /// Filters whole signals, and leaves the stream as it is.
  template <class Signal, class Output>
  void apply(const Space& exec, const Signal& x, const Output& y) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>())
      Steps::apply(detail::executor(exec), storage_.state(), detail::volterra_operands(x, y));
  }

  /// Takes the next block of each channel. For sample n of the stream it gives y(n - latency()).
  template <class Signal, class Output>
  void stream(const Space& exec, const Signal& x, const Output& y) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>())
      Steps::stream(detail::executor(exec), storage_.state(), detail::volterra_operands(x, y));
  }

  /// Brings the stream back to rest.
  void reset(const Space& exec) { Steps::reset(detail::executor(exec), storage_.state()); }

  /// Takes coefficients of the same extents. The stream goes on.
  template <class Coefficients>
  void set_coefficients(const Space& exec, const Coefficients& c) {
    Steps::set_coefficients(detail::executor(exec), storage_.state(), checked(c));
  }

 private:
  using Steps = detail::EnvelopeSteps<detail::ScalarOf<T>>;

  template <class Coefficients>
  static detail::EnvelopeCoefficients<detail::ScalarOf<T>> checked(const Coefficients& c) {
    if constexpr (detail::check_envelope_coefficients<T, Space, Coefficients>())
      return detail::envelope_coefficients(c);
    return {};
  }

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

template <class Space, class Coefficients>
MemoryPolynomialPlan(const Space&, const std::vector<EnvelopeTerm>&, const Coefficients&,
                     const MemoryPolynomialPlanOptions& = {})
    -> MemoryPolynomialPlan<typename Coefficients::non_const_value_type, Space>;

}  // namespace karyon
