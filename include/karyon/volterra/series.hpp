#pragma once

#include <karyon/volterra/detail/views.hpp>

#include <array>
#include <concepts>

namespace karyon {
namespace detail {

/// A delay for each axis. A plain array would take a short list, and end it with zeros.
template <int Order>
struct Delays : std::array<int, Order> {
  Delays() : std::array<int, Order>{} {}
  template <std::same_as<std::array<int, Order>> Array>
  Delays(const Array& delays) : Array(delays) {}
  template <std::integral... Each>
  Delays(Each... delays) requires(sizeof...(Each) == Order)
      : std::array<int, Order>{static_cast<int>(delays)...} {}
};

}  // namespace detail

/// One term of a VolterraSeries. It refers to a View's memory, and does not keep that alive.
template <class T, int Order, class Space>
class VolterraKernel {
 public:
  // Without the noexcept, GCC 12 crashes on a series in the initialiser of a member.
  VolterraKernel() noexcept = default;

  /// A View of rank Order serves all channels; with a leading axis more, it has a kernel for each.
  /// Index k of an axis meets the sample that is delay[axis] + k old.
  template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
  VolterraKernel(const View& coefficients, const detail::Delays<Order>& delay = {}) {
    constexpr bool shared = detail::InputOf<View, Order, T>;
    constexpr bool fits = shared || detail::InputOf<View, Order + 1, T>;
    static_assert(fits,
                  "karyon::VolterraSeries: each term must be a View of the series' scalar, whose "
                  "rank is its order, or one more for the channels");
    if constexpr (fits) {
      if constexpr (detail::check_space<Space, View>()) {
        term_.kind = shared ? Term::Kind::shared : Term::Kind::per_channel;
        term_.coefficients = detail::embedded<const Number, 4>(coefficients, shared ? 1 : 0);
        term_.is_writable = !std::is_const_v<typename View::value_type>;
        std::copy(delay.begin(), delay.end(), term_.delay);
      }
    }
  }

  /// The constant may be a plain number.
  template <class Value, std::enable_if_t<Order == 0 && std::is_convertible_v<Value, T>, int> = 0>
  VolterraKernel(const Value& value) {
    static_assert(std::is_integral_v<Value> || !std::is_integral_v<T>,
                  "karyon::VolterraSeries: the constant of an integer series must be an integer");
    const auto constant = static_cast<T>(value);
    term_.kind = Term::Kind::value;
    if constexpr (detail::ComplexElement<T>) {
      term_.value = {constant.real(), constant.imag()};
    } else {
      term_.value = static_cast<Number>(constant);
    }
  }

 private:
  using Number = detail::VolterraNumber<T>;
  using Term = detail::VolterraTerm<Number>;

  friend const Term& term_of(const VolterraKernel& kernel) { return kernel.term_; }

  Term term_;
};

/// Any subset of the terms, such as `{.constant = 0.5, .first = k1, .third = {k3, {0, 0, 2}}}`.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct VolterraSeries {
  static_assert(detail::VolterraScalar<T>,
                "karyon::VolterraSeries: the scalar must be float, double, a complex form of "
                "these, std::int32_t or std::int64_t");

  VolterraKernel<T, 0, Space> constant = {};
  VolterraKernel<T, 1, Space> first = {};
  VolterraKernel<T, 2, Space> second = {};
  VolterraKernel<T, 3, Space> third = {};
};

namespace detail {

template <class T, class Space>
VolterraTerms<VolterraNumber<T>> terms_of(const VolterraSeries<T, Space>& series) {
  return {term_of(series.constant), term_of(series.first), term_of(series.second),
          term_of(series.third)};
}

template <class T, class Space, class Signal, class Output>
VolterraCall<VolterraNumber<T>> call_with_series(const Signal& x,
                                                 const VolterraSeries<T, Space>& series,
                                                 const Output& y, VolterraOptions options) {
  return {volterra_operands(x, y), terms_of(series), options};
}

template <class Other>
inline constexpr bool is_volterra_series = false;
template <class T, class Space>
inline constexpr bool is_volterra_series<VolterraSeries<T, Space>> = true;

}  // namespace detail
}  // namespace karyon
