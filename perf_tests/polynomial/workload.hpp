#pragma once

#include <karyon/polynomial.hpp>
#include <karyon/reference/polynomial.hpp>

#include <optional>
#include <span>

#include "common/arrays.hpp"
#include "polynomial/shape.hpp"

namespace karyon::check {

/// The values, each followed by zeros up to `spacing` places.
template <class T>
std::vector<T> spaced_out(const std::vector<T>& values, int spacing) {
  std::vector<T> spaced(values.size() * spacing);
  for (std::size_t i = 0; i < values.size(); ++i) spaced[i * spacing] = values[i];
  return spaced;
}

/// The error is absolute.
template <class T>
class ProductWorkload : public Workload {
 public:
  using Shape = ProductShape;

  explicit ProductWorkload(const Shape& given)
      : shape(given),
        a(shape.prepared() ? Array<T>({shape.rows(), shape.terms(), shape.length})
                           : items_of(shape.primes())),
        b(items_of(shape.terms() * shape.primes())),
        c(items_of(shape.rows() * shape.primes())) {
    const Index n = shape.length;
    const Index distinct =
        shape.options.basis ? 1
                            : distinct_rows(shape.rows() * shape.terms() * n * n / shape.spacing);
    const Index left_rows = shape.prepared() ? shape.rows() : distinct;
    Random random(5);
    std::vector<T> lefts;
    std::vector<T> rights;
    std::vector<T> products;
    for (Index prime = 0; prime < shape.primes(); ++prime) {
      const std::uint64_t modulus = shape.modulus(prime);
      const T least = std::numeric_limits<T>::min();
      const T most = modulus != 0 ? static_cast<T>(modulus - 1) : std::numeric_limits<T>::max();
      std::vector<T> left =
          uniform_values(random, left_rows * shape.terms() * n / shape.spacing, least, most);
      std::vector<T> right = uniform_values(random, distinct * shape.terms() * n, least, most);
      if (shape.small_b) {
        for (T& word : right)
          word = static_cast<T>(static_cast<std::make_signed_t<T>>(word) % 1001);
      }
      std::ranges::copy(spaced_out(left, shape.spacing), std::back_inserter(lefts));
      std::ranges::copy(right, std::back_inserter(rights));
      std::ranges::copy(products_of(left, right, distinct, modulus), std::back_inserter(products));
    }
    a.fill({{{left_rows}, {shape.terms() * shape.primes()}, {n}}, lefts});
    b.fill({{{distinct}, {shape.terms() * shape.primes()}, {n}}, rights});
    answers_ = {{{{distinct}, {shape.rows() * shape.primes()}, {n}}, exact_parts(products)}};

    if (shape.planned || shape.prepared()) plan_.emplace(exec_, n, shape.options);
    if (shape.prepared()) matrix_.emplace(exec_, *plan_, a.template view<T***>());
    if (shape.options.method == ProductMethod::inexact_fft) tolerance = inexact_tolerance;
    items = static_cast<double>(shape.batch);
    item_name = "products";
    const Cost each = shape.cost(sizeof(T));
    cost = {a.bytes() + b.bytes() + c.bytes(), items * each.multiply_adds, false,
            items * each.word_products};
  }

  void reset() override { c.spoil(); }

  void run() override {
    if (matrix_)
      return plan_->multiply(exec_, *matrix_, b.template view<T***>(), c.template view<T***>());
    if constexpr (std::is_unsigned_v<T>) {
      if (const auto& basis = shape.options.basis) {
        const auto all = [](const Array<T>& words) { return words.template view<T***>(); };
        return plan_ ? plan_->multiply(exec_, all(a), all(b), all(c))
                     : negacyclic_multiply(exec_, all(a), all(b), all(c), *basis);
      }
    }
    const auto rows = [](const Array<T>& words) {
      return Kokkos::subview(words.template view<T***>(), Kokkos::ALL, 0, Kokkos::ALL);
    };
    if (plan_) return plan_->multiply(exec_, rows(a), rows(b), rows(c));
    if constexpr (std::is_unsigned_v<T>) {
      if (const auto& modulus = shape.options.modulus)
        return negacyclic_multiply(exec_, rows(a), rows(b), rows(c), *modulus);
    }
    negacyclic_multiply(exec_, rows(a), rows(b), rows(c), shape.options.method);
  }

  [[nodiscard]] double error() const override { return c.error(answers_); }

  /// One double FFT may be off by one or two where b is small.
  static constexpr double inexact_tolerance = 2;

  Shape shape;
  Array<T> a;
  Array<T> b;
  Array<T> c;

 private:
  [[nodiscard]] Array<T> items_of(Index polynomials) const {
    return Array<T>({shape.batch, polynomials, shape.length}, shape.layout);
  }

  /// With a in X^spacing, each set of coefficients that lie that far apart is a shorter product.
  std::vector<T> products_of(std::vector<T>& left, std::vector<T>& right, Index distinct,
                             std::uint64_t own_modulus) const {
    const Index n = shape.length;
    const Index m = n / shape.spacing;
    std::vector<T> products(distinct * shape.rows() * n);
    for (Index task = 0; task < distinct * shape.spacing; ++task) {
      const Index item = task / shape.spacing;
      const auto some_of = [&](std::vector<T>& words, Index polynomials) {
        return Kokkos::View<T***, Kokkos::LayoutStride, Kokkos::HostSpace>(
            &words[item * polynomials * n + task % shape.spacing],
            Kokkos::LayoutStride(1, 1, polynomials, n, m, shape.spacing));
      };
      std::span own(left.data() + (shape.prepared() ? 0 : item * m), m);
      const auto by_reference = [&](const auto&... modulus) {
        reference::negacyclic_matrix_multiply(host_array<T***>(own, shape.rows(), shape.terms(), m),
                                              some_of(right, shape.terms()),
                                              some_of(products, shape.rows()), modulus...);
      };
      own_modulus != 0 ? by_reference(Modulus{own_modulus}) : by_reference();
    }
    return products;
  }

  Kokkos::DefaultExecutionSpace exec_;
  Answers<std::uint64_t> answers_;
  std::optional<NegacyclicPlan<T>> plan_;
  std::optional<PreparedOperand<T>> matrix_;
};

}  // namespace karyon::check
