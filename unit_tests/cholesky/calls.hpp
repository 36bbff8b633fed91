// Any batched Cholesky call as data, so that one test can cover them all.
#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <optional>

#include "support/arrays.hpp"
#include "support/back_ends.hpp"

namespace karyon::test {

using Op = detail::CholeskyOperation;

/// Those that give NaN for a matrix that fails.
inline constexpr std::array factoring_ops{Op::factor,          Op::invert,     Op::solve,
                                          Op::log_determinant, Op::chi_square, Op::whiten};
inline constexpr std::array all_ops{Op::factor,          Op::invert,     Op::solve,
                                    Op::log_determinant, Op::chi_square, Op::whiten,
                                    Op::multiply,        Op::update,     Op::downdate};

template <class T>
using RealPart = decltype(Kokkos::abs(T{}));

template <class T>
struct CholeskyCall {
  Op op;
  Array<T, 3> a;
  Array<T, 3> b = {};  ///< one column goes to the library as a View of rank 2
  CholeskyOptions options = {};
  Layout in = Layout::right;
  std::optional<Layout> out = {};  ///< with none, the call is in place where it can be
  bool packed = false;
  std::vector<int> sizes = {};  ///< of a ragged batch

  [[nodiscard]] bool updates() const { return op == Op::update || op == Op::downdate; }
  [[nodiscard]] bool gives_matrices() const {
    return op == Op::factor || op == Op::invert || updates();
  }
  [[nodiscard]] bool in_place() const {
    return updates() || (!out && !gives_numbers() && op != Op::multiply);
  }

  /// As the library gets them. A packed batch is (batch, entries, 1).
  template <class Matrices>
  [[nodiscard]] Matrices stored(const Matrices& squares) const {
    if (!packed) return squares;
    const std::size_t n = a.extent(1);
    const auto triangles = zeros<typename Matrices::value_type>(a.extent(0), n * (n + 1) / 2, 1);
    auto* next = triangles.data();
    for (std::size_t m = 0; m < a.extent(0); ++m) {
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j)
          *next++ = options.triangle == Triangle::lower ? squares(m, i, j) : squares(m, j, i);
      }
    }
    return triangles;
  }

  [[nodiscard]] bool gives_numbers() const {
    return op == Op::log_determinant || op == Op::chi_square;
  }

  /// Numbers are (batch, 1, columns).
  template <class Element>
  [[nodiscard]] Array<Element, 3> dirty_result() const {
    const std::size_t columns = op == Op::log_determinant ? 1
                                : gives_matrices()        ? a.extent(1)
                                                          : b.extent(2);
    return dirty<Element>(a.extent(0), gives_numbers() ? 1 : a.extent(1), columns);
  }
};

/// The result as real numbers, with the parts of a complex one side by side in the last axis.
struct CholeskyOutcome {
  Array<double, 3> result;
  std::vector<int> info;
};

template <class View>
Array<double, 3> as_reals(const View& array) {
  using Real = RealPart<typename View::value_type>;
  const std::size_t width = array.extent(2) * sizeof(typename View::value_type) / sizeof(Real);
  return converted<double>(Array<Real, 3>(reinterpret_cast<Real*>(array.data()), array.extent(0),
                                          array.extent(1), width));
}

/// Hermitian and positive definite, with a condition near 10.
template <class T>
Array<T, 3> random_matrices(Random& random, int batch, int n) {
  using Standard = std::conditional_t<std::is_floating_point_v<T>, T, std::complex<RealPart<T>>>;
  return array_of<T>(check::gram_matrices<Standard>(random, batch, n, n / 4.0), batch, n, n);
}

template <class T>
Array<T, 3> random_sides(Random& random, int batch, int n, int columns) {
  auto b = zeros<T>(batch, n, columns);
  const auto parts =
      check::uniform_values<RealPart<T>>(random, b.size() * sizeof(T) / sizeof(RealPart<T>), -1, 1);
  std::copy(parts.begin(), parts.end(), reinterpret_cast<RealPart<T>*>(b.data()));
  return b;
}

template <class Matrices>
Matrices repeated(const Matrices& pattern, int batch) {
  auto longer = zeros<typename Matrices::value_type>(batch, pattern.extent(1), pattern.extent(2));
  for (std::size_t k = 0; k < longer.size(); ++k)
    longer.data()[k] = pattern.data()[k % pattern.size()];
  return longer;
}

/// Puts NaN in all that a call must ignore: the other triangle, and the diagonal's imaginary parts.
template <class View>
void spoil_unused(const View& a, Triangle triangle) {
  for (std::size_t m = 0; m < a.extent(0); ++m) {
    for (std::size_t i = 0; i < a.extent(1); ++i) {
      if constexpr (!std::is_floating_point_v<typename View::value_type>) a(m, i, i).imag(NAN);
      for (std::size_t j = 0; j < i; ++j)
        (triangle == Triangle::lower ? a(m, j, i) : a(m, i, j)) = NAN;
    }
  }
}

