// Any batched Cholesky call as data, so that one test can cover them all.
#pragma once

#include <karyon/cholesky.hpp>
#include <karyon/reference/cholesky.hpp>

#include <optional>

#include "support/arrays.hpp"
#include "support/back_ends.hpp"

namespace karyon::test {

enum class Op { factor, invert, solve, log_determinant, chi_square };

inline constexpr std::array all_ops{Op::factor, Op::invert, Op::solve, Op::log_determinant,
                                    Op::chi_square};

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

  [[nodiscard]] bool gives_numbers() const {
    return op == Op::log_determinant || op == Op::chi_square;
  }

  /// Numbers are (batch, 1, columns).
  template <class Element>
  [[nodiscard]] Array<Element, 3> dirty_result() const {
    const std::size_t columns = op == Op::log_determinant              ? 1
                                : op == Op::factor || op == Op::invert ? a.extent(1)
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

template <class T>
CholeskyOutcome reference_outcome(const CholeskyCall<T>& call) {
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, Kokkos::complex<double>>;
  const auto info = dirty<int>(call.a.extent(0));
  if (call.gives_numbers()) {
    const auto result = call.template dirty_result<double>();
    const Array<double, 2> numbers(result.data(), result.extent(0), result.extent(2));
    if (call.op == Op::chi_square)
      reference::cholesky_chi_square(call.a, call.b, numbers, info, call.options);
    if (call.op == Op::log_determinant) {
      reference::cholesky_log_determinant(call.a, Array<double, 1>(result.data(), info.size()),
                                          info, call.options);
    }
    return {result, values(info)};
  }
  const auto result = call.template dirty_result<Wide>();
  if (call.op == Op::factor)
    reference::cholesky_factor(call.a, result, info, call.options.triangle);
  if (call.op == Op::invert) reference::cholesky_invert(call.a, result, info, call.options);
  if (call.op == Op::solve) reference::cholesky_solve(call.a, call.b, result, info, call.options);
  return {as_reals(result), values(info)};
}

/// Whether each result is within 4 (n + 2) eps of the largest of its matrix, which suits
/// random_matrices. A log-determinant and its terms may cancel.
template <class T>
testing::AssertionResult matches_reference(const CholeskyCall<T>& call,
                                           const CholeskyOutcome& found) {
  const CholeskyOutcome exact = reference_outcome(call);
  if (found.info != exact.info) return testing::AssertionFailure() << "info differs";
  const auto n = static_cast<double>(call.a.extent(1));
  const std::size_t size = exact.result.extent(1) * exact.result.extent(2);
  std::vector<double> greatest(exact.info.size(), call.op == Op::log_determinant ? 1 : 0);
  for (std::size_t k = 0; k < exact.result.size(); ++k) {
    greatest[k / size] = std::max(greatest[k / size], std::abs(exact.result.data()[k]));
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
  /// Also checks that the call writes nothing but its outputs.
  template <class T>
  static CholeskyOutcome outcome(const CholeskyCall<T>& call) {
    CholeskyOutcome found;
    with_space([&](const auto& exec) {
      const Layout out = call.out.value_or(call.in);
      const auto a = place(exec, call.a, call.in);
      const auto b = place(exec, call.b, call.op == Op::solve ? call.in : out);
      const auto info = place(exec, dirty<int>(call.a.extent(0)), call.in);
      if (call.gives_numbers()) {
        const auto result = place(exec, call.template dirty_result<RealPart<T>>(), out);
        give_numbers(exec, call, a.view(), b.view(), result.view(), info.view());
        found.result = as_reals(result.read());
      } else {
        const auto result = call.out ? place(exec, call.template dirty_result<T>(), out)
                            : call.op == Op::solve ? b
                                                   : a;
        give_arrays(exec, call, a.view(), b.view(), result.view(), info.view());
        found.result = as_reals(result.read());
      }
      found.info = values(info.read());
      const bool overwrites_a = !call.out && (call.op == Op::factor || call.op == Op::invert);
      EXPECT_TRUE(overwrites_a || same(as_reals(a.read()), as_reals(call.a)));
    });
    return found;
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

  template <class Space, class T, class View, class Info>
  static void give_arrays(const Space& exec, const CholeskyCall<T>& call, const View& a,
                          const View& b, const View& result, const Info& info) {
    if (call.op == Op::factor) return cholesky_factor(exec, a, result, info, call.options);
    if (call.op == Op::invert) return cholesky_invert(exec, a, result, info, call.options);
    if (b.extent(2) != 1) return cholesky_solve(exec, a, b, result, info, call.options);
    cholesky_solve(exec, a, without<2>(b), without<2>(result), info, call.options);
  }

  template <class Space, class T, class View, class Result, class Info>
  static void give_numbers(const Space& exec, const CholeskyCall<T>& call, const View& a,
                           const View& b, const Result& result, const Info& info) {
    const auto numbers = without<1>(result);
    if (call.op == Op::log_determinant)
      return cholesky_log_determinant(exec, a, without<1>(numbers), info, call.options);
    if (b.extent(2) != 1) return cholesky_chi_square(exec, a, b, numbers, info, call.options);
    cholesky_chi_square(exec, a, without<2>(b), without<1>(numbers), info, call.options);
  }
};

}  // namespace karyon::test
