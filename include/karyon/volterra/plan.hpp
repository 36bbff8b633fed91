#pragma once

#include <karyon/volterra/series.hpp>

#include <string>

namespace karyon {

/// A series, folded and ready to apply. No call allocates or waits. The calls share a workspace, so
/// one must follow another: on the same instance, or after a fence.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class VolterraPlan {
 public:
  using Series = VolterraSeries<T, Space>;

  /// Copies the coefficients. The stream starts from rest.
  VolterraPlan(const Space& exec, const Series& series, const VolterraPlanOptions& options = {})
      : filter_(detail::executor(exec), detail::terms_of(series), options),
        memory_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing,
                                   std::string("karyon::volterra::plan")),
                filter_.memory_bytes()) {
    filter_.attach(detail::executor(exec), memory_.data(), detail::terms_of(series));
  }

  /// The largest delay plus extent of any axis.
  [[nodiscard]] std::int64_t memory() const { return filter_.memory(); }
  [[nodiscard]] std::int64_t channels() const { return filter_.channels(); }

  /// Filters whole signals, and leaves the stream as it is.
  template <class Signal, class Output>
  void apply(const Space& exec, const Signal& x, const Output& y,
             VolterraMode mode = VolterraMode::valid) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
      filter_.apply(detail::volterra_call(exec, x, y), mode);
    }
  }

  /// Filters the next block of each channel, of any length, into as many outputs.
  template <class Signal, class Output>
  void stream(const Space& exec, const Signal& x, const Output& y) {
    if constexpr (detail::check_volterra_signals<T, Space, Signal, Output>()) {
      filter_.stream(detail::volterra_call(exec, x, y));
    }
  }

  /// Brings the stream back to rest.
  void reset(const Space& exec) { filter_.reset(detail::executor(exec)); }

  /// Takes a series with the same terms, extents and delays. The stream goes on.
  void set_coefficients(const Space& exec, const Series& series) {
    filter_.set_coefficients(detail::executor(exec), detail::terms_of(series));
  }

 private:
  detail::VolterraFilter<detail::VolterraNumber<T>> filter_;
  Kokkos::View<std::byte*, typename Space::memory_space> memory_;
};

}  // namespace karyon
