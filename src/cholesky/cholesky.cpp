// The batched Cholesky calls: check the arguments, and choose an algorithm.
#include <karyon/cholesky/calls.hpp>

#include <algorithm>
#include <utility>

#include "cholesky/algorithms.hpp"
#include "support/checks.hpp"
#include "support/has_device.hpp"

namespace karyon::detail {
namespace cholesky_kernels {
namespace {

/// The View with axes of extent 1 appended.
template <int Rank, class T, int Given>
Strided<T, Rank> with_rank(const Strided<T, Given>& view) {
  Strided<T, Rank> result{view.data, {}, {}};
  std::fill_n(result.extent, Rank, 1);
  std::copy_n(view.extent, Given, result.extent);
  std::copy_n(view.stride, Given, result.stride);
  return result;
}

template <class T>
void run_best_algorithm(Executor exec, const Problem<T>& problem) {
  const int n = problem.order();
  if (n == 0 || n > max_parallel_order) return run_in_workspace(exec, problem);
  if (!on_device(exec)) return run_in_lanes(exec, problem);
  if constexpr (has_device) {
    if (n <= max_unrolled_order<T>) return run_in_registers(exec, problem);
    if (problem.gives_matrices()) return give_matrices_in_grids(exec, problem);
    give_columns_in_grids(exec, problem);
  }
}

/// One public call: its checks, and the problem that they admit.
template <class T>
class Call {
 public:
  Call(const CholeskyCalls<T>& given, Operation operation, const char* name, const char* region)
      : given_(given), problem_{operation}, check_(name), region_(region) {
    constexpr Index max_order = 1 << 20;  // info is counted in T, exactly
    const Triangle triangle = given.options.triangle;
    check_.input("a", given.a, {batch(), n(), n()});
    check_.require(n() <= max_order, "a holds matrices of order ", n(), "; expected at most ",
                   max_order);
    check_.require(triangle == Triangle::lower || triangle == Triangle::upper, "triangle is ",
                   static_cast<int>(triangle), "; expected lower or upper");
    const double tolerance = given.options.tolerance.template shares<double>().first;
    check_.require(tolerance >= 0 && tolerance < 1, "tolerance is ", tolerance,
                   "; expected at least 0 and less than 1");
    check_.require(operation != Operation::factor || !given.options.factored,
                   "factored is true; expected false, because a holds the matrices to factor");
  }

  void give_matrices(const char* name, const Strided<T, 3>& result) {
    check_.output(name, result, {batch(), n(), n()});
    check_.same_or_disjoint(name, result, "a", given_.a);
    problem_.result = result;
    run(name, result);
  }

  template <int Rank>
  void take_columns(const char* name, const Strided<const T, Rank>& b) {
    if constexpr (Rank == 2) check_.input(name, b, {batch(), n()});
    if constexpr (Rank == 3) check_.input(name, b, {batch(), n(), b.extent[2]});
    check_.disjoint("info", given_.info, name, b);
    problem_.b = with_rank<3>(b);
  }

  template <int Rank>
  void give_columns(const Strided<T, Rank>& x) {
    if constexpr (Rank == 2) check_.output("x", x, {batch(), n()});
    if constexpr (Rank == 3) check_.output("x", x, {batch(), n(), problem_.columns()});
    check_.same_or_disjoint("x", x, "b", problem_.b);
    check_.disjoint("x", x, "a", given_.a);
    problem_.result = with_rank<3>(x);
    run("x", x);
  }

  template <int Rank>
  void give_numbers(const Strided<RealOf<T>, Rank>& result) {
    if constexpr (Rank == 1) check_.output("result", result, {batch()});
    if constexpr (Rank == 2) check_.output("result", result, {batch(), problem_.columns()});
    check_.disjoint("result", result, "a", given_.a);
    check_.disjoint("result", result, "r", problem_.b);
    problem_.numbers = with_rank<2>(result);
    run("result", result);
  }

 private:
  [[nodiscard]] Index batch() const { return given_.a.extent[0]; }
  [[nodiscard]] Index n() const { return given_.a.extent[1]; }

  template <class Output>
  void run(const char* output_name, const Output& output) {
    check_.output("info", given_.info, {batch()});
    check_.disjoint("info", given_.info, "a", given_.a);
    check_.disjoint("info", given_.info, output_name, output);
    if (batch() == 0) return;

    problem_.a = given_.a;
    problem_.info = given_.info;
    problem_.factored = given_.options.factored;
    problem_.least_shares = given_.options.tolerance.template shares<RealOf<T>>();
    problem_.conjugated = given_.options.triangle == Triangle::upper;
    // Empty matrices may have strides but no memory to step through.
    if (n() == 0) problem_.a.stride[0] = problem_.result.stride[0] = 0;
    if (problem_.conjugated) {
      std::swap(problem_.a.stride[1], problem_.a.stride[2]);
      if (problem_.gives_matrices())
        std::swap(problem_.result.stride[1], problem_.result.stride[2]);
    }
    const Region region(region_);
    run_best_algorithm(given_.exec, problem_);
  }

  const CholeskyCalls<T>& given_;
  Problem<T> problem_;
  Checks check_;
  const char* region_;
};

template <class T, int Rank>
void solve_columns(const CholeskyCalls<T>& given, Strided<const T, Rank> b, Strided<T, Rank> x) {
  Call call(given, Operation::solve, "karyon::cholesky_solve", "karyon::cholesky::solve");
  call.take_columns("b", b);
  call.give_columns(x);
}

template <class T, int Rank>
void weigh_columns(const CholeskyCalls<T>& given, Strided<const T, Rank> r,
                   Strided<RealOf<T>, Rank - 1> result) {
  Call call(given, Operation::chi_square, "karyon::cholesky_chi_square",
            "karyon::cholesky::chi_square");
  call.take_columns("r", r);
  call.give_numbers(result);
}

}  // namespace
}  // namespace cholesky_kernels

using namespace cholesky_kernels;

template <class T>
void CholeskyCalls<T>::factor(Out<3> result) const {
  Call(*this, Operation::factor, "karyon::cholesky_factor", "karyon::cholesky::factor")
      .give_matrices("factor", result);
}

template <class T>
void CholeskyCalls<T>::invert(Out<3> inverse) const {
  Call(*this, Operation::invert, "karyon::cholesky_invert", "karyon::cholesky::invert")
      .give_matrices("inverse", inverse);
}

template <class T>
void CholeskyCalls<T>::solve(In<2> b, Out<2> x) const {
  solve_columns(*this, b, x);
}

template <class T>
void CholeskyCalls<T>::solve(In<3> b, Out<3> x) const {
  solve_columns(*this, b, x);
}

template <class T>
void CholeskyCalls<T>::log_determinant(Reals<1> result) const {
  Call(*this, Operation::log_determinant, "karyon::cholesky_log_determinant",
       "karyon::cholesky::log_determinant")
      .give_numbers(result);
}

template <class T>
void CholeskyCalls<T>::chi_square(In<2> r, Reals<1> result) const {
  weigh_columns(*this, r, result);
}

template <class T>
void CholeskyCalls<T>::chi_square(In<3> r, Reals<2> result) const {
  weigh_columns(*this, r, result);
}

template struct CholeskyCalls<float>;
template struct CholeskyCalls<double>;
template struct CholeskyCalls<Complex<float>>;
template struct CholeskyCalls<Complex<double>>;

}  // namespace karyon::detail
