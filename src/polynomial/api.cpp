// The products and their plans: check, plan, run.
#include <karyon/polynomial/detail/calls.hpp>

#include <limits>

#include "core/workspace.hpp"
#include "polynomial/arguments.hpp"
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
struct ProductRows {
  Argument a;
  Argument b;
  Argument c;

  ProductRows(const Checks& check, Index primes, AnyRank<const T> left, AnyRank<const T> right,
              AnyRank<T> product)
      : a(check, "a", left, Form::rows, primes),
        b(check, "b", right, Form::rows, primes),
        c(check, "c", product, Form::rows, primes) {}

  void check_extents(Index length) const {
    a.check_input(a.items(), 1, length);
    b.check_input(a.items(), 1, length);
    c.check_output(a.items(), 1, length);
    c.check_apart_from(a);
    c.check_apart_from(b);
  }

  [[nodiscard]] Index staged_item_bytes() const {
    const auto of = [](const Argument& rows) { return staged_bytes(rows.polynomials<const T>()); };
    return of(a) + of(b) + of(c);
  }

  void multiply(const ProductCall& call) const {
    using Word = WordOf<T>;
    multiply_rows(call, a.polynomials<const Word>(), b.polynomials<const Word>(),
                  c.polynomials<Word>());
  }
};

template <class T>
Argument checked_operand(const Checks& check, const ProductSetup& setup,
                         const Operand<T>& operand) {
  if (operand.order) {
    check_order(check, *operand.order);
    check.require(setup.uses_own_prime(),
                  "operand holds spectra, but the plan has no NTT prime; expected "
                  "coefficients, or a plan modulo primes below 2^62 that are 1 modulo 2N");
  }
  return {check, "operand", operand.view, Form::matrix, setup.own.axis()};
}

}  // namespace

template <class T>
void multiply_once(Executor exec, AnyRank<const T> a, AnyRank<const T> b, AnyRank<T> c,
                   const ProductOptions& options) {
  const Checks check("karyon::negacyclic_multiply");
  const Index primes = options.basis ? larger<Index>(std::ssize(options.basis->primes), 1) : 0;
  const ProductRows<T> rows(check, primes, a, b, c);
  const Index batch = rows.a.items();
  const Index length = rows.a.length();
  const int log_length =
      checked_log_length(check, batch == 0 && length == 0 ? 1 : length, 1, max_length_for(options),
                         "a holds polynomials of N = ", " coefficients");
  check_options(check, options, log_length, element_type<T>);
  rows.check_extents(length);
  if (batch == 0) return;

  const Region region("karyon::polynomial::multiply");
  const ProductSetup setup =
      plan_products<WordOf<T>>(exec, options, log_length, {batch * larger<Index>(primes, 1), false},
                               rows.staged_item_bytes());
  const Workspace<std::byte> memory(exec, "karyon::polynomial::workspace", setup.bytes);
  const ProductCall call{exec, setup, memory.data()};
  fill_tables(call);
  rows.multiply(call);
}

template <class T>
SizedSetup<ProductSetup> ProductSteps<T>::set_up(Executor exec, Index length,
                                                 const ProductOptions& options) {
  const Checks check("karyon::NegacyclicPlan");
  const int log_length =
      checked_log_length(check, length, 1, max_length_for(options), "length is ");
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
void ProductSteps<T>::multiply(Executor exec, Plan plan, AnyRank<const T> a, AnyRank<const T> b,
                               AnyRank<T> c) {
  const Checks check("karyon::NegacyclicPlan::multiply");
  const ProductSetup& setup = setup_of(check, plan);
  const ProductRows<T> rows(check, setup.own.axis(), a, b, c);
  rows.check_extents(setup.length());
  if (rows.c.items() == 0) return;
  const Region region("karyon::polynomial::multiply");
  rows.multiply({exec, setup, plan.memory});
}

template <class T>
SizedSetup<PreparedSetup> ProductSteps<T>::measure(Executor exec, Plan plan,
                                                   const Operand<T>& operand) {
  const Checks check("karyon::PreparedOperand");
  const ProductSetup& setup = setup_of(check, plan, "the plan");
  const Argument matrix = checked_operand(check, setup, operand);
  const Index rows = matrix.items();
  const Index columns = matrix.terms();
  matrix.check_input(rows, columns, setup.length());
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
void ProductSteps<T>::prepare(Executor exec, Plan plan, const Operand<T>& operand,
                              Prepared prepared) {
  const Checks check("karyon::PreparedOperand::set");
  const ProductSetup& setup = setup_of(check, plan, "the plan");
  const PreparedSetup& shape = setup_of(check, prepared, "this operand");
  check_prepared_by(check, shape, setup);
  const Argument matrix = checked_operand(check, setup, operand);
  matrix.check_input(shape.rows, shape.columns, setup.length());
  const Region region("karyon::polynomial::prepare");
  const ProductCall call{exec, setup, plan.memory};
  const auto& kernel = kernel_for<WordOf<T>>(exec, setup);
  const auto words = matrix.polynomials<const WordOf<T>>();
  const PreparedMatrix<std::byte> entries{prepared.memory, shape.rows, shape.columns};
  if (operand.order)
    return copy_spectra(call, words, *operand.order, kernel.prepared_order(setup), entries);
  kernel.prepare(call, words, entries);
}

template <class T>
void ProductSteps<T>::apply(Executor exec, Plan plan, Prepared prepared, AnyRank<const T> x,
                            AnyRank<T> y) {
  const Checks check("karyon::NegacyclicPlan::multiply");
  const ProductSetup& setup = setup_of(check, plan);
  const PreparedSetup& shape = setup_of(check, prepared, "the operand");
  check_prepared_by(check, shape, setup);
  const Argument vectors(check, "x", x, Form::vectors, setup.own.axis());
  const Argument products(check, "y", y, Form::vectors, setup.own.axis());
  vectors.check_input(vectors.items(), shape.columns, setup.length());
  products.check_output(vectors.items(), shape.rows, setup.length());
  products.check_apart_from(vectors);
  if (vectors.items() == 0) return;
  const Region region("karyon::polynomial::multiply");
  apply_matrix({exec, setup, plan.memory}, {prepared.memory, shape.rows, shape.columns},
               vectors.polynomials<const WordOf<T>>(), products.polynomials<WordOf<T>>());
}

KARYON_INSTANTIATE(KARYON_COEFFICIENTS, multiply_once)
KARYON_INSTANTIATE_STRUCT(KARYON_COEFFICIENTS, ProductSteps)

}  // namespace karyon::detail
