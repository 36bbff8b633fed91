// Transforms between the numbers of a spectrum, from one array to another.
#pragma once

#include "backend/scalar.hpp"
#include "polynomial/workload.hpp"

namespace karyon::check {

/// T is std::complex<double>, whose error is relative to the largest output, or std::uint64_t.
template <class T>
class SpectraWorkload : public Workload {
  static constexpr bool is_fft = !std::is_integral_v<T>;
  using Plan = std::conditional_t<is_fft, NegacyclicFftPlan<>, NegacyclicNttPlan<>>;
  using Element = std::conditional_t<is_fft, Kokkos::complex<double>, T>;

 public:
  using Shape = SpectraShape;

  explicit SpectraWorkload(const Shape& given)
      : shape(given),
        input({shape.batch, points()}, shape.layout),
        output({shape.batch, points()}, shape.layout),
        plan_(make_plan()) {
    // The spectrum of a polynomial in X^spacing repeats that of the shorter one.
    const Index m = points() / shape.spacing;
    const Index distinct = distinct_rows((is_fft ? 4 : 1) * m * m);
    std::vector<T> coefficients = drawn(distinct * m);
    std::vector<T> spectra(coefficients.size());
    transform(host_array<T**>(coefficients, distinct, m), host_array<T**>(spectra, distinct, m));
    Pattern<T> from{{{distinct}, {points()}}, spaced_out(coefficients, shape.spacing)};
    Pattern<T> to{{{distinct}, {m}}, spectra};
    if (shape.order == SpectrumOrder::bit_reversed) to = bit_reversed(spectra, distinct, m);
    if (shape.inverse) std::swap(from, to);
    input.fill(from);
    answers_ = {{to.axes, exact_parts(to.values)}};

    items = static_cast<double>(shape.batch);
    item_name = "transforms";
    cost.bytes = input.bytes() + output.bytes();
    if constexpr (is_fft) {
      answers_.scale = {largest_magnitude(answers_.values)};
      tolerance = 16 * std::numeric_limits<double>::epsilon();
      cost.multiply_adds = items * fft_multiply_adds(shape.length);
    } else {
      cost.word_products = items * ntt_word_products(shape.length, shape.prime);
    }
  }

  void reset() override { output.spoil(); }

  void run() override {
    const auto from = input.template view<Element**>();
    const auto to = output.template view<Element**>();
    shape.inverse ? plan_.inverse(exec_, from, to) : plan_.forward(exec_, from, to);
  }

  [[nodiscard]] double error() const override { return output.error(answers_); }

  Shape shape;
  Array<T> input;
  Array<T> output;

 private:
  [[nodiscard]] Index points() const { return is_fft ? shape.length / 2 : shape.length; }

  /// From spectra of m points, which repeat.
  [[nodiscard]] Pattern<T> bit_reversed(const std::vector<T>& spectra, Index distinct,
                                        Index m) const {
    const int bits = std::countr_zero(static_cast<unsigned>(points()));
    std::vector<T> whole(distinct * points());
    for (Index i = 0; i < std::ssize(whole); ++i)
      whole[i] = spectra[(i >> bits) * m +
                         detail::reversed_bits(static_cast<int>(i % points()), bits) % m];
    return {{{distinct}, {points()}}, whole};
  }

  [[nodiscard]] Plan make_plan() const {
    if constexpr (is_fft) {
      return {exec_, shape.length, shape.order};
    } else {
      return {exec_, shape.length, Modulus{shape.prime}, shape.order};
    }
  }

  [[nodiscard]] std::vector<T> drawn(Index count) const {
    Random random(6);
    if constexpr (is_fft) {
      std::uniform_real_distribution<double> part(-1, 1);
      std::vector<T> values(count);
      for (T& value : values) value = {part(random), part(random)};
      return values;
    } else {
      return uniform_values<T>(random, count, 0, shape.prime - 1);
    }
  }

  template <class Rows>
  void transform(const Rows& coefficients, const Rows& spectra) const {
    if constexpr (is_fft) {
      reference::negacyclic_fft(coefficients, spectra);
    } else {
      Modulus modulus = plan_.modulus();
      for (int power = 1; power < shape.spacing; power *= 2)
        modulus.root =
            static_cast<T>(reference::detail::Wide{modulus.root} * modulus.root % modulus.value);
      reference::negacyclic_ntt(coefficients, spectra, modulus);
    }
  }

  Kokkos::DefaultExecutionSpace exec_;
  Plan plan_;
  Answers<Exact<T>> answers_;
};

using FftWorkload = SpectraWorkload<std::complex<double>>;
using NttWorkload = SpectraWorkload<std::uint64_t>;

}  // namespace karyon::check
