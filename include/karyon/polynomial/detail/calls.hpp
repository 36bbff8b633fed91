// What the library offers to the products, the transforms and their plans.
#pragma once

#include <karyon/detail/executor.hpp>
#include <karyon/detail/plan_state.hpp>
#include <karyon/polynomial/options.hpp>

#include <cstdint>
#include <type_traits>

namespace karyon::detail {

/// A View on the first axes. What they stand for depends on whether there is a basis.
template <class T>
struct AnyRank {
  Strided<T, 4> axes;
  int rank;
};

/// What a prepared operand is made from: coefficients, or spectra in some order.
template <class T>
struct Operand {
  AnyRank<const T> view;
  std::optional<SpectrumOrder> order;
};

template <class T>
void multiply_once(Executor exec, AnyRank<const T> a, AnyRank<const T> b, AnyRank<T> c,
                   const ProductOptions& options);

namespace polynomial_kernels {
struct ProductSetup;
struct PreparedSetup;
struct TransformSetup;
struct RotationSetup;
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
  static void multiply(Executor exec, Plan plan, AnyRank<const T> a, AnyRank<const T> b,
                       AnyRank<T> c);

  static SizedSetup<Shape> measure(Executor exec, Plan plan, const Operand<T>& operand);
  static void prepare(Executor exec, Plan plan, const Operand<T>& operand, Prepared prepared);
  static void apply(Executor exec, Plan plan, Prepared prepared, AnyRank<const T> x, AnyRank<T> y);
};

/// The steps of BlindRotationPlan.
template <class Word>
struct RotationSteps {
  using Setup = polynomial_kernels::RotationSetup;
  using Plan = PlanState<Setup>;

  static SizedSetup<Setup> set_up(Executor exec, Strided<const Word, 4> key,
                                  const BlindRotationOptions& options);
  static void initialise(Executor exec, Plan plan, Strided<const Word, 4> key);
  static void rotate(Executor exec, Plan plan, Strided<const int, 2> exponents,
                     Strided<Word, 3> accumulators);
};

/// What a View of a transform holds: the numbers of a spectrum, or else 32-bit ones.
enum class CellKind { number, integer, word };

/// Its strides count in cells.
template <class Byte>
struct Rows {
  AnyRank<Byte> view;
  CellKind cell;
};

/// The steps of the FFT's plan, whose Number is Complex<double>, and of the NTT's.
template <class Number>
struct TransformSteps {
  using Setup = polynomial_kernels::TransformSetup;
  using Plan = PlanState<Setup>;
  using Input = Rows<const std::byte>;
  using Output = Rows<std::byte>;

  /// The FFT ignores the modulus.
  static SizedSetup<Setup> set_up(Executor exec, Index length, Modulus modulus,
                                  SpectrumOrder order);
  static SizedSetup<Setup> set_up(Executor exec, Index length, const RnsBasis& basis,
                                  SpectrumOrder order);
  static void initialise(Executor exec, Plan plan);
  static Modulus modulus(Plan plan, int prime);
  static void forward(Executor exec, Plan plan, const Input& input, const Output& spectra);
  static void inverse(Executor exec, Plan plan, const Input& spectra, const Output& output);
  static void multiply(Executor exec, Plan plan, const Input& a, const Input& b, const Output& c,
                       bool accumulate);
};

}  // namespace karyon::detail
