#include "cholesky/checks.hpp"

#include "cholesky/problem.hpp"
#include "core/checks.hpp"
#include "core/instantiate.hpp"

namespace karyon::detail::cholesky_kernels {

namespace {

using enum CholeskyOperation;

void check_options(const Checks& check, const CholeskyOptions& options,
                   CholeskyOperation operation) {
  check.require(options.triangle == Triangle::lower || options.triangle == Triangle::upper,
                "triangle is ", static_cast<int>(options.triangle), "; expected lower or upper");
  const double tolerance = options.tolerance.shares<double>().first;
  check.require(tolerance >= 0 && tolerance < 1, "tolerance is ", tolerance,
                "; expected at least 0 and less than 1");
  check.require(operation != factor || !options.factored,
                "factored is true; expected false, because a holds the matrices to factor");
}

/// The names of a call's matrices, its right-hand sides and its result.
struct Names {
  const char* a;
  const char* b;
  const char* result;
};

constexpr Names names_of[] = {{"a", "", "factor"}, {"a", "", "inverse"}, {"a", "b", "x"},
                              {"a", "", "result"}, {"a", "r", "result"}, {"a", "r", "y"},
                              {"l", "z", "y"},     {"l", "v", "l"},      {"l", "v", "l"}};

}  // namespace

template <class T>
void check_call(const char* name, const CholeskyCall<T>& call) {
  constexpr Index max_order = 1 << 20;  // info is counted in T, exactly
  const Checks check(name);
  const CholeskyOperation operation = call.operation;
  const Names names = names_of[static_cast<int>(operation)];
  const Index batch = call.a.extent[0];
  const Index length = call.a.extent[1];
  const Footprint a = Footprint(call.a).axes(0, call.packed ? 2 : 3);
  check.input(names.a, a, {batch, length, length});
  const Index n = order_of(call);
  check.require(n <= max_order, names.a, " holds matrices of order ", n, "; expected at most ",
                max_order);
  check.require(!call.packed || length == triangle_size(n), names.a, " has ", length,
                " entries for each matrix; expected n (n + 1) / 2, such as ", triangle_size(n),
                " or ", triangle_size(n + 1));
  check_options(check, call.options, operation);
  if (call.ragged) check.input("sizes", call.sizes, {batch});

  const Index columns = call.b.extent[2];
  const int side_rank = call.has_columns ? 3 : 2;
  const Footprint b = Footprint(call.b).axes(0, side_rank);
  if (*names.b != 0) check.input(names.b, b, {batch, n, columns});

  Footprint result = call.result;
  if (operation == log_determinant || operation == chi_square) {
    result = Footprint(call.numbers).axes(0, side_rank - 1);
    check.output(names.result, result, {batch, columns});
    check.disjoint(names.result, result, names.a, a);
  } else if (operation == solve || operation == whiten || operation == multiply) {
    result = result.axes(0, side_rank);
    check.output(names.result, result, {batch, n, columns});
    check.disjoint(names.result, result, names.a, a);
  } else {
    result = result.axes(0, a.rank);
    check.output(names.result, result, {batch, length, length});
    check.same_or_disjoint(names.result, result, names.a, a);
  }
  if (operation == solve || operation == whiten) {
    check.same_or_disjoint(names.result, result, names.b, b);
  } else {
    check.disjoint(names.result, result, names.b, b);
  }
  if (call.ragged) check.disjoint(names.result, result, "sizes", call.sizes);
  if (operation == multiply) return;
  check.output("info", call.info, {batch});
  check.disjoint("info", call.info, names.a, a);
  check.disjoint("info", call.info, names.b, b);
  check.disjoint("info", call.info, names.result, result);
  if (call.ragged) check.disjoint("info", call.info, "sizes", call.sizes);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, check_call)

}  // namespace karyon::detail::cholesky_kernels
