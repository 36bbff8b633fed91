// Products of up to 8 points modulo their own prime, in registers. `Items` are those that a thread
// takes at once: one on a GPU, and one for each lane on the host.
#pragma once

#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {

template <class Scheme, class Items, int Length>
KARYON_INLINE void read_spectrum(const Scheme& scheme, const Items& items,
                                 const Polynomials<const typename Scheme::Word>& rows, Index term,
                                 typename Scheme::Point (&x)[Length]) {
  typename Scheme::Words words[Length];
  items.read(rows, term, words);
  const auto reader = scheme.reader({});
  KARYON_UNROLL
  for (int k = 0; k < Length; ++k) x[k] = reader({words[k]});
  transform_group<Direction::forward>(scheme.ring(0), {0, levels_of<Length>}, 0, x);
}

template <class Scheme, class Items, int Length>
KARYON_INLINE void write_product(const Scheme& scheme, const Items& items,
                                 typename Scheme::Point (&x)[Length],
                                 const Polynomials<typename Scheme::Word>& rows, Index term) {
  transform_group<Direction::inverse>(scheme.ring(0), {0, levels_of<Length>}, 0, x);
  const auto finisher = scheme.finisher({});
  typename Scheme::Words words[Length];
  KARYON_UNROLL
  for (int k = 0; k < Length; ++k) words[k] = finisher(x[k]);
  items.write(words, rows, term);
}

template <class Scheme, class Items, int Length>
struct PrepareFewPoints {
  Scheme any_prime;
  Polynomials<const typename Scheme::Word> matrix;
  Polynomials<typename Scheme::PreparedPoint> entries;

  KARYON_INLINE void operator()(const Items& items) const {
    const Scheme scheme = any_prime.of_prime(matrix.turns.prime_of(items.first));
    for (Index column = 0; column < matrix.extent[1]; ++column) {
      typename Scheme::Point x[Length];
      read_spectrum(scheme, items, matrix, column, x);
      items.write(x, entries, column);
    }
  }
};

template <class Scheme, class Items, int Length>
struct MultiplyFewPoints {
  using Word = typename Scheme::Word;

  Scheme any_prime;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  Polynomials<Word> products;

  KARYON_INLINE void operator()(const Items& items) const {
    const Scheme scheme = any_prime.of_prime(left.turns.prime_of(items.first));
    typename Scheme::Point x[Length];
    typename Scheme::Point y[Length];
    read_spectrum(scheme, items, left, 0, x);
    read_spectrum(scheme, items, right, 0, y);
    KARYON_UNROLL
    for (int k = 0; k < Length; ++k) x[k] = scheme.ring(0).multiply(x[k], y[k]);
    write_product(scheme, items, x, products, 0);
  }
};

template <class Scheme, class Items, int Length>
struct ApplyToFewPoints {
  using Point = typename Scheme::Point;

  Scheme any_prime;
  const typename Scheme::PreparedPoint* entries;
  Polynomials<const typename Scheme::Word> vectors;
  Polynomials<typename Scheme::Word> products;

  KARYON_INLINE void operator()(const Items& items) const {
    const Scheme scheme = any_prime.of_prime(vectors.turns.prime_of(items.first));
    const auto* entry = entries + scheme.prime * products.extent[1] * vectors.extent[1] * Length;
    for (Index row = 0; row < products.extent[1]; ++row) {
      Point sums[Length] = {};
      for (Index column = 0; column < vectors.extent[1]; ++column, entry += Length) {
        Point x[Length];
        read_spectrum(scheme, items, vectors, column, x);
        KARYON_UNROLL
        for (int k = 0; k < Length; ++k)
          sums[k] = scheme.ring(0).multiply_add(sums[k], x[k], entry[k]);
      }
      write_product(scheme, items, sums, products, row);
    }
  }
};

template <class Domain, class Word, class Items>
class ByFewPoints final : public ByScheme<OwnPrimeScheme<Domain, Word, typename Items::Lanes>> {
  using Scheme = OwnPrimeScheme<Domain, Word, typename Items::Lanes>;
  using Entry = typename Scheme::PreparedPoint;
  using typename Multiplication<Word>::Input;
  using typename Multiplication<Word>::Output;
  static constexpr const char* label = "karyon::polynomial::multiply_few_points";

  [[nodiscard]] Index workspace_bytes(Executor /*exec*/, const ProductSetup& /*setup*/,
                                      WorkspaceNeed /*need*/) const override {
    return 0;
  }
  [[nodiscard]] PreparedOrder prepared_order(const ProductSetup& setup) const override {
    return {setup.log_length};
  }

  template <template <class, class, int> class Functor, class... Members>
  static void launch(const ProductCall& call, const char* name, const Input& rows,
                     const Members&... members) {
    const auto scheme = scheme_of<Scheme>(call.setup, call.memory);
    with_constant<0, min_transform_log_length - 1>(call.setup.log_length, [&](auto log_length) {
      Items::for_each(call.exec, name, rows,
                      Functor<Scheme, Items, 1 << log_length>{scheme, members...});
    });
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    launch<MultiplyFewPoints>(call, label, a, a, b, c);
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    launch<PrepareFewPoints>(
        call, "karyon::polynomial::prepare_matrix", matrix, matrix,
        Polynomials<Entry>{contiguous_like(prepared.entries<Entry>(), matrix)});
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    launch<ApplyToFewPoints>(call, label, x, prepared.entries<Entry>(), x, y);
  }
};

}  // namespace karyon::detail::polynomial_kernels
