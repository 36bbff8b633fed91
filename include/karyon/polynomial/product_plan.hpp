#pragma once

#include <karyon/detail/plan_storage.hpp>
#include <karyon/polynomial/detail/views.hpp>

namespace karyon {

template <class T, class Space>
class PreparedOperand;

/// Tables and workspace for products of one length. No call allocates or waits. The calls share the
/// workspace, so one must follow another.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class NegacyclicPlan {
  static_assert(
      detail::OneOf<T, std::int32_t, std::uint32_t, std::uint64_t>,
      "karyon::NegacyclicPlan: the scalar must be std::int32_t, std::uint32_t or std::uint64_t");

 public:
  NegacyclicPlan(const Space& exec, std::int64_t length, const ProductOptions& options = {})
      : storage_(exec, "karyon::polynomial::plan",
                 Steps::set_up(detail::executor(exec), length, options)) {
    Steps::initialise(detail::executor(exec), storage_.state());
  }

  /// Row by row, c = a b, as negacyclic_multiply gives it.
  template <class A, class B, class C>
  void multiply(const Space& exec, const A& a, const B& b, const C& c) {
    constexpr bool views_fit = detail::AnyProductOf<A, B, C, T>;
    static_assert(views_fit,
                  "karyon::NegacyclicPlan: a, b and a writable c must be rank-2 Views of the "
                  "plan's scalar, or rank-3 ones under an RnsBasis");
    if constexpr (views_fit) {
      if constexpr (detail::check_space<Space, A, B, C>()) {
        Steps::multiply(detail::executor(exec), storage_.state(), detail::any_rank<const T>(a),
                        detail::any_rank<const T>(b), detail::any_rank<T>(c));
      }
    }
  }

  /// y(item, i) is the sum over j of matrix(i, j) x(item, j). Vectors of one need no axis for j or
  /// i.
  template <class X, class Y>
  void multiply(const Space& exec, const PreparedOperand<T, Space>& matrix, const X& x,
                const Y& y) {
    constexpr bool x_fits = detail::RowsOf<X, 2, 4, T>;
    constexpr bool y_fits = detail::WritableRowsOf<Y, 2, 4, T>;
    static_assert(x_fits && y_fits,
                  "karyon::NegacyclicPlan: x and a writable y must be Views of the plan's scalar, "
                  "of rank 2 or 3, or one more under an RnsBasis");
    if constexpr (x_fits && y_fits) {
      if constexpr (detail::check_space<Space, X, Y>()) {
        Steps::apply(detail::executor(exec), storage_.state(), matrix.storage_.state(),
                     detail::any_rank<const T>(x), detail::any_rank<T>(y));
      }
    }
  }

  /// The memory that it holds.
  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  friend class PreparedOperand<T, Space>;
  using Steps = detail::ProductSteps<T>;

  detail::PlanStorage<typename Steps::Setup, Space> storage_;
};

/// One polynomial (N), or a matrix of them (rows, columns, N), transformed once. It serves any plan
/// with the length and options of the one that prepared it. Under NTT primes, Spectra may stand for
/// the View.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class PreparedOperand {
 public:
  template <class Operand>
  PreparedOperand(const Space& exec, NegacyclicPlan<T, Space>& plan, const Operand& operand)
      : storage_(exec, "karyon::polynomial::prepared_operand",
                 Steps::measure(detail::executor(exec), plan.storage_.state(), matrix(operand))) {
    set(exec, plan, operand);
  }

  /// Takes an operand of the same extents, and neither allocates nor waits.
  template <class Operand>
  void set(const Space& exec, NegacyclicPlan<T, Space>& plan, const Operand& operand) {
    Steps::prepare(detail::executor(exec), plan.storage_.state(), matrix(operand),
                   storage_.state());
  }

  [[nodiscard]] std::size_t bytes() const { return storage_.bytes(); }

 private:
  friend class NegacyclicPlan<T, Space>;
  using Steps = detail::ProductSteps<T>;

  template <class Operand>
  static detail::Operand<T> matrix(const Operand& operand) {
    constexpr bool fits = detail::RowsOf<Operand, 1, 4, T>;
    static_assert(
        fits,
        "karyon::PreparedOperand: operand must be a View of the plan's scalar, of rank 1 or 3, "
        "or one more under an RnsBasis");
    if constexpr (fits) {
      if constexpr (detail::check_space<Space, Operand>())
        return {detail::any_rank<const T>(operand), std::nullopt};
    }
    return {};
  }

  template <class View>
  static detail::Operand<T> matrix(const Spectra<View>& spectra) {
    return {matrix(spectra.points).view, spectra.order};
  }

  detail::PlanStorage<typename Steps::Shape, Space> storage_;
};

}  // namespace karyon
