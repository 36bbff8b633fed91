#pragma once

#include <karyon/reference/volterra.hpp>
#include <karyon/volterra.hpp>

#include <optional>

#include "common/arrays.hpp"
#include "volterra/shape.hpp"

namespace karyon::check {

/// A filter with dense, unsymmetric kernels. The error is relative to the largest output.
template <class T>
class VolterraWorkload : public Workload, public VolterraShape {
 public:
  using Shape = VolterraShape;
  using Real = PartOf<T>;
  using enum VolterraUse;

  explicit VolterraWorkload(const Shape& shape)
      : VolterraShape(shape),
        outputs(use == stream ? samples : samples - memory() + 1),
        x({channels, samples}, layout),
        y({channels, outputs}, layout) {
    const double distinct_products = products();
    const int period = signal_period(distinct_products > 1 << 15 ? 13 : 251, use, samples);
    Random random(3);
    std::vector<T> signal = random_numbers<T>(random, period);
    x.fill({{{1}, {period}}, signal});
    for (int i = 0; i < memory() - 1; ++i) signal.push_back(signal[i]);

    std::vector<Wide> sums(period);
    add_term<1, T*>(random, signal, sums, series_.first);
    add_term<2, T**>(random, signal, sums, series_.second);
    add_term<3, T***>(random, signal, sums, series_.third);
    if (use == stream)
      std::rotate(sums.rbegin(), sums.rbegin() + (memory() - 1) % period, sums.rend());
    answers_ = {{{{1}, {period}}, exact_parts(sums)}};
    if constexpr (!std::is_integral_v<T>) {  // a few outputs may all be far smaller than their
                                             // terms
      answers_.scale = {
          std::max(largest_magnitude(answers_.values), std::sqrt(distinct_products) / 10)};
    }
    if (use == plan || use == stream)
      plan_.emplace(exec_, series_, VolterraPlanOptions{channels, baseband});

    tolerance = 450 * std::numeric_limits<Real>::epsilon();
    items = static_cast<double>(channels * outputs);
    item_name = "outputs";
    cost = {x.bytes() + y.bytes() +
                distinct_products * sizeof(T) * static_cast<double>(own_kernels ? channels : 1),
            items * distinct_products * parts * parts, sizeof(Real) == sizeof(float)};
  }

  void reset() override {
    for (Index past = 0; use == stream && past < memory(); past += samples) run();
    y.spoil();
  }

  void run() override {
    const auto from = x.template view<T**>();
    const auto to = y.template view<T**>();
    if (use == plan) return plan_->apply(exec_, from, to);
    if (use == stream) return plan_->stream(exec_, from, to);
    volterra(exec_, from, series_, to, {.baseband = baseband});
  }

  [[nodiscard]] double error() const override { return y.error(answers_); }

  Index outputs;
  Array<T> x;
  Array<T> y;
  std::array<std::optional<Array<T>>, 4> kernels;  ///< by order

 protected:
  Kokkos::DefaultExecutionSpace exec_;
  Answers<Exact<T>> answers_;

 private:
  static constexpr int parts = std::is_arithmetic_v<T> ? 1 : 2;
  using Wide = decltype(reference::volterra_widened(T{}));

  template <int Order, class Data>
  void add_term(Random& random, std::vector<T>& signal, std::vector<Wide>& sums,
                VolterraKernel<T, Order, Kokkos::DefaultExecutionSpace>& term) {
    if (!has_term(Order)) return;
    const int i = extent(0, Order);
    const int j = extent(1, Order);
    const int l = extent(2, Order);
    std::vector<T> values = random_numbers<T>(random, Index{i} * j * l);
    Kokkos::LayoutRight box;
    std::array<int, Order> delays{};
    for (int axis = 0; axis < Order; ++axis) {
      box.dimension[axis] = extent(axis, Order);
      delays[axis] = delay[axis];
    }
    for (Index n = 0; n < std::ssize(sums); ++n) {
      sums[n] += reference::volterra_term(host_array<T*>(signal, signal.size()),
                                          host_array<Data>(values, box), n + memory() - 1, delay,
                                          baseband);
    }
    const Array<T>& kernel =
        kernels[Order].emplace(std::vector<Index>{own_kernels ? channels : 1, i, j, l});
    kernel.fill({{{1}, {i}, {j}, {l}}, values});
    if (own_kernels) {
      term = {kernel.template view<Data*>(), delays};
    } else {
      term = {kernel.template view<Data>(1), delays};
    }
  }

  VolterraSeries<T> series_;
  std::optional<VolterraPlan<T>> plan_;
};

}  // namespace karyon::check
