// Products of up to 8 points modulo their own prime, on any back end. A thread takes each.
#include "backend/spaces.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Scheme, int Length>
KOKKOS_FORCEINLINE_FUNCTION void read_spectrum(const Scheme& scheme,
                                               const typename Scheme::Word* row, Index stride,
                                               typename Scheme::Point (&x)[Length]) {
  const auto reader = scheme.reader({});
  for (int k = 0; k < Length; ++k) x[k] = reader({row[k * stride]});
  transform_group<Direction::forward>(scheme.ring(0), {0, levels_of<Length>}, 0, x);
}

template <class Scheme, int Length>
KOKKOS_FORCEINLINE_FUNCTION void write_product(const Scheme& scheme,
                                               typename Scheme::Point (&x)[Length],
                                               typename Scheme::Word* row, Index stride) {
  transform_group<Direction::inverse>(scheme.ring(0), {0, levels_of<Length>}, 0, x);
  const auto finisher = scheme.finisher({});
  for (int k = 0; k < Length; ++k) row[k * stride] = finisher(x[k]);
}

template <class Scheme, int Length>
struct PrepareFewPoints {
  Scheme scheme;
  Polynomials<const typename Scheme::Word> matrix;
  typename Scheme::Point* entries;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Index row = entry / matrix.extent[1];
    typename Scheme::Point x[Length];
    read_spectrum(scheme.of_prime(matrix.turns.prime_of(row)),
                  &matrix(row, entry % matrix.extent[1], 0), matrix.stride[2], x);
    for (int k = 0; k < Length; ++k) entries[entry * Length + k] = x[k];
  }
};

template <class Scheme, int Length>
struct MultiplyFewPoints {
  using Word = typename Scheme::Word;

  Scheme any_prime;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  Polynomials<Word> products;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Scheme scheme = any_prime.of_prime(left.turns.prime_of(item));
    typename Scheme::Point x[Length];
    typename Scheme::Point y[Length];
    read_spectrum(scheme, &left(item, 0, 0), left.stride[2], x);
    read_spectrum(scheme, &right(item, 0, 0), right.stride[2], y);
    for (int k = 0; k < Length; ++k) x[k] = scheme.ring(0).multiply(x[k], y[k]);
    write_product(scheme, x, &products(item, 0, 0), products.stride[2]);
  }
};

template <class Scheme, int Length>
struct ApplyToFewPoints {
  using Point = typename Scheme::Point;

  Scheme any_prime;
  const Point* entries;
  Polynomials<const typename Scheme::Word> vectors;
  Polynomials<typename Scheme::Word> products;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Scheme scheme = any_prime.of_prime(vectors.turns.prime_of(item));
    const Point* entry = entries + scheme.prime * products.extent[1] * vectors.extent[1] * Length;
    for (Index row = 0; row < products.extent[1]; ++row) {
      Point sums[Length] = {};
      for (Index column = 0; column < vectors.extent[1]; ++column, entry += Length) {
        Point x[Length];
        read_spectrum(scheme, &vectors(item, column, 0), vectors.stride[2], x);
        for (int k = 0; k < Length; ++k)
          sums[k] = scheme.ring(0).multiply_add(sums[k], x[k], entry[k]);
      }
      write_product(scheme, sums, &products(item, row, 0), products.stride[2]);
    }
  }
};

template <class Scheme>
class ByFewPoints final : public ByScheme<Scheme> {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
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

  template <template <class, int> class Functor, class... Members>
  static void launch(const ProductCall& call, const char* name, Index threads,
                     const Members&... members) {
    with_constant<0, min_transform_log_length - 1>(call.setup.log_length, [&](auto log_length) {
      for_each_index(
          call.exec, name, threads,
          Functor<Scheme, 1 << log_length>{scheme_of<Scheme>(call.setup, call.memory), members...});
    });
  }

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    launch<MultiplyFewPoints>(call, label, c.extent[0], a, b, c);
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    launch<PrepareFewPoints>(call, "karyon::polynomial::prepare_matrix",
                             matrix.extent[0] * matrix.extent[1], matrix,
                             prepared.entries<Point>());
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    launch<ApplyToFewPoints>(call, label, y.extent[0], prepared.entries<Point>(), x, y);
  }
};

}  // namespace

template <class Word>
const Multiplication<Word>& by_few_points(RingKind arithmetic) {
  return for_own_primes<Word, WideDomain>(
      arithmetic, []<class Domain>(std::type_identity<Domain>) -> const Multiplication<Word>& {
        return instance_of<ByFewPoints<OwnPrimeScheme<Domain, Word>>>();
      });
}

KARYON_INSTANTIATE(KARYON_WORDS, by_few_points)

}  // namespace karyon::detail::polynomial_kernels
