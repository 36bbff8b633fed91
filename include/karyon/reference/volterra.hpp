// The loops that define karyon::volterra and memory polynomials, on host Views. They check nothing.
#pragma once

#include <karyon/volterra/envelope_terms.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace karyon::reference {

/// A long double, a complex one, or an integer that wraps around at 2^64.
template <class T>
auto volterra_widened(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<long double>(value);
  } else {
    return std::complex<long double>(value.real(), value.imag());
  }
}

/// What one kernel adds to the output at time t, widened. Outside its extent, x is 0.
template <class Signal, class Kernel>
auto volterra_term(const Signal& x, const Kernel& kernel, std::int64_t t,
                   const std::array<int, 3>& delay = {}, bool baseband = false) {
  using Wide = decltype(volterra_widened(x(0)));
  constexpr int order = static_cast<int>(Kernel::rank);
  std::array<std::vector<Wide>, 3> factors{{{1}, {1}, {1}}};
  for (int axis = 0; axis < order; ++axis) {
    factors[axis].assign(kernel.extent(axis), 0);
    std::int64_t time = t - delay[axis];
    for (Wide& factor : factors[axis]) {
      if (time >= 0 && time < static_cast<std::int64_t>(x.extent(0)))
        factor = volterra_widened(x(time));
      if constexpr (std::is_class_v<Wide>) {
        if (baseband && axis > 0 && axis == order - 1) factor = std::conj(factor);
      }
      --time;
    }
  }
  Wide sum = 0;
  for (std::size_t i = 0; i < factors[0].size(); ++i) {
    for (std::size_t j = 0; j < factors[1].size(); ++j) {
      for (std::size_t l = 0; l < factors[2].size(); ++l) {
        sum += volterra_widened(kernel.access(i, j, l)) * factors[0][i] * factors[1][j] *
               factors[2][l];
      }
    }
  }
  return sum;
}

/// One term of a memory polynomial at time t, widened and without its coefficient.
template <class Signal>
auto envelope_term(const Signal& x, const EnvelopeTerm& term, std::int64_t t) {
  const auto sample = [&](std::int64_t time) {
    const bool exists = time >= 0 && time < static_cast<std::int64_t>(x.extent(0));
    return exists ? volterra_widened(x(time)) : 0;
  };
  long double envelope = 1;
  for (int k = 0; k < term.power; ++k) envelope *= std::abs(sample(t - term.envelope_delay));
  return sample(t - term.delay) * envelope;
}

/// The output of karyon::memory_polynomial at time t, widened.
template <class Signal, class Coefficients>
auto memory_polynomial_at(const Signal& x, const std::vector<EnvelopeTerm>& terms,
                          const Coefficients& c, std::int64_t t) {
  decltype(volterra_widened(x(0))) sum = 0;
  for (std::size_t i = 0; i < terms.size(); ++i)
    sum += volterra_widened(c(i)) * envelope_term(x, terms[i], t);
  return sum;
}

/// The valid outputs of one kernel.
template <class Signal, class Kernel, class Output>
void volterra(const Signal& x, const Kernel& kernel, const Output& y) {
  using Result = typename Output::value_type;
  std::size_t memory = 0;
  for (std::size_t axis = 0; axis < Kernel::rank; ++axis) {
    memory = std::max<std::size_t>(memory, kernel.extent(axis));
  }
  for (std::size_t n = 0; n < y.extent(0); ++n) {
    const auto sum = volterra_term(x, kernel, static_cast<std::int64_t>(n + memory - 1));
    if constexpr (std::is_class_v<decltype(sum)>) {
      y(n) = Result(sum.real(), sum.imag());
    } else if constexpr (std::is_integral_v<decltype(sum)>) {
      y(n) = static_cast<Result>(static_cast<std::int64_t>(sum));
    } else {
      y(n) = static_cast<Result>(sum);
    }
  }
}

}  // namespace karyon::reference
