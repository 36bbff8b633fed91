#pragma once

#include <karyon/polynomial.hpp>
#include <karyon/reference/polynomial.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// Right answers for words, which are compared 32 bits at a time so that doubles hold them.
class WordAnswers {
 public:
  WordAnswers() = default;

  template <class T>
  explicit WordAnswers(const std::vector<T>& words) {
    std::vector<int> parts(words.size() * sizeof(T) / sizeof(int));
    std::memcpy(parts.data(), words.data(), words.size() * sizeof(T));
    answers_ = Answers::exact({parts.begin(), parts.end()});
  }

  template <class T>
  [[nodiscard]] double error_of(const Buffer<T>& words, Arrangement arrangement = {}) const {
    const Buffer<int> parts(reinterpret_cast<int*>(words.data()),
                            words.size() * sizeof(T) / sizeof(int));
    return largest_error(parts, answers_, arrangement);
  }

 private:
  Answers answers_;
};

/// How many different rows the reference loops can answer for quickly. It is odd.
inline Index distinct_rows(Index terms_per_row) {
  return std::clamp<Index>((Index{1} << 24) / terms_per_row, 1, 13) | 1;
}

/// The multiply-adds of an FFT for N coefficients, at six for each butterfly.
inline double fft_multiply_adds(int length) { return 1.5 * length * std::log2(length / 2); }

struct ProductShape {
  Index batch;
  int length = 1024;
  ProductOptions options = {};
  bool small_b = true;  ///< within 1000; a has the full range
  bool planned = false;
  int matrix_rows = 0;       ///< if any, a is one prepared matrix, with options.terms columns
  bool interleaved = false;  ///< in LayoutLeft; for int32 rows, with a plan
};

/// T is int, or std::uint64_t. The error is absolute.
template <class T>
class ProductWorkload : public Workload {
 public:
  explicit ProductWorkload(const ProductShape& extents)
      : shape(extents),
        a(make_buffer<T>((prepared() ? rows() * terms() : shape.batch) * shape.length)),
        b(make_buffer<T>(shape.batch * terms() * shape.length)),
        c(make_buffer<T>(shape.batch * rows() * shape.length)) {
    const Index n = shape.length;
    const Index distinct = distinct_rows(rows() * terms() * n * n);
    const auto& modulus = shape.options.modulus;
    const T least = std::numeric_limits<T>::min();
    const T most = modulus ? static_cast<T>(modulus->value - 1) : std::numeric_limits<T>::max();
    Random random(5);
    std::vector<T> left =
        uniform_values(random, (prepared() ? rows() * terms() : distinct) * n, least, most);
    std::vector<T> right = uniform_values(random, distinct * terms() * n, least, most);
    if (shape.small_b) {
      for (T& word : right) word = static_cast<T>(static_cast<std::int64_t>(word) % 1001);
    }
    repeat(left, a, arrangement());
    repeat(right, b, arrangement());
    answers_ = WordAnswers(products_of(left, right));

    if (shape.planned || prepared()) plan_.emplace(exec_, n, shape.options);
    if (prepared()) matrix_.emplace(exec_, *plan_, array<T***>(a, rows(), terms(), n));
    if (shape.options.method == ProductMethod::inexact_fft) tolerance = inexact_tolerance;
    items = static_cast<double>(shape.batch);
    item_name = "products";
    // One FFT for each operand that is not prepared and for each result, and pointwise products.
    const double transforms = prepared() ? static_cast<double>(rows() + terms()) : 3;
    cost = {static_cast<double>(a.size() + b.size() + c.size()) * sizeof(T),
            items * (transforms * fft_multiply_adds(shape.length) +
                     2 * static_cast<double>(rows() * terms() * n))};
  }

  void reset() override { repeat({static_cast<T>(-1)}, c); }

  void run() override {
    const Index n = shape.length;
    if (matrix_) {
      return plan_->multiply(exec_, *matrix_, array<T***>(b, shape.batch, terms(), n),
                             array<T***>(c, shape.batch, rows(), n));
    }
    if (plan_ && shape.interleaved) {
      const auto left = [&](const Buffer<T>& words) {
        return array<T**, Kokkos::LayoutLeft>(words, shape.batch, n);
      };
      return plan_->multiply(exec_, left(a), left(b), left(c));
    }
    const auto as_rows = [&](const Buffer<T>& words) { return array<T**>(words, shape.batch, n); };
    if (plan_) return plan_->multiply(exec_, as_rows(a), as_rows(b), as_rows(c));
    if constexpr (std::is_unsigned_v<T>) {
      if (const auto& modulus = shape.options.modulus)
        return negacyclic_multiply(exec_, as_rows(a), as_rows(b), as_rows(c), *modulus);
    }
    negacyclic_multiply(exec_, as_rows(a), as_rows(b), as_rows(c), shape.options.method);
  }

  [[nodiscard]] double error() const override { return answers_.error_of(c, arrangement()); }

  /// One double FFT may be off by one or two where b is small.
  static constexpr double inexact_tolerance = 2;

  ProductShape shape;
  Buffer<T> a;
  Buffer<T> b;
  Buffer<T> c;

 private:
  [[nodiscard]] Arrangement arrangement() const { return {shape.length, shape.interleaved}; }
  [[nodiscard]] bool prepared() const { return shape.matrix_rows > 0; }
  [[nodiscard]] Index rows() const { return std::max(shape.matrix_rows, 1); }
  [[nodiscard]] Index terms() const { return shape.options.terms; }

  std::vector<T> products_of(std::vector<T>& left, std::vector<T>& right) const {
    const Index n = shape.length;
    const Index distinct = std::ssize(right) / terms() / n;
    std::vector<T> products(distinct * rows() * n);
    const auto by_reference = [&](const auto&... modulus) {
      if (prepared()) {
        reference::negacyclic_matrix_multiply(host_array<T***>(left, rows(), terms(), n),
                                              host_array<T***>(right, distinct, terms(), n),
                                              host_array<T***>(products, distinct, rows(), n),
                                              modulus...);
      } else {
        reference::negacyclic_multiply(host_array<T**>(left, distinct, n),
                                       host_array<T**>(right, distinct, n),
                                       host_array<T**>(products, distinct, n), modulus...);
      }
    };
    shape.options.modulus ? by_reference(*shape.options.modulus) : by_reference();
    return products;
  }

  Kokkos::DefaultExecutionSpace exec_;
  WordAnswers answers_;
  std::optional<NegacyclicPlan<T>> plan_;
  std::optional<PreparedOperand<T>> matrix_;
};

}  // namespace karyon::check