/// Random layouts and columns, and one matrix that fails.
template <class T>
CholeskyCall<T> random_call(Random& random, Op op, int batch, int n, CholeskyOptions options) {
  CholeskyCall<T> call{op, random_matrices<T>(random, batch, n), {}, options};
  if (call.options.factored || op == Op::multiply || call.updates())
    reference::cholesky_factor(call.a, call.a, zeros<int>(batch), call.options.triangle);
  if (op != Op::factor && op != Op::invert && op != Op::log_determinant)
    call.b = random_sides<T>(
        random, batch, n,
        call.updates() ? 1 : std::array{0, 1, 1, 1, 2, 3, 9, 35}[pick(random, 0, 7)]);
  // The eigenvalues are above n / 4, so a downdate by this passes well. That of the first matrix
  // does not.
  for (std::size_t k = 0; op == Op::downdate && k < call.b.size(); ++k)
    call.b.data()[k] *= batch > 2 && k + 1 == call.b.extent(1) ? 1e4F : 0.25F;
  spoil_unused(call.a, call.options.triangle);
  if (n > 0 && batch > 1) {
    const int k = pick(random, 0, n - 1);
    call.a(pick(random, 0, batch - 1), k, k) =
        std::array{-1.0F, 0.0F, NAN, INFINITY}[pick(random, 0, op == Op::multiply ? 1 : 3)];
  }
  call.in = any_layout(random);
  if (pick(random, 0, 2) > 0) call.out = any_layout(random);
  return call;
}

/// The same with random options.
template <class T>
CholeskyCall<T> random_call(Random& random, Op op, int batch, int n) {
  return random_call<T>(random, op, batch, n,
                        {pick(random, 0, 1) == 0 ? Triangle::lower : Triangle::upper,
                         op != Op::factor && pick(random, 0, 2) == 0});
}

/// Each matrix on its own. What the call must not write stays as it was.
template <class T>
CholeskyOutcome reference_outcome(const CholeskyCall<T>& call) {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Kokkos::complex<double>>;
  const int n = call.a.extent_int(1);
  const auto all_info = dirty<int>(call.a.extent(0));
  const auto all_numbers = call.template dirty_result<double>();
  const auto all_results = call.in_place()
                               ? converted<Wide>(call.gives_matrices() ? call.a : call.b)
                               : call.template dirty_result<Wide>();
  for (int m = 0; m < call.a.extent_int(0); ++m) {
    const int size = call.sizes.empty() ? n : call.sizes[m];
    const std::pair one(m, m + 1);
    const auto info = Kokkos::subview(all_info, one);
    if (size < 0 || size > n) {
      if (call.op != Op::multiply) info(0) = -1;
      continue;
    }
    const auto part = [&](const auto& array, bool square) {
      return Kokkos::subview(array, one, std::pair(0, size),
                             std::pair(0, square ? size : array.extent_int(2)));
    };
    const auto a = part(call.a, true);
    const auto b = part(call.b.size() > 0 ? call.b : zeros<T>(m + 1, n, call.b.extent(2)), false);
    const auto numbers = Kokkos::subview(all_numbers, one, Kokkos::ALL, Kokkos::ALL);
    if (call.op == Op::log_determinant)
      reference::cholesky_log_determinant(a, Kokkos::subview(numbers, Kokkos::ALL, 0, 0), info,
                                          call.options);
    if (call.op == Op::chi_square)
      reference::cholesky_chi_square(a, b, Array<double, 2>(numbers.data(), 1, b.extent(2)), info,
                                     call.options);
    if (call.gives_numbers()) continue;
    const auto result = part(all_results, call.gives_matrices());
    if (call.op == Op::factor) reference::cholesky_factor(a, result, info, call.options.triangle);
    if (call.op == Op::invert) reference::cholesky_invert(a, result, info, call.options);
    if (call.op == Op::solve) reference::cholesky_solve(a, b, result, info, call.options);
    if (call.op == Op::whiten) reference::cholesky_whiten(a, b, result, info, call.options);
    if (call.op == Op::multiply) reference::cholesky_multiply(a, b, result, call.options.triangle);
    if (call.op == Op::update) reference::cholesky_update(result, b, info, call.options);
    if (call.op == Op::downdate) reference::cholesky_downdate(result, b, info, call.options);
  }
  if (call.gives_numbers()) return {all_numbers, values(all_info)};
  return {as_reals(call.gives_matrices() ? call.stored(all_results) : all_results),
          values(all_info)};
}

/// Whether each result is within 4 (n + 2) eps of the largest of its matrix, which suits
/// random_matrices. A log-determinant and its terms may cancel.
template <class T>
testing::AssertionResult matches_reference(const CholeskyCall<T>& call,
                                           const CholeskyOutcome& found) {
  const CholeskyOutcome exact = reference_outcome(call);
  if (found.info != exact.info)
    return testing::AssertionFailure() << "info differs in call " << static_cast<int>(call.op)
                                       << " of order " << call.a.extent(1);
  const auto n = static_cast<double>(call.a.extent(1));
  const std::size_t size = exact.result.extent(1) * exact.result.extent(2);
  std::vector<double> greatest(exact.info.size(), call.op == Op::log_determinant ? 1 : 0);
  for (std::size_t k = 0; k < exact.result.size(); ++k) {
    const double entry = std::abs(exact.result.data()[k]);
    if (entry != 77 && entry < INFINITY) greatest[k / size] = std::max(greatest[k / size], entry);
  }
  return within(found.result, exact.result,
                [&](std::size_t k) {
                  return 4 * (n + 2) * std::numeric_limits<RealPart<T>>::epsilon() *
                         greatest[k / size];
                })
         << " in call " << static_cast<int>(call.op) << " of order " << n << " on " << sizeof(T)
         << " bytes";
}

