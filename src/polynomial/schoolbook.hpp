// The schoolbook sum, for short products with any strides. `Items` are those that a thread takes at
// once: one on a GPU, and one for each lane on the host.
#pragma once

#include "polynomial/multiplication.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Word, class Items, int Length>
struct SumProducts {
  using Lanes = typename Items::Lanes;

  Polynomials<const Word> matrix;  ///< its terms are the entries, row by row
  Polynomials<const Word> x;
  Polynomials<Word> y;
  TargetRing ring;
  Word mask;

  KARYON_INLINE void operator()(const Items& items) const {
    ring.modulus() == 0 ? sum_in<Word>(Wrapping(), items) : sum_in<std::uint64_t>(ring, items);
  }

  template <class Number, class Ring>
  KARYON_INLINE void sum_in(const Ring own, const Items& items) const {
    using Numbers = Many<Lanes, Number>;
    Many<Lanes, Word> words[Length];
    for (Index row = 0; row < y.extent[1]; ++row) {
      Numbers sums[Length] = {};
      for (Index column = 0; column < x.extent[1]; ++column) {
        Numbers factors[2 * Length];  // of the powers of X from -Length on
        items.read(matrix, row * x.extent[1] + column, words);
        KARYON_UNROLL
        for (int k = 0; k < Length; ++k) {
          factors[Length + k] = own.factor(Lanes::template cast<Number>(words[k]));
          factors[k] = own.negate(factors[Length + k]);
        }
        items.read(x, column, words);
        KARYON_UNROLL
        for (int i = 0; i < Length; ++i) {
          const Numbers word = Lanes::template cast<Number>(words[i]);
          KARYON_UNROLL
          for (int k = 0; k < Length; ++k)
            sums[k] = own.multiply_add(sums[k], word, factors[Length + k - i]);
        }
      }
      KARYON_UNROLL
      for (int k = 0; k < Length; ++k) words[k] = Lanes::template cast<Word>(sums[k]) & mask;
      items.write(words, y, row);
    }
  }
};

template <class Word, class Items>
class Schoolbook final : public Multiplication<Word> {
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& /*setup*/,
                                      WorkspaceNeed /*need*/) const override {
    return 0;
  }

  [[nodiscard]] Index prepared_bytes(const ProductSetup& setup) const override {
    return setup.length() * Index{sizeof(Word)};
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    with_constant<0, min_transform_log_length - 1>(call.setup.log_length, [&](auto log_length) {
      Items::for_each(call.exec, "karyon::polynomial::schoolbook", a,
                      SumProducts<Word, Items, 1 << log_length>{
                          b, a, c, call.setup.target, static_cast<Word>(call.setup.mask())});
    });
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    copy_coefficients(call.exec, matrix, prepared);
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    const Index length = call.setup.length();
    const Index entries = Index{prepared.rows} * prepared.columns;
    multiply(call, x, {{prepared.entries<Word>(), {1, entries, length}, {0, length, 1}}}, y);
  }
};

}  // namespace karyon::detail::polynomial_kernels
