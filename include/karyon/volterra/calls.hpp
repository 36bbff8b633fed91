// From the Views of a call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/volterra/options.hpp>
#include <karyon/volterra/terms.hpp>

#include <complex>
#include <cstddef>
#include <memory>

namespace karyon::detail {

template <class T>
concept VolterraScalar =
    OneOf<T, float, double, Kokkos::complex<float>, Kokkos::complex<double>, std::complex<float>,
          std::complex<double>, std::int32_t, std::int64_t>;

/// Integers are computed unsigned, so that they wrap around.
template <class T>
using VolterraNumber = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                                   std::type_identity<ScalarOf<T>>>::type;

template <class T, class Signal, class Output>
concept VolterraSignals = (InputOf<Signal, 1, T> && OutputOf<Output, 1, T>) ||
                          (InputOf<Signal, 2, T> && OutputOf<Output, 2, T>);

/// Whether the signals fit; where they do not, compilation stops with the reason.
template <class T, class Space, class Signal, class Output>
constexpr bool check_volterra_signals() {
  constexpr bool fit = VolterraSignals<T, Signal, Output>;
  static_assert(fit,
                "karyon::volterra: x and a writable y must be Views of the kernel's scalar, both "
                "(samples) or both (channels, samples)");
  if constexpr (fit) return check_space<Space, Signal, Output>();
  return false;
}

template <class View>
concept BareVolterraKernel = Kokkos::is_view<View>::value && View::rank >= 1 && View::rank <= 3 &&
                             VolterraScalar<typename View::non_const_value_type>;

template <class Kernel>
auto only_term(const Kernel& kernel) {
  using T = VolterraNumber<typename Kernel::non_const_value_type>;
  VolterraTerms<T> terms;
  terms[Kernel::rank] = {VolterraTerm<T>::Kind::shared, embedded<const T, 4>(kernel, 1)};
  return terms;
}

/// The signals of one call, as (channels, samples).
template <class T>
struct VolterraCall {
  Executor exec;
  Strided<const T, 2> x;
  Strided<T, 2> y;
  bool has_channels;

  /// `bare` says that the caller gave a kernel, and not a series. With `ranks`, x is this
  /// rank's part of the signal.
  void filter(const Ranks* ranks, const VolterraTerms<T>& terms, VolterraOptions options,
              bool bare) const;
};

template <class Space, class Signal, class Output>
auto volterra_call(const Space& exec, const Signal& x, const Output& y) {
  using T = VolterraNumber<typename Output::value_type>;
  constexpr bool has_channels = Signal::rank == 2;
  return VolterraCall<T>{executor(exec), embedded<const T, 2>(x, has_channels ? 0 : 1),
                         embedded<T, 2>(y, has_channels ? 0 : 1), has_channels};
}

template <class Space, class Signal, class Kernel, class Output>
void filter_by_kernel(const Space& exec, const Ranks* ranks, const Signal& x, const Kernel& kernel,
                      const Output& y, VolterraOptions options) {
  constexpr bool kernel_fits = BareVolterraKernel<Kernel>;
  static_assert(kernel_fits,
                "karyon::volterra: kernel must be a View of rank 1, 2 or 3, of float, double, a "
                "complex form of these, std::int32_t or std::int64_t");
  if constexpr (kernel_fits) {
    using T = typename Kernel::non_const_value_type;
    if constexpr (check_volterra_signals<T, Space, Signal, Output>()) {
      if constexpr (check_space<Space, Kernel>())
        volterra_call(exec, x, y).filter(ranks, only_term(kernel), options, true);
    }
  }
}

/// This rank's share of the outputs.
Index volterra_share(const Ranks& ranks, Index samples, Index memory, VolterraMode mode);

/// What is behind VolterraPlan, apart from the View that owns its memory.
template <class T>
class VolterraFilter {
 public:
  /// Checks the arguments, and allocates nothing on `exec`.
  VolterraFilter(Executor exec, const VolterraTerms<T>& terms, const VolterraPlanOptions& options);
  VolterraFilter(VolterraFilter&& other) noexcept;
  VolterraFilter& operator=(VolterraFilter&& other) noexcept;
  ~VolterraFilter();

  [[nodiscard]] Index memory_bytes() const;
  void attach(Executor exec, std::byte* memory, const VolterraTerms<T>& terms);

  [[nodiscard]] Index memory() const;
  [[nodiscard]] Index channels() const;

  void apply(const VolterraCall<T>& call, VolterraMode mode);
  void stream(const VolterraCall<T>& call);
  void reset(Executor exec);
  void set_coefficients(Executor exec, const VolterraTerms<T>& terms);

 private:
  struct State;

  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace karyon::detail
