// What the library offers to the products, the transforms and their plans.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>
#include <karyon/polynomial/options.hpp>

#include <cstdint>
#include <type_traits>

namespace karyon::detail {

template <class T>
void multiply_once(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b, Strided<T, 2> c,
                   const ProductOptions& options);

namespace polynomial_kernels {
struct ProductSetup;
struct PreparedSetup;
struct TransformSetup;
}  // namespace polynomial_kernels

/// The steps of NegacyclicPlan and PreparedOperand.
template <class T>
struct ProductSteps {
  using Setup = polynomial_kernels::ProductSetup;
  using Shape = polynomial_kernels::PreparedSetup;
  using Plan = PlanState<Setup>;
  using Prepared = PlanState<Shape>;

  static SizedSetup<Setup> set_up(Executor exec, Index length, const ProductOptions& options);
  static void initialise(Executor exec, Plan plan);
  static void multiply(Executor exec, Plan plan, Strided<const T, 2> a, Strided<const T, 2> b,
                       Strided<T, 2> c);

  static SizedSetup<Shape> measure(Executor exec, Plan plan, Strided<const T, 3> matrix);
  static void prepare(Executor exec, Plan plan, Strided<const T, 3> matrix, Prepared prepared);
  static void apply(Executor exec, Plan plan, Prepared prepared, Strided<const T, 3> x,
                    Strided<T, 3> y);
};

/// Rows of the numbers of a spectrum, or else of int32 coefficients.
template <class Number>
struct Rows {
  using Integer = std::conditional_t<std::is_const_v<Number>, const std::int32_t, std::int32_t>;

  Strided<Number, 2> numbers;
  Strided<Integer, 2> integers;
  bool in_integers;
};

/// The steps of the FFT's plan, whose Number is Complex<double>, and of the NTT's.
template <class Number>
struct TransformSteps {
  using Setup = polynomial_kernels::TransformSetup;
  using Plan = PlanState<Setup>;
  using Spectra = Strided<const Number, 2>;

  /// The FFT ignores the modulus.
  static SizedSetup<Setup> set_up(Executor exec, Index length, Modulus modulus);
  static void initialise(Executor exec, Plan plan);
  static Modulus modulus(Plan plan);
  static void forward(Executor exec, Plan plan, const Rows<const Number>& input,
                      const Rows<Number>& spectra);
  static void inverse(Executor exec, Plan plan, const Rows<const Number>& spectra,
                      const Rows<Number>& output);
  static void multiply(Executor exec, Plan plan, Spectra a, Spectra b, Strided<Number, 2> c,
                       bool accumulate);
};

}  // namespace karyon::detail