class CholeskySuite : public OnEverySpace {
 protected:
  using Z = Kokkos::complex<double>;

  /// Also checks that the call writes nothing but its outputs.
  template <class T>
  static CholeskyOutcome outcome(const CholeskyCall<T>& call) {
    CholeskyOutcome found;
    with_space([&](const auto& exec) {
      const Layout out = call.out.value_or(call.in);
      const auto a = place(exec, call.stored(call.a), call.in);
      const auto b = place(exec, call.b, call.op == Op::solve ? call.in : out);
      const auto info = place(exec, dirty<int>(call.a.extent(0)), call.in);
      const auto sizes = place(exec, array_of<int>(call.sizes, call.sizes.size()), out);
      const auto numbers = place(exec, call.template dirty_result<RealPart<T>>(), out);
      const auto fresh = call.template dirty_result<T>();
      const auto result = !call.in_place()
                              ? place(exec, call.gives_matrices() ? call.stored(fresh) : fresh, out)
                          : call.gives_matrices() ? a
                                                  : b;
      const auto with_sizes = [&](const auto& matrices, const auto& results) {
        const std::tuple arguments(b.view(), result.view(), numbers.view(), info.view());
        if (call.sizes.empty()) return make_call(exec, call, matrices, results, arguments);
        make_call(exec, call, Ragged{matrices, sizes.view()}, results, arguments);
      };
      if (call.packed) with_sizes(Packed{without<2>(a.view())}, Packed{without<2>(result.view())});
      if (!call.packed) with_sizes(a.view(), result.view());
      found = {call.gives_numbers() ? as_reals(numbers.read()) : as_reals(result.read()),
               values(info.read())};
      EXPECT_TRUE((call.in_place() && call.gives_matrices()) ||
                  same(as_reals(a.read()), as_reals(call.stored(call.a))));
    });
    return found;
  }

  static testing::AssertionResult near(const CholeskyOutcome& found,
                                       const std::vector<double>& expected, double scale = 1) {
    return within(mapped<double>(found.result, [&](double x) { return x * scale; }), expected,
                  [&](std::size_t k) { return 1e-12 * std::max(std::abs(expected[k]), 1.0); });
  }

  template <class T>
  static testing::AssertionResult is_right(const CholeskyCall<T>& call) {
    return matches_reference(call, outcome(call));
  }

 private:
  /// The View without an axis of extent 1.
  template <int Axis, class View>
  static auto without(const View& view) {
    Kokkos::LayoutStride layout;
    for (int from = 0, to = 0; from < static_cast<int>(View::rank); ++from) {
      if (from == Axis) continue;
      layout.dimension[to] = view.extent(from);
      layout.stride[to++] = view.stride(from);
    }
    using Data = typename npy::DataType<typename View::value_type, View::rank - 1>::type;
    return Kokkos::View<Data, Kokkos::LayoutStride, typename View::memory_space>(view.data(),
                                                                                 layout);
  }

  template <class Space, class T, class Matrices, class Results, class Arguments>
  static void make_call(const Space& exec, const CholeskyCall<T>& call, const Matrices& a,
                        const Results& matrices, const Arguments& arguments) {
    const auto b = std::get<0>(arguments);
    const auto numbers = without<1>(std::get<2>(arguments));
    const auto info = std::get<3>(arguments);
    const CholeskyOptions options = call.options;
    if (call.op == Op::factor) return cholesky_factor(exec, a, matrices, info, options);
    if (call.op == Op::invert) return cholesky_invert(exec, a, matrices, info, options);
    if (call.op == Op::log_determinant)
      return cholesky_log_determinant(exec, a, without<1>(numbers), info, options);
    if (call.op == Op::update) return cholesky_update(exec, a, without<2>(b), info, options);
    if (call.op == Op::downdate) return cholesky_downdate(exec, a, without<2>(b), info, options);
    const auto with_sides = [&](const auto& sides, const auto& x, const auto& chi_squares) {
      if (call.op == Op::solve) cholesky_solve(exec, a, sides, x, info, options);
      if (call.op == Op::whiten) cholesky_whiten(exec, a, sides, x, info, options);
      if (call.op == Op::multiply) cholesky_multiply(exec, a, sides, x, options.triangle);
      if (call.op == Op::chi_square)
        cholesky_chi_square(exec, a, sides, chi_squares, info, options);
    };
    if (b.extent(2) != 1) return with_sides(b, std::get<1>(arguments), numbers);
    with_sides(without<2>(b), without<2>(std::get<1>(arguments)), without<1>(numbers));
  }
};

}  // namespace karyon::test
