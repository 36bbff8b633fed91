#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/volterra/series.hpp>

namespace karyon {

/// A series, folded and ready to apply. No call allocates or waits. The calls share a workspace, so
/// one must follow another: on the same instance, or after a fence.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class VolterraPlan {
 public:
  using Series = VolterraSeries<T, Space>;

  /// Copies the coefficients. The stream starts from rest.
  VolterraPlan(const Space& exec, const Series& series, const VolterraPlanOptions& options = {})
      : storage_(exec, "karyon::volterra::plan",
                 Steps::set_up(detail::executor(exec), detail::terms_of(series), options)) {
    Steps::initialise(detail::executor(exec), storage_.state(), detail::terms_of(series));
  }

  /// The largest delay plus extent of any axis.
  [[nodiscard]] std::int64_t memory() const { return Steps::memory(storage_.state()); }
  [[nodiscard]] std::int64_t channels() const { return Steps::channels(storage_.state()); }
  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

  /// Filters whole signals, and leaves the stream as it is.
  template <class Signal, class Output>
  void apply(const Space& exec, const Signal& x, const Output& y,
             VolterraMode mode = VolterraMode::valid) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
      Steps::apply(detail::executor(exec), storage_.state(), detail::volterra_operands(x, y), mode);
    }
  }

  /// Filters the next block of each channel, of any length, into as many outputs.
  template <class Signal, class Output>
  void stream(const Space& exec, const Signal& x, const Output& y) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
      Steps::stream(detail::executor(exec), storage_.state(), detail::volterra_operands(x, y));
    }
  }

  /// Brings the stream back to rest.
  void reset(const Space& exec) { Steps::reset(detail::executor(exec), storage_.state()); }

  /// Takes a series with the same terms, extents and delays. The stream goes on.
  void set_coefficients(const Space& exec, const Series& series) {
    Steps::set_coefficients(detail::executor(exec), storage_.state(), detail::terms_of(series));
  }

 private:
  using Steps = detail::VolterraSteps<detail::VolterraNumber<T>>;

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

}  // namespace karyon
