#include "cholesky/checks.hpp"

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

}  // namespace

template <class T>
void check_call(const char* name, const CholeskyCall<T>& call) {
  constexpr Index max_order = 1 << 20;  // info is counted in T, exactly
  const Checks check(name);
  const CholeskyOperation operation = call.operation;
  const Index batch = call.a.extent[0];
  const Index n = call.a.extent[1];
  check.input("a", call.a, {batch, n, n});
  check.require(n <= max_order, "a holds matrices of order ", n, "; expected at most ", max_order);
  check_options(check, call.options, operation);

  const Index columns = call.b.extent[2];
  const int side_rank = call.has_columns ? 3 : 2;
  const Footprint b = Footprint(call.b).axes(0, side_rank);
  const char* const b_name = operation == solve ? "b" : "r";
  if (operation == solve || operation == chi_square) {
    check.input(b_name, b, {batch, n, columns});
    check.disjoint("info", call.info, b_name, b);
  }

  Footprint result = call.result;
  const char* result_name = operation == factor ? "factor" : "inverse";
  if (operation == factor || operation == invert) {
    check.output(result_name, result, {batch, n, n});
    check.same_or_disjoint(result_name, result, "a", call.a);
  } else if (operation == solve) {
    result = result.axes(0, side_rank);
    result_name = "x";
    check.output(result_name, result, {batch, n, columns});
    check.same_or_disjoint(result_name, result, b_name, b);
    check.disjoint(result_name, result, "a", call.a);
  } else {
    result = Footprint(call.numbers).axes(0, side_rank - 1);
    result_name = "result";
    check.output(result_name, result, {batch, columns});
    check.disjoint(result_name, result, "a", call.a);
    check.disjoint(result_name, result, b_name, b);
  }
  check.output("info", call.info, {batch});
  check.disjoint("info", call.info, "a", call.a);
  check.disjoint("info", call.info, result_name, result);
}

KARYON_INSTANTIATE(KARYON_REALS_AND_COMPLEX, check_call)

}  // namespace karyon::detail::cholesky_kernels
