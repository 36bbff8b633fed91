#pragma once

#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include <optional>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

enum class VolterraUse { one_shot, plan, stream };

struct VolterraShape {
  Index samples;
  int d;
  VolterraUse use = VolterraUse::one_shot;
  int order = 3;
  bool series = false;  ///< with every lower order too
  bool baseband = false;
  Index channels = 1;
  bool interleaved = false;
  bool own_kernels = false;
};

/// A filter with dense, unsymmetric kernels. The error is relative to the largest output. Buffers
/// hold real numbers, so a complex T is not interleaved.
template <class T>
class VolterraWorkload : public Workload, public VolterraShape {
 public:
  using Real = decltype(std::abs(T{}));

  explicit VolterraWorkload(VolterraShape shape)
      : VolterraShape(shape),
        outputs(use == VolterraUse::stream ? samples : samples - d + 1),
        x(make_buffer<Real>(channels * samples * parts)),
        y(make_buffer<Real>(channels * outputs * parts)) {
    // A block is one period of the signal, so that every block after the first gives the same.
    const int period = use == VolterraUse::stream ? static_cast<int>(samples) : d > 64 ? 13 : 251;
    Random random(3);
    std::vector<T> signal = drawn(random, period);
    repeat(of_a_channel<Real>(signal, samples), x, {samples, interleaved});
    for (int i = 0; i < d - 1; ++i) signal.push_back(signal[i]);

    std::vector<Wide> sums(period);
    add_term<1, T*>(random, signal, sums, series_.first, d);
    add_term<2, T**>(random, signal, sums, series_.second, d, d);
    add_term<3, T***>(random, signal, sums, series_.third, d, d, d);
    if (use == VolterraUse::stream)
      std::rotate(sums.rbegin(), sums.rbegin() + (d - 1) % period, sums.rend());
    answers_ = Answers::relative_to_largest(of_a_channel<double>(sums, outputs));
    if (use != VolterraUse::one_shot)
      plan_.emplace(exec_, series_, VolterraPlanOptions{channels, baseband});

    tolerance = 450 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(channels * outputs);
    item_name = "outputs";
    cost.bytes += static_cast<double>(x.size() + y.size()) * sizeof(Real);
    cost.multiply_adds *= items * parts * parts;
    cost.in_float = sizeof(Real) == sizeof(float);
  }

  void reset() override {
    for (Index past = 0; use == VolterraUse::stream && past < d; past += samples) run();
    repeat({std::numeric_limits<Real>::quiet_NaN()}, y);
  }

  void run() override {
    if (use == VolterraUse::plan) return plan_->apply(exec_, view(x, samples), view(y, outputs));
    if (use == VolterraUse::stream) return plan_->stream(exec_, view(x, samples), view(y, outputs));
    volterra(exec_, view(x, samples), series_, view(y, outputs), {.baseband = baseband});
  }

  [[nodiscard]] double error() const override {
    return largest_error(y, answers_, {outputs, interleaved});
  }

  Index outputs;
  Buffer<Real> x;
  Buffer<Real> y;
  std::array<Buffer<Real>, 4> kernels;  ///< by order

 private:
  static constexpr int parts = std::is_arithmetic_v<T> ? 1 : 2;
  using Wide = decltype(reference::volterra_widened(T{}));

  [[nodiscard]] auto view(const Buffer<Real>& buffer, Index length) const {
    return Kokkos::View<T**, Kokkos::LayoutStride>(
        reinterpret_cast<T*>(buffer.data()),
        Kokkos::LayoutStride(channels, interleaved ? 1 : length, length,
                             interleaved ? channels : 1));
  }

  static std::vector<T> drawn(Random& random, Index count) {
    const auto numbers = uniform_values<Real>(random, count * parts, -1, 1);
    const auto* first = reinterpret_cast<const T*>(numbers.data());
    return {first, first + count};
  }

  template <class To, class From>
  static std::vector<To> reals(const std::vector<From>& values) {
    std::vector<To> numbers;
    for (const From& value : values) {
      if constexpr (parts == 2) {
        numbers.insert(numbers.end(),
                       {static_cast<To>(value.real()), static_cast<To>(value.imag())});
      } else if constexpr (std::is_integral_v<From>) {
        numbers.push_back(static_cast<Real>(value));
      } else {
        numbers.push_back(static_cast<To>(value));
      }
    }
    return numbers;
  }

  /// Several channels each start the period anew.
  template <class To, class From>
  [[nodiscard]] std::vector<To> of_a_channel(std::vector<From> period, Index length) const {
    if (channels == 1) return reals<To>(period);
    for (Index i = 0; std::ssize(period) < length; ++i) period.push_back(period[i]);
    period.resize(length);
    return reals<To>(period);
  }

  template <int Order, class Data, class... Extents>
  void add_term(Random& random, std::vector<T>& signal, std::vector<Wide>& sums,
                VolterraKernel<T, Order, Kokkos::DefaultExecutionSpace>& term, Extents... extents) {
    if (Order > order || (Order < order && !series)) return;
    std::vector<T> values = drawn(random, (Index{1} * ... * extents));
    for (Index n = 0; n < std::ssize(sums); ++n) {
      sums[n] +=
          reference::volterra_term(host_array<T*>(signal, signal.size()),
                                   host_array<Data>(values, extents...), n + d - 1, {}, baseband);
    }
    kernels[Order] = make_buffer<Real>(std::ssize(values) * parts * (own_kernels ? channels : 1));
    repeat(reals<Real>(values), kernels[Order]);
    T* const data = reinterpret_cast<T*>(kernels[Order].data());
    if (own_kernels) {
      term = Kokkos::View<Data*, Kokkos::LayoutRight>(data, channels, extents...);
    } else {
      term = Kokkos::View<Data, Kokkos::LayoutRight>(data, extents...);
    }

    // The lags that may change places are folded.
    const int symmetric = baseband ? Order - 1 : Order;
    double folded_size = baseband ? d : 1;
    for (int k = 0; k < symmetric; ++k) folded_size *= (d + k) / (k + 1.0);
    cost.multiply_adds += folded_size;
    cost.bytes += folded_size * sizeof(T) * static_cast<double>(own_kernels ? channels : 1);
  }

  Kokkos::DefaultExecutionSpace exec_;
  VolterraSeries<T> series_;
  std::optional<VolterraPlan<T>> plan_;
  Answers answers_;
};

}  // namespace karyon::check
