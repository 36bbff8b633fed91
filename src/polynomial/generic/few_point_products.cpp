// Products of up to 8 points modulo their own prime, on any back end. A thread takes each, as part
// of a group whose other points are 0.
#include "backend/spaces.hpp"
#include "polynomial/schemes.hpp"

namespace karyon::detail::polynomial_kernels {
namespace {

template <class Scheme>
struct FewPoints {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;
  using Group = Point[radix];

  Scheme scheme;

  /// Calls visit(k, j) for each point k of a group that is number j of the polynomial.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_point(const Visit& visit) const {
    const int spread = 3 - scheme.log_size;
    KARYON_UNROLL_WHOLE
    for (int k = 0; k < radix; ++k) {
      if (k >> spread << spread == k) visit(k, k >> spread);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void forward(const Polynomials<const Word>& rows, Index item,
                                           Index term, Group& x) const {
    const auto reader = scheme.reader({});
    const Word* const row = &rows(item, term, 0);
    for (Point& point : x) point = {};
    for_each_point([&](int k, int j) { x[k] = reader({row[j * rows.stride[2]]}); });
    transform_group<Direction::forward>(scheme.ring(0), {0, scheme.log_size}, 0, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION void inverse(Group& x, const Polynomials<Word>& rows, Index item,
                                           Index term) const {
    transform_group<Direction::inverse>(scheme.ring(0), {0, scheme.log_size}, 0, x);
    const auto finisher = scheme.finisher({});
    Word* const row = &rows(item, term, 0);
    for_each_point([&](int k, int j) { row[j * rows.stride[2]] = finisher(x[k]); });
  }
};

template <class Scheme>
struct PrepareFewPoints {
  Scheme scheme;
  Polynomials<const typename Scheme::Word> matrix;
  typename Scheme::Point* entries;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Index row = entry / matrix.extent[1];
    const FewPoints<Scheme> points{scheme.of_prime(matrix.turns.prime_of(row))};
    typename Scheme::Point x[radix];
    points.forward(matrix, row, entry % matrix.extent[1], x);
    points.for_each_point([&](int k, int j) { entries[(entry << scheme.log_size) + j] = x[k]; });
  }
};

/// The other operand is `right`, unless there are entries of a prepared matrix.
template <class Scheme>
struct MultiplyFewPoints {
  using Word = typename Scheme::Word;
  using Point = typename Scheme::Point;

  Scheme scheme;
  Polynomials<const Word> left;
  Polynomials<const Word> right;
  const Point* entries;
  Polynomials<Word> products;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const int prime = left.turns.prime_of(item);
    const FewPoints<Scheme> points{scheme.of_prime(prime)};
    const auto ring = points.scheme.ring(0);
    Index entry = prime * products.extent[1] * left.extent[1];
    for (Index row = 0; row < products.extent[1]; ++row) {
      Point sums[radix] = {};
      for (Index column = 0; column < left.extent[1]; ++column, ++entry) {
        Point x[radix];
        Point y[radix] = {};
        points.forward(left, item, column, x);
        if (entries == nullptr) points.forward(right, item, 0, y);
        points.for_each_point([&](int k, int j) {
          sums[k] = ring.multiply_add(
              sums[k], x[k], entries == nullptr ? y[k] : entries[(entry << scheme.log_size) + j]);
        });
      }
      points.inverse(sums, products, item, row);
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

  void multiply(const ProductCall& call, Input a, Input b, Output c) const override {
    for_each_index(
        call.exec, label, c.extent[0],
        MultiplyFewPoints<Scheme>{scheme_of<Scheme>(call.setup, call.memory), a, b, nullptr, c});
  }

  void prepare(const ProductCall& call, Input matrix,
               PreparedMatrix<std::byte> prepared) const override {
    for_each_index(call.exec, "karyon::polynomial::prepare_matrix",
                   matrix.extent[0] * matrix.extent[1],
                   PrepareFewPoints<Scheme>{scheme_of<Scheme>(call.setup, call.memory), matrix,
                                            prepared.entries<Point>()});
  }

  void apply(const ProductCall& call, PreparedMatrix<const std::byte> prepared, Input x,
             Output y) const override {
    for_each_index(call.exec, label, y.extent[0],
                   MultiplyFewPoints<Scheme>{scheme_of<Scheme>(call.setup, call.memory), x, x,
                                             prepared.entries<Point>(), y});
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
