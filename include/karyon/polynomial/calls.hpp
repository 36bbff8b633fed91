// From the Views of a polynomial call to the library.
#pragma once

#include <karyon/detail/arguments.hpp>
#include <karyon/polynomial/options.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace karyon::detail {

template <class T>
void negacyclic_multiply(Executor exec, Strided<const T, 2> a, Strided<const T, 2> b,
                         Strided<T, 2> c, const ProductOptions& options);

template <class A, class B, class C, class... Scalars>
concept ProductOf = InputOf<A, 2, Scalars...> && InputOf<B, 2, Scalars...> &&
    OutputOf<C, 2, Scalars...> && SameScalar<A, B, C>;

/// A checked setup, which only the library can read, and the memory that goes with it. The setup is
/// null in an object that was moved from.
template <class Setup>
struct PlanState {
  const Setup* setup;
  std::byte* memory;
};

template <class Setup>
struct SizedSetup {
  std::shared_ptr<const Setup> setup;
  Index bytes = 0;
};

template <class Setup, class Space>
class PlanStorage {
 public:
  PlanStorage(const Space& exec, const char* label, SizedSetup<Setup> sized)
      : setup_(std::move(sized.setup)),
        memory_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
                sized.bytes + alignment) {}
  PlanStorage(PlanStorage&&) noexcept = default;
  PlanStorage& operator=(PlanStorage&&) noexcept = default;
  ~PlanStorage() = default;

  [[nodiscard]] PlanState<Setup> state() const {
    const auto misfit = reinterpret_cast<std::uintptr_t>(memory_.data()) % alignment;
    return {setup_.get(),
            reinterpret_cast<std::byte*>(memory_.data() + (alignment - misfit) % alignment)};
  }
  [[nodiscard]] std::size_t bytes() const { return setup_ ? memory_.size() : 0; }

 private:
  static constexpr std::size_t alignment = 128;

  std::shared_ptr<const Setup> setup_;
  Kokkos::View<char*, typename Space::memory_space> memory_;
};

namespace polynomial_kernels {
struct ProductSetup;
struct PreparedSetup;
struct TransformSetup;
}  // namespace polynomial_kernels

/// A batch of polynomials as vectors of one, or one polynomial as a 1 x 1 matrix.
template <class T, class View>
Strided<T, 3> as_vectors(const View& view) {
  Strided<T, 3> vectors = embedded<T, 3>(view, 3 - static_cast<int>(View::rank));
  if constexpr (View::rank == 2) {
    std::swap(vectors.extent[0], vectors.extent[1]);
    std::swap(vectors.stride[0], vectors.stride[1]);
  }
  return vectors;
}

/// The steps of NegacyclicPlan and PreparedOperand.
template <class T>
struct ProductSteps {
  using Setup = polynomial_kernels::ProductSetup;
  using Shape = polynomial_kernels::PreparedSetup;
  using Plan = PlanState<Setup>;
  using Prepared = PlanState<Shape>;

  static SizedSetup<Setup> set_up(Executor exec, Index length, const ProductOptions& options);
  static void fill_tables(Executor exec, Plan plan);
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

template <class Number, class View>
Rows<Number> rows_of(const View& view) {
  if constexpr (InputOf<View, 2, std::int32_t>) {
    return {{}, strided<typename Rows<Number>::Integer>(view), true};
  } else {
    return {strided<Number>(view), {}, false};
  }
}

/// The steps of the FFT's plan, whose Number is Complex<double>, and of the NTT's.
template <class Number>
struct TransformSteps {
  using Setup = polynomial_kernels::TransformSetup;
  using Plan = PlanState<Setup>;
  using Spectra = Strided<const Number, 2>;

  /// The FFT ignores the modulus.
  static SizedSetup<Setup> set_up(Executor exec, Index length, Modulus modulus);
  static void fill_tables(Executor exec, Plan plan);
  static Modulus modulus(Plan plan);
  static void forward(Executor exec, Plan plan, const Rows<const Number>& input,
                      const Rows<Number>& spectra);
  static void inverse(Executor exec, Plan plan, const Rows<const Number>& spectra,
                      const Rows<Number>& output);
  static void multiply(Executor exec, Plan plan, Spectra a, Spectra b, Strided<Number, 2> c,
                       bool accumulate);
};

}  // namespace karyon::detail
