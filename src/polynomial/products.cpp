// The public products: check the arguments, and choose an algorithm.
#include <limits>

#include "polynomial/product_checks.hpp"
#include "polynomial/roots.hpp"
#include "polynomial/staging.hpp"
#include "support/first_launch.hpp"
#include "support/has_device.hpp"
#include "support/workspace.hpp"

namespace karyon::detail {
namespace polynomial_kernels {

namespace {

constexpr Demand any_demand{std::numeric_limits<int>::max(), true};

template <class T, class Word = std::make_unsigned_t<T>>
const Multiplication<Word>& algorithm_for(Executor exec, const ProductSetup& setup) {
  if (!setup.transforms()) return by_schoolbook<Word>();
  if constexpr (has_device) {
    if (on_device(exec)) {
      const bool fits = setup.method != ProductMethod::ntt || setup.log_length <= max_team_log_size;
      return fits ? by_teams<Word>(setup) : by_blocks<Word>(setup);
    }
  }
  return by_lanes<Word>(setup.method);
}

void fill_product_tables(Executor exec, const ProductSetup& setup, std::byte* tables) {
  if (!setup.transforms()) return;
  if (setup.basis) {
    fill_basis_roots(exec, table_shape<std::uint32_t>(exec, setup.log_length), *setup.basis,
                     reinterpret_cast<ResidueBasis*>(tables + setup.root_bytes()),
                     reinterpret_cast<Multiplier<std::uint32_t>*>(tables));
  } else if (setup.uses_own_prime()) {
    const std::uint64_t prime = setup.target.prime();
    fill_ntt_roots(exec, table_shape<std::uint64_t>(exec, setup.log_length),
                   {prime, negacyclic_root(prime, setup.length())}, tables);
  } else {
    fill_complex_roots(exec, {setup.log_length - 1, 0},
                       reinterpret_cast<ComplexPoint<double>*>(tables));
  }
}

ProductCall call_with(Executor exec, const ProductSetup& setup, std::byte* memory) {
  return {exec, setup, memory, memory + setup.table_bytes()};
}

/// Wrapping arithmetic is the same for signed and unsigned words.
template <class T>
auto words_of(const Strided<T, 3>& view) {
  using Word = std::make_unsigned_t<T>;
  return same_bits<Strided<Word, 3>>(view);
}

template <class T>
auto words_of(const Strided<T, 2>& view) {
  return words_of(Strided<T, 3>{
      view.data, {view.extent[0], 1, view.extent[1]}, {view.stride[0], 0, view.stride[1]}});
}

template <class T>
void multiply_rows(const ProductCall& call, Strided<const T, 2> a, Strided<const T, 2> b,
                   Strided<T, 2> c) {
  with_staged_rows(
      call, std::array{words_of(a), words_of(b)}, words_of(c),
      [&](const auto& operands, const auto& product) {
        algorithm_for<T>(call.exec, call.setup).multiply(call, operands[0], operands[1], product);
      });
}

}  // namespace
}  // namespace polynomial_kernels

using namespace polynomial_kernels;

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, const ProductOptions& options) {
  const Checks check("karyon::negacyclic_multiply");
  const auto [batch, length] = a.extent;
  const int log_length = checked_log_length(check, batch == 0 && length == 0 ? 1 : length, 1,
                                            "a holds polynomials of N = ", " coefficients");
  check_rows(check, length, a, b, c);
  ProductSetup setup = checked_setup<T>(check, exec, log_length, options);
  if (batch == 0) return;

  const Region region("karyon::polynomial::multiply");
  setup.workspace_bytes =
      algorithm_for<T>(exec, setup).workspace_bytes(exec, setup, {batch, false});
  const Index item_bytes =
      staged_bytes(words_of(a)) + staged_bytes(words_of(b)) + staged_bytes(words_of(c));
  setup.staging_bytes = smaller(max_staging_bytes(exec), (batch + min_staged_items) * item_bytes);
  const Workspace<std::byte> memory(exec, "karyon::polynomial::workspace", setup.bytes());
  fill_product_tables(exec, setup, memory.data());
  multiply_rows(call_with(exec, setup, memory.data()), a, b, c);
}

template <class T>
SizedSetup<ProductSetup> ProductSteps<T>::set_up(Executor exec, Index length,
                                                 const ProductOptions& options) {
  const Checks check("karyon::NegacyclicPlan");
  ProductSetup setup =
      checked_setup<T>(check, exec, checked_log_length(check, length, 1, "length is "), options);
  setup.workspace_bytes = algorithm_for<T>(exec, setup).workspace_bytes(exec, setup, any_demand);
  setup.staging_bytes = max_staging_bytes(exec);
  return {std::make_shared<const ProductSetup>(setup), setup.bytes()};
}

template <class T>
void ProductSteps<T>::fill_tables(Executor exec, Plan plan) {
  FirstLaunch::make_all(exec);
  const Region region("karyon::polynomial::plan");
  fill_product_tables(exec, *plan.setup, plan.memory);
}

template <class T>
void ProductSteps<T>::multiply(Executor exec, Plan plan, Strided<const T, 2> a,
                               Strided<const T, 2> b, Strided<T, 2> c) {
  const Checks check("karyon::NegacyclicPlan::multiply");
  const ProductSetup& setup = setup_of(check, plan);
  check_rows(check, setup.length(), a, b, c);
  if (c.size() == 0) return;
  const Region region("karyon::polynomial::multiply");
  multiply_rows(call_with(exec, setup, plan.memory), a, b, c);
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
  return {std::make_shared<const PreparedSetup>(
              PreparedSetup{setup, static_cast<int>(rows), static_cast<int>(columns)}),
          part_alignment + rows * columns * algorithm_for<T>(exec, setup).prepared_bytes(setup)};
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
  algorithm_for<T>(exec, setup)
      .prepare(call_with(exec, setup, plan.memory), words_of(matrix),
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
  const ProductCall call = call_with(exec, setup, plan.memory);
  with_staged_rows(
      call, std::array{words_of(x)}, words_of(y), [&](const auto& vectors, const auto& products) {
        algorithm_for<T>(exec, setup)
            .apply(call, {prepared.memory, shape.rows, shape.columns}, vectors[0], products);
      });
}

template <class T>
using ProductOperand = Strided<const T, 2>;
template void negacyclic_multiply(Executor, ProductOperand<std::int32_t>,
                                  ProductOperand<std::int32_t>, Strided<std::int32_t, 2>,
                                  const ProductOptions&);
template void negacyclic_multiply(Executor, ProductOperand<std::uint32_t>,
                                  ProductOperand<std::uint32_t>, Strided<std::uint32_t, 2>,
                                  const ProductOptions&);
template void negacyclic_multiply(Executor, ProductOperand<std::uint64_t>,
                                  ProductOperand<std::uint64_t>, Strided<std::uint64_t, 2>,
                                  const ProductOptions&);
template struct ProductSteps<std::int32_t>;
template struct ProductSteps<std::uint32_t>;
template struct ProductSteps<std::uint64_t>;

}  // namespace karyon::detail
