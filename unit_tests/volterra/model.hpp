// A Volterra series on the host: what the reference loops make of it, and its copy on a back end.
#pragma once

#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include <optional>

#include "support/arrays.hpp"

namespace karyon::test {

// Named here: inside a template, nvcc may spell this type in a way that GCC 12 rejects.
using Delays = std::array<int, 3>;

template <class T>
struct ModelTerm {
  Array<T, 4> kernels;  ///< (channels, i, j, l), with extent 1 for what the term does not have
  Delays delay = {};
  bool per_channel = false;
};

/// The term's axes of `kernels`, for one channel or for Kokkos::ALL.
template <int Order, class View, class Channels>
auto axes_of(const View& kernels, Channels channels) {
  const auto axis = [](auto present) {
    if constexpr (present) {
      return Kokkos::ALL;
    } else {
      return 0;
    }
  };
  return Kokkos::subview(kernels, channels, axis(std::bool_constant<Order >= 1>()),
                         axis(std::bool_constant<Order >= 2>()),
                         axis(std::bool_constant<Order >= 3>()));
}

template <class T>
struct Model {
  std::array<std::optional<ModelTerm<T>>, 4> terms;  ///< by order
  bool baseband = false;

  [[nodiscard]] int memory() const {
    int memory = 1;
    for (const auto& term : terms) {
      for (int axis = 0; term && axis < 3; ++axis)
        memory = std::max(memory, term->delay[axis] + term->kernels.extent_int(axis + 1));
    }
    return memory;
  }

  [[nodiscard]] Array<T, 2> outputs(const Array<T, 2>& x, VolterraMode mode) const {
    const int first = mode == VolterraMode::valid ? memory() - 1 : 0;
    const int end = x.extent_int(1) + (mode == VolterraMode::full ? memory() - 1 : 0);
    auto y = zeros<T>(x.extent(0), std::max(end - first, 0));
    for (int channel = 0; channel < y.extent_int(0); ++channel) {
      for (int t = first; t < end; ++t) {
        const auto sum = term_at<0>(x, channel, t) + term_at<1>(x, channel, t) +
                         term_at<2>(x, channel, t) + term_at<3>(x, channel, t);
        if constexpr (std::is_class_v<T>) {
          y(channel, t - first) = T(sum.real(), sum.imag());
        } else {
          y(channel, t - first) = static_cast<T>(sum);
        }
      }
    }
    return y;
  }

 private:
  template <int Order>
  [[nodiscard]] auto term_at(const Array<T, 2>& x, int channel, int t) const {
    const auto& term = terms[Order];
    if (!term) return reference::volterra_widened(T{});
    const auto kernel = axes_of<Order>(term->kernels, term->per_channel ? channel : 0);
    return reference::volterra_term(Kokkos::subview(x, channel, Kokkos::ALL), kernel, t,
                                    term->delay, baseband);
  }
};

template <class T, class Space>
class PlacedModel {
 public:
  PlacedModel(const Space& exec, const Model<T>& model, Layout layout)
      : series{place_term<0>(exec, model, layout), place_term<1>(exec, model, layout),
               place_term<2>(exec, model, layout), place_term<3>(exec, model, layout)} {}

  /// Of all kernels in turn, as they are now.
  [[nodiscard]] std::vector<T> entries() const {
    std::vector<T> all;
    for (const auto& kernel : kernels_)
      std::ranges::copy(values(kernel.read()), std::back_inserter(all));
    return all;
  }

 private:
  template <int Order>
  VolterraKernel<T, Order, Space> place_term(const Space& exec, const Model<T>& model,
                                             Layout layout) {
    const auto& term = model.terms[Order];
    if (!term) return {};
    const auto kernels = kernels_.emplace_back(place(exec, term->kernels, layout)).view();
    std::array<int, Order> delay{};
    for (int axis = 0; axis < Order; ++axis) delay.at(axis) = term->delay[axis];
    if (term->per_channel) return {axes_of<Order>(kernels, Kokkos::ALL), delay};
    return {axes_of<Order>(kernels, 0), delay};
  }

  std::vector<Placed<T, 4, typename Space::memory_space>> kernels_;

 public:
  VolterraSeries<T, Space> series;
};

/// Values whose products and sums are exact in any order: small whole numbers, or any integers.
template <class T, class... Extents>
auto exact_values(Random& random, Extents... extents) {
  return mapped<T>(zeros<T>(extents...), [&](T) {
    if constexpr (std::is_integral_v<T>) {
      return random() * std::uint64_t{0x9e3779b97f4a7c15};
    } else if constexpr (std::is_class_v<T>) {
      const auto real = static_cast<typename T::value_type>(pick(random, -2, 2));
      return T(real, static_cast<typename T::value_type>(pick(random, -2, 2)));
    } else {
      return pick(random, -2, 2);
    }
  });
}

template <class Body>
void for_each_floating_scalar(const Body& body) {
  body(float{});
  body(double{});
  body(Kokkos::complex<float>{});
  body(std::complex<double>{});
}

/// Uniform in [-1, 1], in each part.
template <class T, class... Extents>
auto noise(Random& random, Extents... extents) {
  const auto part = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  return mapped<T>(zeros<T>(extents...), [&](T) {
    if constexpr (std::is_class_v<T>) {
      const auto real = static_cast<typename T::value_type>(part());
      return T(real, static_cast<typename T::value_type>(part()));
    } else {
      return part();
    }
  });
}

/// The real and imaginary parts of complex values in turn; other values as they are.
template <class View, class T = typename View::value_type>
auto parts_of(const View& array) {
  if constexpr (std::is_class_v<T>) {
    std::vector<double> parts;
    for (const T& value : values(array)) parts.insert(parts.end(), {value.real(), value.imag()});
    return parts;
  } else {
    return values(array);
  }
}

}  // namespace karyon::test
