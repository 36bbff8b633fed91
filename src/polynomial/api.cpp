// The products and their plans: check, plan, run.
#include <karyon/polynomial/detail/calls.hpp>

#include <limits>

#include "core/workspace.hpp"
#include "polynomial/checks.hpp"
#include "polynomial/plan.hpp"
#include "polynomial/staging.hpp"

#define KARYON_COEFFICIENTS(EACH, name) EACH(name, std::int32_t) KARYON_WORDS(EACH, name)

namespace karyon::detail {

using namespace polynomial_kernels;

namespace {

template <class T>
constexpr ElementType element_type{8 * sizeof(T), std::is_signed_v<T>};

/// Wrapping arithmetic is the same for signed and unsigned words.
template <class T>
using WordOf = std::make_unsigned_t<T>;

template <class T>
auto words_of(const Strided<T, 3>& view) {
  return same_bits<Strided<WordOf<T>, 3>>(view);
}

template <class T>
auto words_of(const Strided<T, 2>& view) {
  return words_of(Strided<T, 3>{
      view.data, {view.extent[0], 1, view.extent[1]}, {view.stride[0], 0, view.stride[1]}});
}

}  // namespace

template <class T>
void multiply_once(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b, Strided<T, 2> c,
                   const ProductOptions& options) {
  const Checks check("karyon::negacyclic_multiply");
  const auto [batch, length] = a.extent;
  const int log_length = checked_log_length(check, batch == 0 && length == 0 ? 1 : length, 1,
                                            "a holds polynomials of N = ", " coefficients");
  check_rows(check, length, a, b, c);
  check_options(check, options, log_length, element_type<T>);
  if (batch == 0) return;

  const Region region("karyon::polynomial::multiply");
  const Index staged =
      staged_bytes(words_of(a)) + staged_bytes(words_of(b)) + staged_bytes(words_of(c));
  const ProductSetup setup =
      plan_products<WordOf<T>>(exec, options, log_length, {batch, false}, staged);
  const Workspace<std::byte> memory(exec, "karyon::polynomial::workspace", setup.bytes);
  const ProductCall call{exec, setup, memory.data()};
  fill_tables(call);
  multiply_rows(call, words_of(a), words_of(b), words_of(c));
}

template <class T>
SizedSetup<ProductSetup> ProductSteps<T>::set_up(Executor exec, Index length,
                                                 const ProductOptions& options) {
  const Checks check("karyon::NegacyclicPlan");
  const int log_length = checked_log_length(check, length, 1, "length is ");
  check_options(check, options, log_length, element_type<T>);
  constexpr WorkspaceNeed any_call{std::numeric_limits<int>::max(), true};
  return sized(plan_products<WordOf<T>>(exec, options, log_length, any_call, std::nullopt));
}

template <class T>
void ProductSteps<T>::initialise(Executor exec, Plan plan) {
  const Region region("karyon::polynomial::plan");
  fill_tables({exec, *plan.setup, plan.memory});
}

template <class T>
void ProductSteps<T>::multiply(Executor exec, Plan plan, Strided<const T, 2> a,
                               Strided<const T, 2> b, Strided<T, 2> c) {
  const Checks check("karyon::NegacyclicPlan::multiply");
  const ProductSetup& setup = setup_of(check, plan);
  check_rows(check, setup.length(), a, b, c);
  if (c.size() == 0) return;
  const Region region("karyon::polynomial::multiply");
  multiply_rows({exec, setup, plan.memory}, words_of(a), words_of(b), words_of(c));
}

template <class T>
SizedSetup<PreparedSetup> ProductSteps<T>::measure(Executor exec, Plan plan,
                                                   Strided<const T, 3> matrix) {
  const Checks check("karyon::PreparedOperand");
  const ProductSetup& setup = setup_of(check, plan, "the plan");
  const auto [rows, columns, length] = matrix.extent;
  check.input("operand", matrix, {rows, columns, setup.length()});
  check.require(rows >= 1 && rows <= max_matrix_rows, "operand has ", rows, " rows; expected 1 to ",
                max_matrix_rows);
  check.require(columns >= 1 && columns <= setup.terms, "operand has ", columns,
                " columns; expected 1 to the plan's terms, ", setup.terms);
  const Index entry_bytes = kernel_for<WordOf<T>>(exec, setup).prepared_bytes(setup);
  return sized(PreparedSetup{{plan_alignment + rows * columns * entry_bytes},
                             setup,
                             static_cast<int>(rows),
                             static_cast<int>(columns)});
}

template <class T>
void ProductSteps<T>::prepare(Executor exec, Plan plan, Strided<const T, 3> matrix,
                              Prepared prepared) {
  const Checks check("karyon::PreparedOperand::set");
  const ProductSetup& setup = setup_of(check, plan, "the plan");
  const PreparedSetup& shape = setup_of(check, prepared, "this operand");
  check_prepared_by(check, shape, setup);
  check.input("operand", matrix, {shape.rows, shape.columns, setup.length()});
  const Region region("karyon::polynomial::prepare");
  kernel_for<WordOf<T>>(exec, setup)
      .prepare({exec, setup, plan.memory}, words_of(matrix),
               {prepared.memory, shape.rows, shape.columns});
}

template <class T>
void ProductSteps<T>::apply(Executor exec, Plan plan, Prepared prepared, Strided<const T, 3> x,
                            Strided<T, 3> y) {
  const Checks check("karyon::NegacyclicPlan::multiply");
  const ProductSetup& setup = setup_of(check, plan);
  const PreparedSetup& shape = setup_of(check, prepared, "the operand");
  check_prepared_by(check, shape, setup);
  check.input("x", x, {x.extent[0], shape.columns, setup.length()});
  check.output("y", y, {x.extent[0], shape.rows, setup.length()});
  check.disjoint("y", y, "x", x);
  if (y.size() == 0) return;
  const Region region("karyon::polynomial::multiply");
  apply_matrix({exec, setup, plan.memory}, {prepared.memory, shape.rows, shape.columns},
               words_of(x), words_of(y));
}

KARYON_INSTANTIATE(KARYON_COEFFICIENTS, multiply_once)
KARYON_INSTANTIATE_STRUCT(KARYON_COEFFICIENTS, ProductSteps)

}  // namespace karyon::detail
