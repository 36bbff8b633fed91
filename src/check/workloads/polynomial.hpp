#pragma once

#include <karyon/polynomial.hpp>
#include <karyon/reference/polynomial.hpp>

#include <algorithm>
#include <limits>

#include "check/random_inputs.hpp"
#include "check/repeating.hpp"

namespace karyon::check {

/// int32 products with a over the full range and b within 1000. The error is absolute.
class PolynomialWorkload : public Workload {
 public:
  static constexpr int length = 1024;

  PolynomialWorkload(Index count, ProductMethod method)
      : batch(count),
        a(make_buffer<int>(count * length)),
        b(make_buffer<int>(count * length)),
        c(make_buffer<int>(count * length)),
        method_(method) {
    constexpr Index distinct = 13;
    using Range = std::numeric_limits<int>;
    Random random(5);
    std::vector<int> left = uniform_values(random, distinct * length, Range::min(), Range::max());
    std::vector<int> right = uniform_values(random, distinct * length, -1000, 1000);
    repeat(left, a);
    repeat(right, b);
    std::vector<int> products(left.size());
    reference::negacyclic_multiply(host_array<int**>(left, distinct, length),
                                   host_array<int**>(right, distinct, length),
                                   host_array<int**>(products, distinct, length));
    answers_ = Answers::exact({products.begin(), products.end()});

    items = static_cast<double>(batch);
    item_name = "products";
    // Three FFTs of N/2 points at six multiply-adds a butterfly, and the pointwise product.
    cost = {items * 3 * length * sizeof(int), items * (3 * 6 * 9 / 4.0 + 2) * length};
  }

  void reset() override { repeat({-1}, c); }

  void run() override {
    negacyclic_multiply(Kokkos::DefaultExecutionSpace(), array<int**>(a, batch, length),
                        array<int**>(b, batch, length), array<int**>(c, batch, length), method_);
  }

  [[nodiscard]] double error() const override { return largest_error(c, answers_); }

  Index batch;
  Buffer<int> a;
  Buffer<int> b;
  Buffer<int> c;

 private:
  ProductMethod method_;
  Answers answers_;
};

}  // namespace karyon::check
